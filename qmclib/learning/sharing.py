"""The learners that share a reward among the rules that led to it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qmclib.engine import Draws, call_with_functions
from qmclib.inputs import Floats, number, positive
from qmclib.learning.formulas import (
    Credit,
    Formula,
    accumulated_value,
    average_value,
    corrected_value,
    geometric,
)
from qmclib.learning.learner import Learner, Progress
from qmclib.learning.selection import Selection, greedy, roulette
from qmclib.learning.sharing_loop import MAX_TRAIL, RULE, Method, Rules, learn_by_sharing
from qmclib.learning.stepping import Dynamics, Indices
from qmclib.learning.student import as_formula, reads_argument
from qmclib.worlds import World


def tables_of(rules: Rules, n_actions: int) -> dict[str, Any]:
    """Views of rules[..., rule] as [..., observation, action], under the names that results use."""
    fields = {
        "values": "q",
        "weights": "weight",
        "times_rewarded": "n_r",
        "times_chosen": "n_a",
    }
    shaped = rules.reshape(*rules.shape[:-1], -1, n_actions)
    return {name: shaped[key] for name, key in fields.items()}


@dataclass(frozen=True, kw_only=True)
class ProfitSharing(Learner):
    """Each reward is shared along the episode (eq. 3), and rules are chosen by Q = ω.

    `credit` may be any function of (x, w), and `value` any function of (weight, n_r, n_a).
    With `once_per_episode`, a rule is paid only for its last use in an episode.
    """

    credit: Credit | Callable[[float, float], float] = field(default_factory=geometric)
    selection: Selection = field(default_factory=roulette)
    initial_weight: float = 1e-6
    once_per_episode: bool = False
    value: Formula = field(default_factory=lambda: accumulated_value, repr=False)

    def __post_init__(self) -> None:
        # Above 1e-300, a share that underflows to 0 would have been lost to rounding anyway.
        weight = positive("initial_weight", self.initial_weight)
        number("initial_weight", weight, 1e-300, 1e100)
        if not isinstance(self.selection, Selection):
            raise TypeError(
                "selection must be qm.roulette(), qm.boltzmann(temperature) or qm.greedy(epsilon), "
                f"not {self.selection!r}"
            )
        if self.once_per_episode not in (True, False):
            raise TypeError(
                f"once_per_episode is True or False, not {self.once_per_episode!r}"
            )

    def policy(self, values: Floats) -> Floats:
        return self.selection.probabilities(values)

    def prepare(self, world: World) -> tuple[Formula, Formula, Method]:
        """The credit function, the value function and the settings, as compiled loops take them."""
        if (lowest := world.rewards[world.reachable].min()) < 0:
            raise ValueError(
                f"this world has a negative reward ({lowest:g}), which {type(self).__name__} "
                "cannot share: use QLearning or Sarsa, or rewards of 0 or more"
            )
        credit, ratio = self.credit, None
        if isinstance(credit, Credit):
            credit, ratio = credit.formula, credit.ratio  # type: ignore[assignment]
        formula = as_formula("credit", credit)
        reads_x, reads_w = reads_argument(credit, 0), reads_argument(credit, 1)
        method = Method(
            ratio=1 / world.n_actions if ratio is None else float(ratio),
            selection=self.selection.kind,
            parameter=self.selection.parameter,
            once_per_episode=bool(self.once_per_episode),
            wheel=np.empty(world.n_actions),
            credits=np.full(256 * 256, np.nan),
            strides=(int(reads_x), reads_w * (256 if reads_x else 1)),
            payouts=np.zeros(1, np.int64),
        )
        return formula, as_formula("value", self.value), method

    def new_rules(self, shape: tuple[int, ...], value: Formula) -> Rules:
        """Rules that have learned nothing. Both counts start at 1, which avoids 0 / 0."""
        weight = float(self.initial_weight)
        if not 0 <= (q := value(weight, 1.0, 1.0)) < 1e300:
            raise ValueError(
                f"the value function gives {q} for the initial weight {weight:g}: "
                "Q must be a number from 0 to 1e300, never negative or NaN"
            )
        blank = np.array([(q, weight, 1, 1, 0)], RULE)
        return np.tile(blank.view(np.int64), shape).view(RULE)

    def begin(self, world: World, runs: int, steps: int) -> Progress:
        credit, value, method = self.prepare(world)
        rules = self.new_rules((runs, world.n_observations * world.n_actions), value)
        trail = np.empty(min(steps, MAX_TRAIL), np.uint32)
        lengths = np.zeros(runs, np.uint32)

        def advance(
            world: Dynamics, at: slice, states: Indices, draws: Draws, log: Indices
        ) -> None:
            memory = rules[at], trail, lengths[at], states
            call_with_functions(
                learn_by_sharing, world, credit, value, method, *memory, draws, log
            )

        return Progress(tables_of(rules, world.n_actions), advance)


@dataclass(frozen=True, kw_only=True)
class QMC(ProfitSharing):
    """Uemura's accumulative Monte Carlo method: Profit Sharing with Q = (n_r / n_a) · ω (eq. 4)."""

    value: Formula = field(default_factory=lambda: corrected_value, repr=False)


@dataclass(frozen=True, kw_only=True)
class MonteCarlo(ProfitSharing):
    """The Monte Carlo method as Uemura writes it: Q = ω / n_a (eq. 5), chosen ε-greedily."""

    selection: Selection = field(default_factory=greedy)
    value: Formula = field(default_factory=lambda: average_value, repr=False)
