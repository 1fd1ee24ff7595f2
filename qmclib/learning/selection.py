"""Three ways to choose an action from the values Q of an observation's rules."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from qmclib.engine import compiled
from qmclib.inputs import Floats, number, positive

ROULETTE, BOLTZMANN, GREEDY = range(3)


@dataclass(frozen=True)
class Selection:
    """A way of choosing. Make one with `roulette`, `boltzmann` or `greedy`."""

    kind: int
    parameter: float = 0.0

    def __repr__(self) -> str:
        forms = ["roulette()", "boltzmann(temperature={:g})", "greedy(epsilon={:g})"]
        return forms[self.kind].format(self.parameter)

    def probabilities(self, q: Floats) -> Floats:
        """The chance of each action, from q[..., action]."""
        top = q.max(axis=-1, keepdims=True)
        if self.kind == ROULETTE:
            slices = np.where(top > 0, q, 1.0)
        elif self.kind == BOLTZMANN:
            slices = np.exp(np.maximum(q - top, -745 * self.parameter) / self.parameter)
        else:
            slices = 1.0 * (q == top)
        epsilon = self.parameter if self.kind == GREEDY else 0.0
        shares = slices / slices.sum(axis=-1, keepdims=True)
        return np.asarray((1 - epsilon) * shares + epsilon / q.shape[-1])


def roulette() -> Selection:
    """Choose each action in proportion to its Q."""
    return Selection(ROULETTE)


def boltzmann(temperature: float) -> Selection:
    """Choose each action in proportion to exp(Q / temperature)."""
    return Selection(BOLTZMANN, positive("temperature", temperature, 1e300))


def greedy(epsilon: float = 0.1) -> Selection:
    """Choose at random with probability `epsilon`, else the largest Q, with ties broken fairly."""
    return Selection(GREEDY, number("epsilon", epsilon, 0, 1))


@compiled
def choose(
    q: Floats, n: int, kind: int, parameter: float, u: float, wheel: Floats
) -> Any:
    """One of n actions, whose values begin `q`, given a uniform u. `wheel` is room to work in."""
    if kind == ROULETTE:
        return spin(q, n, u)
    if kind == GREEDY:
        return choose_greedily(q, n, parameter, u)
    top = largest(q, n)  # taken off first, so that huge weights cannot overflow
    for action in range(n):
        exponent = (q[action] - top) / parameter
        wheel[action] = math.exp(exponent) if exponent > -50 else 0.0
    return spin(wheel, n, u)


@compiled
def spin(slices: Floats, n: int, u: float) -> Any:
    """Which of n slices holds the point u of the way round a roulette wheel."""
    total = slices[0]
    for action in range(1, n):
        total += slices[action]
    if total == 0:
        return np.uint32(u * n)
    edge, passed = 0.0, 0
    for action in range(n - 1):
        edge += slices[action]
        passed += edge <= u * total
    return np.uint32(passed)


@compiled
def choose_greedily(q: Floats, n: int, epsilon: float, u: float) -> Any:
    """The ε-greedy choice among n actions. A u below ε explores, and one above it breaks ties."""
    top, best, ties = largest(q, n), 0, 0
    for action in range(n):
        ties += q[action] == top
        best += ties == 0
    if ties > 1:
        best = skip = int((u - epsilon) * (1 / (1 - epsilon)) * ties)
        if ties < n:
            best = 0
            for action in range(n - 1):
                skip -= q[action] == top
                best += skip >= 0
    return np.uint32(min(int(u * (n / epsilon)) if u < epsilon else best, n - 1))


@compiled
def largest(q: Floats, n: int) -> float:
    top: float = q[0]
    for action in range(1, n):
        top = q[action] if q[action] > top else top
    return top
