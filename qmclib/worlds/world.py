"""A finite world: what can follow each action in each state, and what the agent sees there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from qmclib.inputs import Bools, Floats, Ints, distributions, floats, table_fits
from qmclib.worlds import tables

MAX_REWARD = 1e100  # far enough from overflow that no sum of rewards reaches it


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """An immutable world. Build one with `maze`, `World.from_arrays` or `World.from_gymnasium`.

    Each action has a few outcomes, so the first four arrays are [state, action, outcome]. After
    an outcome that ends the episode the agent starts again, at no cost of a step.
    """

    probabilities: Floats
    next_states: Ints
    rewards: Floats
    ends: Bools
    start: Floats  # [state], the chance that an episode starts there
    observations: Ints  # [state], what the agent sees there
    reachable: Bools  # [state], whether the agent can ever have to act there

    def __post_init__(self) -> None:
        for array in vars(self).values():
            if isinstance(array, np.ndarray):
                array.flags.writeable = False

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.n_states} states, {self.n_actions} actions, "
            f"{self.n_observations} observations)"
        )

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_actions(self) -> int:
        return int(self.probabilities.shape[1])

    @property
    def n_observations(self) -> int:
        return int(self.observations.max()) + 1

    @staticmethod
    def from_arrays(
        transitions: ArrayLike,
        rewards: ArrayLike,
        *,
        start: ArrayLike = 0,
        terminal: ArrayLike = (),
        observations: ArrayLike | None = None,
    ) -> "World":
        """A world from probabilities and rewards, both [state, action, next state].

        `start` is a state or a distribution over states. Entering a `terminal` state ends the
        episode. By default the agent observes the true state.
        """
        outcomes = tables.from_dense(transitions, rewards, terminal)
        world = World(*checked(outcomes, start, observations))
        if (
            np.size(terminal)
            and not (world.ends & (world.probabilities > 0))[world.reachable].any()
        ):
            raise ValueError("no terminal state can be reached from the start")
        return world

    @staticmethod
    def from_gymnasium(env: Any) -> "World":
        """The world of a Gymnasium toy-text environment, numbered alike, without its time limit."""
        outcomes = tables.from_gymnasium(env)
        return World(*checked(outcomes, env.unwrapped.initial_state_distrib, None))


def require_world(world: object) -> None:
    """Refuse anything but a World, such as a maze's bare text."""
    if not isinstance(world, World):
        raise TypeError(
            f"expected a World, not a {type(world).__name__}: build one with qm.maze(text), "
            "qm.World.from_arrays or qm.World.from_gymnasium"
        )


def checked(
    outcomes: tables.Outcomes, start: ArrayLike, observations: ArrayLike | None
) -> tuple[Floats, Ints, Floats, Bools, Floats, Ints, Bools]:
    """The fields of a World. A broken row is an error only where the agent can get to it."""
    p, next_states, rewards, ends, terminal = outcomes
    n = len(p)
    if np.ndim(start) == 0:
        start = np.arange(n) == tables.indices("start", start, n)
    start = distributions("start", start)
    if start.shape != (n,):
        raise ValueError(
            f"start must be a state or {n} probabilities, not of shape {start.shape}"
        )
    if start[terminal].any():
        raise ValueError("start is a terminal state: an episode needs at least one step")
    seen = (
        np.arange(n)
        if observations is None
        else tables.indices("observations", observations)
    )
    if seen.shape != (n,):
        raise ValueError(f"observations needs one number for each of the {n} states")
    table_fits(observations=int(seen.max()) + 1, actions=p.shape[1])

    origin = np.broadcast_to(np.arange(n)[:, None, None], p.shape)
    goes_on = (p > 0) & ~ends
    moves = sparse.csr_matrix(
        (p[goes_on], (origin[goes_on], next_states[goes_on])), shape=(n, n)
    )
    reachable = reached(moves, start > 0)

    bad_reward = ~(np.abs(rewards) <= MAX_REWARD)
    if (found := np.argwhere(bad_reward & reachable[:, None, None])).size:
        state, action, _ = place = tuple(found[0])
        raise ValueError(
            f"rewards[{state}, {action}] holds {rewards[place]}: "
            f"a reward must be a number, not NaN, of size at most {MAX_REWARD:g}"
        )
    sound = ((p >= 0) & ~bad_reward).all(axis=2) & (np.abs(p.sum(axis=2) - 1) <= 1e-6)
    unused = (terminal | (~reachable & ~sound.all(axis=1)))[:, None, None]
    p = distributions("transitions", np.where(unused, np.arange(p.shape[2]) == 0, p))
    next_states = np.where(unused, origin, next_states)
    rewards = floats("rewards", np.where(unused | (p == 0), 0, rewards))
    return p, next_states, rewards, ends | unused, start, seen, reachable


def reached(moves: Any, sources: Bools) -> Bools:
    """Which nodes lie on a path from one of `sources`, along the entries of a sparse matrix."""
    steps = csgraph.dijkstra(
        moves, indices=np.flatnonzero(sources), unweighted=True, min_only=True
    )
    return np.asarray(np.isfinite(steps))
