"""A World as the compiled loops see it, and one step in it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qmclib.engine import compiled
from qmclib.inputs import Floats
from qmclib.worlds import World

# Unsigned, which spares compiled code the test for a negative index.
Indices = NDArray[np.uint32]

_OUTCOME = np.dtype(
    [
        ("edge", "f8"),
        ("chance", "f8"),
        ("reward", "f8"),
        ("next_state", "u4"),
        ("ends", "?"),
    ],
    align=True,
)


class Dynamics(NamedTuple):
    """Outcomes and starts, each with its `edge`: the running total of their chances."""

    outcomes: NDArray[Any]  # [state, action, outcome], flattened
    observations: Indices
    starts: Indices
    start_edges: Floats
    n_actions: int
    n_outcomes: int


def dynamics_of(world: World) -> Dynamics:
    outcomes = np.empty(world.probabilities.shape, _OUTCOME)
    outcomes["edge"], outcomes["chance"] = (
        world.probabilities.cumsum(axis=2),
        world.probabilities,
    )
    outcomes["reward"], outcomes["ends"] = world.rewards, world.ends
    outcomes["next_state"] = world.next_states
    starts = np.flatnonzero(world.start).astype(np.uint32)
    return Dynamics(
        outcomes.ravel(),
        world.observations.astype(np.uint32),
        starts,
        world.start[starts].cumsum(),
        world.n_actions,
        world.probabilities.shape[2],
    )


@compiled
def take(world: Dynamics, state: Any, action: Any, u: float) -> Any:
    """The index of the outcome of `action` in `state`, given a uniform number u."""
    index = first = np.uint32((state * world.n_actions + action) * world.n_outcomes)
    for outcome in range(world.n_outcomes - 1):
        index = np.uint32(
            index + (u >= world.outcomes[np.uint32(first + outcome)]["edge"])
        )
    return index


@compiled
def first_state(world: Dynamics, u: float) -> Any:
    """Where an episode starts, given a uniform number u."""
    index = 0
    while index < len(world.starts) - 1 and u >= world.start_edges[index]:
        index += 1
    return world.starts[index]


@compiled
def state_after(world: Dynamics, outcome: Any, u: float) -> Any:
    """Where the agent acts next. Where u fell within the outcome's share picks a new start."""
    if outcome["ends"]:
        return first_state(world, (outcome["edge"] - u) / outcome["chance"])
    return outcome["next_state"]
