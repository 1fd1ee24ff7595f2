"""Uemura's equations: the credit f(x, w) that a rule earns, and the value Q that it is chosen by.

x counts steps back from the last, which has x = 0, and w is the number of steps in the episode.
"""

from collections.abc import Callable
from dataclasses import dataclass

from qmclib.engine import compiled
from qmclib.inputs import number

Formula = Callable[[float, float, float], float]


@compiled
def geometric_credit(x: float, w: float, ratio: float) -> float:
    """f = ratio^x, eq. 1: the nearer to the reward, the larger the share."""
    return ratio**x  # type: ignore[no-any-return]


@compiled
def episodic_credit(x: float, w: float, ratio: float) -> float:
    """f = ratio^w, eq. 2: every step earns the same, and a shorter episode earns more."""
    return ratio**w  # type: ignore[no-any-return]


@compiled
def accumulated_value(weight: float, times_rewarded: float, times_chosen: float) -> float:
    """Q = ω, Profit Sharing: all that a rule has earned."""
    return weight


@compiled
def corrected_value(weight: float, times_rewarded: float, times_chosen: float) -> float:
    """Q = (n_r / n_a) · ω, eq. 4: the weight, scaled by how often choosing it paid."""
    return times_rewarded / times_chosen * weight


@compiled
def average_value(weight: float, times_rewarded: float, times_chosen: float) -> float:
    """Q = ω / n_a, eq. 5: what a rule has earned, per time that it was chosen."""
    return weight / times_chosen


@dataclass(frozen=True)
class Credit:
    """A credit function with its ratio. Make one with `geometric` or `episodic`."""

    formula: Formula
    ratio: float | None

    def __post_init__(self) -> None:
        if self.ratio is not None:
            number("ratio", self.ratio, 0, 1)

    def __repr__(self) -> str:
        return f"{self.formula.__name__.removesuffix('_credit')}(ratio={self.ratio})"


def geometric(ratio: float | None = None) -> Credit:
    """Eq. 1, f = ratio^x. The ratio is 1 / n_actions unless given."""
    return Credit(geometric_credit, ratio)


def episodic(ratio: float | None = None) -> Credit:
    """Eq. 2, f = ratio^w. The ratio is 1 / n_actions unless given."""
    return Credit(episodic_credit, ratio)
