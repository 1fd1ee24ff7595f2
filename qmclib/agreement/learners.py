"""Teams that learn to agree (Motomura's §3): by the exact gradient, or from reward alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from qmclib.agreement.game import log_probability, team, with_slips
from qmclib.agreement.schedule import MAX_RATE, stretches, window_edges
from qmclib.agreement.steps import (
    expected_worth,
    logit_step,
    probability_step,
    reward_step,
)
from qmclib.engine import Draws, compiled, draw_pairs, generators
from qmclib.inputs import MAX_RUNS, Floats, Ints, count, floats, number, table_fits

METHODS = ("probabilities", "logits", "log")
PROBABILITIES, LOGITS, LOG = range(3)


@dataclass(frozen=True)
class History:
    """A team's learning, recorded at step 0 and at the end of each window."""

    steps: Ints  # [point]
    p: Floats  # [run, point, agent, action], as chosen, before any slip
    log_agreement: Floats  # [run, point], log E, slips included
    time_to_agree: (
        Floats  # [run], the first step at which p gives E > goal; inf if none does
    )

    @property
    def agreement(self) -> Floats:
        """E, as [run, point]."""
        return np.exp(self.log_agreement)


def climb(
    start: ArrayLike,
    *,
    steps: int = 100,
    rate: float = 1,
    method: Literal["probabilities", "logits", "log"] = "probabilities",
    committed: int = 0,
    worth: ArrayLike = 1,
    temperature: ArrayLike = 0,
    goal: float = 0.99,
    windows: int = 100,
) -> History:
    """All agents climb the exact gradient together, from start[run, agent, action] (Figure 1).

    They climb E in their "probabilities", as the paper does, E in their "logits", or "log" E in
    their logits. With `worth`[action], the expected worth takes the place of E. `temperature`,
    one number or [step], adds that many times the agents' summed entropy, in nats (§5.1).
    """
    edges, rate = window_edges(steps, windows), number("rate", rate, 0, MAX_RATE)
    goal = number("goal", goal, 0, 0.999_999)
    p, logits, record, times = _begin(start, edges, goal)
    _, agents, actions = p.shape
    committed = count("committed", committed, 0, agents)
    worths = _one_for_each("action", actions, "worth", worth).copy()
    temperatures = _one_for_each("step", int(edges[-1]), "temperature", temperature)
    if method not in METHODS:
        raise ValueError(f"method must be one of {METHODS}, not {method!r}")
    if (hottest := np.max(floats("temperature", temperature))) > 0:
        if method == "probabilities":
            raise ValueError("a temperature needs logits: use method='log' or 'logits'")
        # Near equal chances the slope changes by (temperature + 1) / actions per unit of logit.
        if rate >= (limit := 2 * actions / (hottest + 1)):
            raise ValueError(
                f"rate {rate:g} diverges at temperature {hottest:g}: use a rate below {limit:.3g}"
            )
    with np.errstate(divide="ignore"):
        log_worth = np.log(worths)
    if (
        method != "probabilities"
        and np.isinf(logits.sum(axis=1) + log_worth).all(axis=1).any()
    ):
        raise ValueError(
            "every action of any worth has probability 0 for some agent, and logits never leave 0: "
            "start above 0, or use method='probabilities'"
        )
    settings = (
        METHODS.index(method),
        rate,
        committed,
        worths,
        log_worth,
        np.empty_like(p[0]),
    )
    for window, first, last in stretches(edges, p.size):
        if _climb(
            p, logits, times, goal, first, rate * temperatures[first:last], *settings
        ):
            raise ValueError(
                f"rate {rate:g} overshoots, and the climb went downhill: lower it"
            )
        record[:, window + 1] = p
    return History(edges, record, log_probability(record), times)


