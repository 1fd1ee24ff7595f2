"""Agents whose choice between a₁ and a₂ depends on a situation z (Motomura's §4).

The paper writes x and w for our z and m.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from qmclib.agreement.schedule import MAX_RATE, stretches, window_edges
from qmclib.engine import Draws, compiled, draw_pairs, fraction, generators
from qmclib.inputs import (
    MAX_AGENTS,
    MAX_RUNS,
    Floats,
    Ints,
    count,
    floats,
    number,
    table_fits,
)

Partner = Callable[
    [Floats, Ints], ArrayLike
]  # (situations, steps) -> the chance of a₁ in each
UPDATES = ("exact", "printed", "reward")
EXACT, PRINTED, REWARD = range(3)


def threshold(boundary: float = 0) -> Partner:
    """The partner of Figure 3, who plays a₁ if z ≥ boundary."""
    boundary = number("boundary", boundary)
    return lambda z, step: z >= boundary


def band(half_width: float = 0.5) -> Partner:
    """A partner who plays a₁ if |z| < half_width, which no single sigmoid can match."""
    half_width = number("half_width", half_width, 0)
    return lambda z, step: np.abs(z) < half_width


def lapsing(partner: Partner, *, period: int = 500, length: int = 50) -> Partner:
    """The partner of Figure 4, who does the opposite for the last `length` steps of each period."""
    period = count("period", period, 1)
    lapse = period - count("length", length, 0, period)

    def lapsing_partner(z: Floats, step: Ints) -> Floats:
        usual = floats("partner", partner(z, step))
        return np.where(step % period >= lapse, 1 - usual, usual)

    return lapsing_partner


def sigmoid_policy(m: ArrayLike, b: ArrayLike, z: ArrayLike) -> Floats:
    """P(a₁|z) = σ(mz + b) and P(a₂|z), Motomura's §4.

    m[..., agent], b[..., agent] and z[situation] give p[..., situation, agent, action].
    `probability` of that is eq. 4.
    """
    m, b = (np.atleast_1d(floats("m and b", values))[..., None, :] for values in (m, b))
    logit = m * floats("z", z).reshape(-1, 1) + b
    if np.isnan(logit).any():
        raise ValueError("m, b and z must be numbers, but mz + b holds NaN")
    return np.stack([expit(logit), expit(-logit)], axis=-1)


@dataclass(frozen=True)
class SituatedHistory:
    """The learning of situated agents, window by window."""

    steps: Ints  # [window], where each window ends
    agreement: (
        Floats  # [run, window], eq. 4, averaged over the situations met in the window
    )
    m: Floats  # [run, window, agent], at the end of the window
    b: Floats  # [run, window, agent]


def learn_situated(
    *,
    agents: int,
    partner: Partner | None = None,
    update: Literal["exact", "printed", "reward"] = "exact",
    steps: int = 4_000,
    rate: float = 1,
    decay: float = 0,
    runs: int = 20,
    seed: int = 0,
    windows: int = 100,
) -> SituatedHistory:
    """`agents` sigmoid learners, and perhaps a partner who does not learn (Figures 2 to 4).

    Each step shows all of them one z, uniform in [-1, 1]. They follow the "exact" gradient of
    eq. 4, the update as "printed", which drops its a₂ term, or the "reward" alone. Each step also
    takes a share `decay` off m and b.
    """
    agents = count("agents", agents, 2 if partner is None else 1, MAX_AGENTS)
    edges, runs = window_edges(steps, windows), count("runs", runs, 1, MAX_RUNS)
    rate, decay = number("rate", rate, 0, MAX_RATE), number("decay", decay, 0, 1)
    if update not in UPDATES:
        raise ValueError(f"update must be one of {UPDATES}, not {update!r}")
    makers: tuple[object, ...] = threshold, band, lapsing
    if partner is not None and (not callable(partner) or partner in makers):
        raise TypeError(
            "partner must be a function of (z, step), such as threshold() or band()"
        )
    windows = len(edges) - 1
    table_fits(runs=runs, windows=windows, agents=agents)

    sources = generators(seed, range(runs))
    m, b = np.stack([source.uniform(-1, 1, (2, agents)) for source in sources], axis=1)
    totals = np.zeros((windows, runs))
    ms, bs = np.empty((2, runs, windows, agents))
    pairs = (
        1 + (agents + 1) // 2 if update == "reward" else 1
    )  # z, the partner, each learner
    settings = UPDATES.index(update), rate, decay, np.empty(agents)
    for window, first, last in stretches(edges, m.size):
        draws = draw_pairs(sources, (last - first) * pairs).reshape(runs, -1, 2 * pairs)
        z = np.empty(draws.shape[:2])
        _situations(draws, z)
        _learn(m, b, totals[window], z, _consent(partner, z, first), draws, *settings)
        ms[:, window], bs[:, window] = m, b
    return SituatedHistory(edges[1:], totals.T / np.diff(edges), ms, bs)


def _consent(partner: Partner | None, z: Floats, first: int) -> Floats:
    """The chance that the partner goes along with each action, as [action, run, step]."""
    consent = np.ones((2, *z.shape))
    if partner is not None:
        step = np.broadcast_to(np.arange(first, first + z.shape[1]), z.shape)
        chance = floats("partner", partner(z.copy(), step))
        if (
            chance.shape not in [(), z.shape]
            or not 0 <= chance.min() <= chance.max() <= 1
        ):
            raise ValueError(
                "partner(z, step) must give a chance of a₁, from 0 to 1, for each z"
            )
        consent[0], consent[1] = chance, 1 - chance
    return consent


@compiled
def _situations(draws: Draws, z: Floats) -> None:
    for run in range(len(z)):
        for t in range(z.shape[1]):
            z[run, t] = 2 * fraction(draws[run, t, 0]) - 1


@compiled
def _learn(
    m: Floats,
    b: Floats,
    totals: Floats,
    z: Floats,
    consent: Floats,
    draws: Draws,
    update: int,
    rate: float,
    decay: float,
    p: Floats,
) -> None:
    """Learn from the situations z[run, step], and add eq. 4 at each to totals[run]."""
    runs, agents = m.shape
    for t in range(z.shape[1]):
        for run in range(runs):
            all_a1, all_a2 = consent[0, run, t], consent[1, run, t]
            seen, slopes, offsets = z[run, t], m[run], b[run]
            for k in range(agents):  # in a loop of its own, exp holds up nothing else
                p[k] = math.exp(-(slopes[k] * seen + offsets[k]))
            for k in range(agents):
                p[k] = 1 / (1 + p[k])
                all_a1 *= p[k]
                all_a2 *= 1 - p[k]
            totals[run] += all_a1 + all_a2
            if update == PRINTED:
                all_a2 = 0.0
            elif update == REWARD:
                # What happened takes the place of its chance, which makes the slope r · (a - p).
                luck, a1_players = fraction(draws[run, t, 1]), 0
                for k in range(agents):
                    a1_players += fraction(draws[run, t, 2 + k]) < p[k]
                all_a1 = (
                    1.0 if a1_players == agents and luck < consent[0, run, t] else 0.0
                )
                all_a2 = 1.0 if a1_players == 0 and 1 - luck < consent[1, run, t] else 0.0
            for k in range(agents):
                pull = all_a1 * (1 - p[k]) - all_a2 * p[k]  # ∂E/∂(mz + b)
                slopes[k] += rate * pull * seen - decay * slopes[k]
                offsets[k] += rate * pull - decay * offsets[k]
