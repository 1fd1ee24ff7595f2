"""What `train` and `record` ask of a learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

from qmclib.engine import Draws
from qmclib.inputs import Floats
from qmclib.learning.stepping import Dynamics, Indices
from qmclib.worlds import World


class Progress(NamedTuple):
    """Learning under way.

    `advance(dynamics, runs, states, draws, log)` takes more steps in a slice of the runs. Where
    runs share scratch space, `abreast` is 1: several then advance at once only from start to end.
    """

    tables: dict[str, Any]  # each [run, observation, action]; "values" holds Q
    advance: Callable[[Dynamics, slice, Indices, Draws, Indices], None]
    cost: int = 1  # the most table entries that one step changes, on average
    abreast: int = 1  # how many runs are best advanced side by side


class Learner(ABC):
    """The settings of a method. A learner holds no state, so it can be trained again and again."""

    @abstractmethod
    def begin(self, world: World, runs: int, steps: int) -> Progress:
        """Blank tables for `runs` runs of up to `steps` steps."""

    @abstractmethod
    def policy(self, values: Floats) -> Floats:
        """How the learner acts on values[..., action], exploration included."""