def learn_from_reward(
    start: ArrayLike,
    *,
    steps: int = 5_000,
    rate: float = 0.5,
    noise: float = 0,
    committed: int = 0,
    seed: int = 0,
    goal: float = 0.99,
    windows: int = 100,
) -> History:
    """Agents who see only their own choice and the shared reward, from start[run, agent, action].

    Their mean step is that of `climb(method="logits")`. A share `noise` of the choices slip to
    another action, unknown to the chooser.
    """
    edges, rate = window_edges(steps, windows), number("rate", rate, 0, MAX_RATE)
    goal = number("goal", goal, 0, 0.999_999)
    p, logits, record, times = _begin(start, edges, goal)
    runs, agents, actions = p.shape
    noise, committed = (
        number("noise", noise, 0, 1),
        count("committed", committed, 0, agents),
    )
    sources = generators(seed, range(runs))
    settings = rate, noise, committed, np.ones(actions), np.empty(agents, np.int64)
    for window, first, last in stretches(edges, p.size):
        draws = draw_pairs(sources, (last - first) * agents).reshape(runs, -1, agents, 2)
        _play(p, logits, times, goal, first, draws, *settings)
        record[:, window + 1] = p
    acted = with_slips(record, noise) if noise else record
    return History(edges, record, log_probability(acted), times)


def _begin(
    start: ArrayLike, edges: Ints, goal: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each run's probabilities, logits, record and time to agree, before the first step."""
    p = team("start", start)
    if p.ndim > 3:
        raise ValueError(
            f"start must be [agent, action] or [run, agent, action], not {p.shape}"
        )
    p = p.reshape(-1, *p.shape[-2:])
    runs, agents, actions = p.shape
    count("the number of runs in start", runs, 1, MAX_RUNS)
    count("the number of actions in start", actions, 2)
    table_fits(runs=runs, windows=len(edges) - 1, agents=agents, actions=actions)
    record = np.empty((runs, len(edges), agents, actions))
    record[:, 0] = p
    times = np.where(p.prod(axis=1).sum(axis=1) > goal, 0, np.inf)
    with np.errstate(divide="ignore"):
        return p, np.log(p), record, times


def _one_for_each(thing: str, size: int, name: str, values: ArrayLike) -> Floats:
    """`values` as [size], if they are one number or that many, and none is negative."""
    array = floats(name, values)
    if array.shape not in [(), (size,)]:
        raise ValueError(f"{name} must be one number, or one for each {thing} ({size:,})")
    for extreme in array.min(), array.max():
        number(name, extreme, 0, 1e6)
    return np.broadcast_to(array, size)


@compiled
def _climb(
    teams: Floats,
    logits: Floats,
    times: Floats,
    goal: float,
    first: int,
    heat: Floats,
    method: int,
    rate: float,
    committed: int,
    worth: Floats,
    log_worth: Floats,
    space: Floats,
) -> bool:
    """Take a step for each entry of `heat`, in every run. Return whether one went downhill."""
    for run in range(len(teams)):
        p = teams[run]
        agreement, value = expected_worth(p, worth)
        for t in range(len(heat)):
            if method == PROBABILITIES:
                if agreement >= 1:
                    break
                probability_step(p, worth, rate, committed, space)
            else:
                pull = rate if method == LOG else rate * value  # ∂E = E · ∂log E
                logit_step(p, logits[run], log_worth, pull, heat[t], committed, space[0])
            before = value
            agreement, value = expected_worth(p, worth)
            if heat[t] == 0 and before - value > 1e-9 * before + 1e-12:
                return True
            if agreement > goal:
                times[run] = min(times[run], first + t + 1)
    return False


@compiled
def _play(
    teams: Floats,
    logits: Floats,
    times: Floats,
    goal: float,
    first: int,
    draws: Draws,
    rate: float,
    noise: float,
    committed: int,
    worth: Floats,
    chosen: Ints,
) -> None:
    """Play the rounds of draws[run, round, agent, 2]."""
    for run in range(len(teams)):
        p = teams[run]
        for t in range(draws.shape[1]):
            paid = reward_step(
                p, logits[run], rate, noise, committed, draws[run, t], chosen
            )
            if paid and times[run] == np.inf and expected_worth(p, worth)[0] > goal:
                times[run] = first + t + 1
