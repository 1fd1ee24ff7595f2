"""What a set of runs allows one to conclude: means and differences, with their intervals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from qmclib.inputs import Floats, floats


class Estimate(NamedTuple):
    """A mean, and the ends of its 95% confidence interval."""

    mean: Any
    low: Any
    high: Any

    def __repr__(self) -> str:
        if np.ndim(self.mean):
            return f"Estimate(of shape {np.shape(self.mean)})"
        return f"{self.mean:.3f} (95% interval {self.low:.3f} to {self.high:.3f})"


def estimate(runs: ArrayLike) -> Estimate:
    """The mean of runs[run, ...] over the runs, with Student's t interval."""
    sample = _sample(runs)
    variance = sample.var(axis=0, ddof=1) / len(sample)
    return _around(sample.mean(axis=0), variance, len(sample) - 1)


def difference(first: ArrayLike, second: ArrayLike, *, paired: bool = False) -> Estimate:
    """The mean of `first` less the mean of `second`, with Welch's interval.

    Runs with the same seed and number share their random draws. `paired` compares them one by
    one, which is exact for such runs and usually narrower.
    """
    a, b = _sample(first), _sample(second)
    if paired:
        if a.shape != b.shape:
            raise ValueError(
                f"paired runs need the same shape, not {a.shape} and {b.shape}"
            )
        return estimate(a - b)
    u, v = a.var(axis=0, ddof=1) / len(a), b.var(axis=0, ddof=1) / len(b)
    share = np.divide(u, u + v, out=np.full(np.shape(u + v), 0.5), where=u + v > 0)
    freedom = 1 / (share**2 / (len(a) - 1) + (1 - share) ** 2 / (len(b) - 1))
    return _around(a.mean(axis=0) - b.mean(axis=0), u + v, freedom)


def _sample(runs: ArrayLike) -> Floats:
    sample = floats("runs", runs)
    if sample.ndim == 0 or len(sample) < 2:
        raise ValueError("an interval needs at least two runs")
    if not np.isfinite(sample).all():
        raise ValueError("the runs hold NaN or infinity, so they have no mean")
    return sample


def _around(mean: Any, variance: Any, freedom: Any) -> Estimate:
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance)
    return Estimate(mean, mean - margin, mean + margin)
