"""The best that an agent can do if it knows the world and sees the true state."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from qmclib.exact.chains import backup, chain_of, long_run, targets
from qmclib.exact.evaluation import state_values
from qmclib.inputs import Floats, Ints, number
from qmclib.worlds.world import World, require_world

# Undiscounted, dawdling ties with heading for the goal. A discount this near 1 breaks the tie.
_ALMOST_1 = 1 - 1e-9
_TIE = 1e-12  # values that differ by a smaller share count as equal


def optimal_values(world: World, *, discount: float = 0.95) -> Floats:
    """The best expected discounted return from each state until the episode ends, as [state]."""
    actions, _ = _plan(world, discount)
    return np.asarray(state_values(world, _choices(world, actions), discount)[0])


def optimal_policy(world: World, *, discount: float = 0.95) -> Floats:
    """A best policy as [state, action]. Equally good actions share a state's probability."""
    _, q = _plan(world, discount)
    best = np.isclose(q, q.max(axis=1, keepdims=True), rtol=_TIE, atol=0)
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def best_reward_per_step(world: World) -> float:
    """The ceiling of every learning curve: the best long-run reward per step."""
    return best_actions(world)[1]


def best_actions(world: World) -> tuple[Ints, float]:
    """An action for each state that earns the best reward per step, and that reward.

    This is Howard's policy iteration: prefer a higher gain and, among equal gains, a higher bias.
    """
    require_world(world)
    gains = []

    def judge(actions: Ints) -> Floats:
        gain, bias = long_run(chain_of(world, _choices(world, actions), world.rewards))
        gains.append(float(gain[-1]))
        ahead = backup(world, 0.0, gain)
        keeps_gain = (
            ahead >= ahead.max(axis=1, keepdims=True) - 1e-10 * np.abs(gain).max()
        )
        return np.where(keeps_gain, backup(world, world.rewards, bias), -np.inf)

    return _improve(world, judge)[0], gains[-1]


def _plan(world: World, discount: float) -> tuple[Ints, Floats]:
    require_world(world)
    discount = min(number("discount", discount, 0, 1), _ALMOST_1)

    def judge(actions: Ints) -> Floats:
        values = state_values(world, _choices(world, actions), discount)[0]
        return backup(world, world.rewards, np.append(discount * values, 0))

    return _improve(world, judge)


def _improve(world: World, judge: Callable[[Ints], Floats]) -> tuple[Ints, Floats]:
    """Switch to actions that `judge` scores higher, until a policy comes up a second time."""
    actions, tried = _head_for_the_goal(world), set()
    states = np.arange(world.n_states)
    while True:
        tried.add(hash(actions.tobytes()))
        q = judge(actions)
        best = q.max(axis=1)
        better = np.where(
            q[states, actions] < best - _TIE * np.abs(best), q.argmax(1), actions
        )
        if hash(better.tobytes()) in tried:
            return actions, q
        actions = better


def _head_for_the_goal(world: World) -> Ints:
    """A first guess: the shortest way to a paid ending, where a move of chance p is 1 / p long."""
    n, p, target = world.n_states, world.probabilities, targets(world)
    length = 1 / np.maximum(p, 1e-6) + 1e6 * (world.ends & (world.rewards <= 0))
    length[p == 0] = np.inf
    places = target.ravel(), np.repeat(np.arange(n), p[0].size)
    order = np.argsort(length, axis=None, kind="stable")
    _, shortest = np.unique((places[0] * n + places[1])[order], return_index=True)
    kept = order[shortest]  # of the moves between two states, the shortest
    graph = sparse.csr_matrix(
        (length.flat[kept], np.take(places, kept, axis=1)), (n + 1, n + 1)
    )
    distance = csgraph.dijkstra(graph, indices=n)
    return np.asarray((length + distance[target]).min(axis=2).argmin(axis=1))


def _choices(world: World, actions: Ints) -> Floats:
    return np.asarray(actions[None, :, None] == np.arange(world.n_actions), dtype=float)
