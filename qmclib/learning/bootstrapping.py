"""The baselines, which learn each Q from the Q of the next step: Q-learning and Sarsa(λ)."""

from dataclasses import dataclass

import numpy as np

from qmclib.engine import Draws, compiled, fraction
from qmclib.inputs import Floats, Ints, number, positive
from qmclib.learning.learner import Learner, Progress
from qmclib.learning.selection import choose_greedily, greedy, largest
from qmclib.learning.stepping import Dynamics, Indices, state_after, take
from qmclib.worlds import World


@dataclass(frozen=True, kw_only=True)
class _Bootstrapping(Learner):
    rate: float = 0.1
    discount: float = 0.95
    epsilon: float = 0.1

    def __post_init__(self) -> None:
        self._settings()

    def _settings(self) -> tuple[float, float, float]:
        rate, discount = (
            positive("rate", self.rate, 1),
            number("discount", self.discount, 0, 1),
        )
        return rate, discount, greedy(self.epsilon).parameter

    def policy(self, values: Floats) -> Floats:
        return greedy(self.epsilon).probabilities(values)


@dataclass(frozen=True, kw_only=True)
class QLearning(_Bootstrapping):
    """Q moves by `rate` toward reward + discount · the best Q of the next observation."""

    def begin(self, world: World, runs: int, steps: int) -> Progress:
        values = np.zeros((runs, world.n_observations, world.n_actions))
        maze, settings = world.probabilities.shape[1:] == (4, 3) or None, self._settings()

        def advance(
            world: Dynamics, at: slice, states: Indices, draws: Draws, log: Indices
        ) -> None:
            actions = np.empty_like(states)
            learn_q(world, maze, settings, values[at], actions, states, draws, log)

        return Progress({"values": values}, advance, abreast=4)


@dataclass(frozen=True, kw_only=True)
class Sarsa(_Bootstrapping):
    """Sarsa(λ) with replacing traces, where λ is `trace`: 0 bootstraps wholly, 1 not at all."""

    trace: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        number("trace", self.trace, 0, 1)

    def begin(self, world: World, runs: int, steps: int) -> Progress:
        values = np.zeros((runs, world.n_observations, world.n_actions))
        traces, traced = np.zeros(values[0].size), np.zeros(values[0].size, np.uint32)
        carried = np.tile([0.0, -1.0, 0.0], (runs, 1))
        settings = *self._settings(), float(self.trace)

        def advance(
            world: Dynamics, at: slice, states: Indices, draws: Draws, log: Indices
        ) -> None:
            q = values[at].reshape(len(draws), -1)
            learn_sarsa(
                world, settings, q, traces, traced, carried[at], states, draws, log
            )

        return Progress({"values": values}, advance, cost=len(traces))


@compiled
def learn_q(
    world: Dynamics,
    maze: bool | None,
    settings: tuple[float, float, float],
    q: Floats,
    actions: Indices,
    states: Indices,
    draws: Draws,
    log: Indices,
) -> None:
    """Take one step of each run for each pair in draws[run, step], and log its outcome.

    All runs choose, then all move, then all learn, which lets the processor overlap them.
    """
    rate, discount, epsilon = settings
    seen = world.observations
    if maze is None:
        n = world.n_actions
    else:  # compiled apart, since it is quicker with a maze's sizes as constants
        n = 4
        world = Dynamics(world.outcomes, seen, world.starts, world.start_edges, n, 3)
    for t in range(draws.shape[1]):
        for run in range(len(draws)):
            u = fraction(draws[run, t, 0])
            actions[run] = choose_greedily(q[run, seen[states[run]]], n, epsilon, u)
        for run in range(len(draws)):
            u = fraction(draws[run, t, 1])
            log[run, t] = take(world, states[run], actions[run], u)
        for run in range(len(draws)):
            rule = run, seen[states[run]], actions[run]
            outcome = world.outcomes[log[run, t]]
            ahead = largest(q[run, seen[outcome["next_state"]]], n) * (
                not outcome["ends"]
            )
            q[rule] += rate * (outcome["reward"] + discount * ahead - q[rule])
            states[run] = state_after(world, outcome, fraction(draws[run, t, 1]))


@compiled
def learn_sarsa(
    world: Dynamics,
    settings: tuple[float, float, float, float],
    values: Floats,
    traces: Floats,
    traced: Indices,
    carried: Floats,
    states: Indices,
    draws: Draws,
    log: Indices,
) -> None:
    """As `learn_q`, with values[run, rule]. The first n of `traced` are the rules with a trace.

    A step is learned from once the next action is known, so its rule and reward are carried over.
    """
    rate, discount, epsilon, trace = settings
    for run in range(len(draws)):
        q, state = values[run], states[run]
        n, last, reward = int(carried[run, 0]), int(carried[run, 1]), carried[run, 2]
        if n == 0:
            traces[:] = 0
        for t in range(draws.shape[1]):
            first = world.observations[state] * world.n_actions
            u = fraction(draws[run, t, 0])
            action = choose_greedily(q[first:], world.n_actions, epsilon, u)
            if last >= 0:
                error = reward + discount * q[first + action] - q[last]
                n = spread(q, traces, traced, n, rate * error, discount * trace)
            last = first + action
            if traces[last] == 0:
                traced[n] = last
                n += 1
            traces[last] = 1

            u = fraction(draws[run, t, 1])
            log[run, t] = index = take(world, state, action, u)
            outcome = world.outcomes[index]
            state, reward = state_after(world, outcome, u), outcome["reward"]
            if outcome["ends"]:
                n, last = spread(q, traces, traced, n, rate * (reward - q[last]), 0.0), -1
        states[run] = state
        carried[run, 0], carried[run, 1], carried[run, 2] = n, last, reward


@compiled
def spread(
    q: Floats, traces: Floats, traced: Ints, n: int, change: float, decay: float
) -> int:
    """Change each traced rule in proportion to its trace, fade the traces, and count those left."""
    if not abs(change) < 1e250:
        raise ValueError("Sarsa's values grew without bound: lower the rate or the trace")
    left = 0
    for i in range(n):
        rule = traced[i]
        q[rule] += change * traces[rule]
        traces[rule] *= decay
        if traces[rule] > 1e-100:
            traced[left] = rule
            left += 1
        else:
            traces[rule] = 0
    return left
