"""The agreement game: each agent picks an action, and all are paid if all picked the same one."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from qmclib.engine import compiled, generators
from qmclib.inputs import (
    MAX_AGENTS,
    MAX_RUNS,
    Floats,
    count,
    distributions,
    number,
    table_fits,
)


def team(name: str, values: ArrayLike) -> Floats:
    """Return `values` as p[..., agent, action], if they are the probabilities of a team."""
    p = distributions(name, values)
    if p.ndim < 2:
        raise ValueError(
            f"{name} has one row, but it takes two agents to agree: give a row each"
        )
    count(f"the number of agents in {name}", p.shape[-2], 2, MAX_AGENTS)
    return np.ascontiguousarray(p)


def probability(p: ArrayLike) -> Floats:
    """E = Σ_i Π_k p_i^k, Motomura's eq. 1 and 2: the chance that all agents pick the same action.

    p[..., agent, action] gives E[...]. An E too small for a float reads 0, with a warning.
    """
    agreement: Floats = team("p", p).prod(axis=-2).sum(axis=-1)
    if (agreement == 0).any() and np.isfinite(log_probability(p)[agreement == 0]).any():
        warnings.warn(
            "E is too small for a float and reads 0: use log_probability", stacklevel=2
        )
    return agreement


def log_probability(p: ArrayLike) -> Floats:
    """The natural log of E, however small E is. p[..., agent, action] gives [...]."""
    with np.errstate(divide="ignore"):
        all_pick = np.einsum("...ki->...i", np.log(team("p", p)))
    log_agreement: Floats = np.logaddexp.reduce(all_pick, axis=-1)
    return log_agreement


def gradient(p: ArrayLike) -> Floats:
    """∂E/∂p_β^α = Π_{k≠α} p_β^k, Motomura's eq. 3: the chance that all the others pick β.

    p[..., agent, action] gives the same shape.
    """
    teams = team("p", p)
    slope = np.empty_like(teams)
    stacked = (-1, *teams.shape[-2:])
    _gradients(teams.reshape(stacked), slope.reshape(stacked))
    return slope


@compiled
def all_others_pick(p: Floats, slope: Floats) -> None:
    """Write eq. 3 for p[agent, action] into `slope`. It never divides, for a p may be 0."""
    agents, actions = p.shape
    for i in range(actions):
        earlier = later = 1.0
        for k in range(agents):
            slope[k, i] = earlier
            earlier *= p[k, i]
        for k in range(agents - 1, -1, -1):
            slope[k, i] *= later
            later *= p[k, i]


@compiled
def _gradients(p: Floats, slope: Floats) -> None:
    for n in range(len(p)):
        all_others_pick(p[n], slope[n])


def with_slips(p: ArrayLike, noise: float) -> Floats:
    """What agents do, if a share `noise` of their choices slip to one of the other actions.

    p[..., action] gives the same shape.
    """
    meant, noise = distributions("p", p), number("noise", noise, 0, 1)
    others = count("the number of actions", meant.shape[-1], 2) - 1
    return (1 - noise) * meant + noise * (1 - meant) / others


def random_start(
    *, agents: int = 10, actions: int = 2, runs: int = 20, bias: float = 0, seed: int = 0
) -> Floats:
    """p[run, agent, action], uniform over all distributions, as in Motomura's §3.1.

    Every agent then moves a share `bias` of its probability to the first action.
    """
    agents, actions = count("agents", agents, 2, MAX_AGENTS), count("actions", actions, 2)
    runs, bias = count("runs", runs, 1, MAX_RUNS), number("bias", bias, 0, 1)
    table_fits(runs=runs, agents=agents, actions=actions)
    # Child generators, so that a learner given the same seed does not meet these draws again.
    sources = [source.spawn(1)[0] for source in generators(seed, range(runs))]
    p = (1 - bias) * np.stack(
        [source.dirichlet(np.ones(actions), agents) for source in sources]
    )
    p[..., 0] += bias
    return p
