"""One run, step by step, to be played back."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from qmclib.inputs import Bools, Floats, Ints, count, distributions, table_fits
from qmclib.learning.learner import Learner
from qmclib.learning.sharing import ProfitSharing
from qmclib.learning.stepping import Indices, dynamics_of
from qmclib.learning.training import begin, play
from qmclib.worlds.world import World, require_world


@dataclass(frozen=True, eq=False, repr=False)
class Walk:
    """What happened at each step. Every array is [step]."""

    states: Ints
    observations: Ints
    actions: Ints
    next_states: Ints  # where the step led: the goal, say, not the start after it
    rewards: Floats
    ends: Bools

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} steps)"

    @property
    def path(self) -> Ints:
        """The first state, then where each step led."""
        return np.append(self.states[:1], self.next_states)

    @property
    def episodes(self) -> list[slice]:
        """The steps of each finished episode."""
        stops = (np.flatnonzero(self.ends) + 1).tolist()
        return [
            slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)
        ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Replay(Walk):
    """A walk with its tables as [step + 1, observation, action]: entry t is after t steps."""

    policy: Floats
    values: Floats
    weights: Floats | None = None
    times_rewarded: Ints | None = None
    times_chosen: Ints | None = None


def record(world: World, learner: Learner, *, steps: int = 1000, seed: int = 0) -> Replay:
    """Run 0 of `train` with this seed, with every table kept after every step."""
    steps = count("steps", steps, 1, 100_000)
    progress = begin(world, learner, 1, steps)
    table_fits(steps=steps, rules=world.n_observations * world.n_actions)
    tables = {
        name: table.repeat(steps + 1, axis=0) for name, table in progress.tables.items()
    }
    outcomes = np.empty(steps, np.uint32)
    for _, t, log in play(dynamics_of(world), progress, 1, steps, seed, chunk=1):
        outcomes[t] = log[0, 0]
        for name, table in progress.tables.items():
            tables[name][t + 1] = table[0]
    policy = learner.policy(tables["values"])
    return Replay(**vars(read_log(world, outcomes)), policy=policy, **tables)


def walk(
    world: World,
    policy: ArrayLike | None = None,
    *,
    seed: int = 0,
    patience: int = 10_000,
) -> Walk:
    """One episode under policy[observation, action], or at random, of at most `patience` steps."""
    require_world(world)
    shape = world.n_observations, world.n_actions
    policy = np.ones(shape) if policy is None else distributions("policy", policy)
    if policy.shape != shape:
        raise ValueError(
            f"policy must be [observation, action], {shape}, not {policy.shape}"
        )
    patience = count("patience", patience, 1, 1_000_000)
    # Profit Sharing whose weights are the policy, and who is never paid, follows the policy.
    unpaid = replace(world, rewards=np.zeros_like(world.rewards))
    progress = ProfitSharing().begin(unpaid, 1, patience)
    progress.tables["values"][0] = progress.tables["weights"][0] = policy
    _, _, log = next(play(dynamics_of(unpaid), progress, 1, patience, seed, patience))
    ends = np.flatnonzero(world.ends.flat[log[0]])
    return read_log(world, log[0, : ends[0] + 1] if ends.size else log[0])


def read_log(world: World, outcomes: Indices) -> Walk:
    """The steps behind a loop's log, which holds the flat index of each outcome."""
    states, actions, _ = at = np.unravel_index(outcomes, world.probabilities.shape)
    seen = world.observations[states]
    return Walk(
        states, seen, actions, world.next_states[at], world.rewards[at], world.ends[at]
    )
