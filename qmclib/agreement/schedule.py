"""When a learner's progress is recorded, and how its steps are cut into short stretches."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from qmclib.engine import progress_bar
from qmclib.inputs import MAX_STEPS, Ints, count
from qmclib.learning.training import window_ends

MAX_RATE = 1_000
STRETCH = 500_000  # numbers updated between two chances to interrupt the kernel


def window_edges(steps: int, windows: int) -> Ints:
    """Step 0 and the end of each window. Windows are as equal as can be, and never empty."""
    steps = count("steps", steps, 1, MAX_STEPS)
    windows = min(count("windows", windows, 1, 100_000), steps)
    return np.append(0, window_ends(steps, windows, runs=1))


def stretches(edges: Ints, numbers_per_step: int) -> Iterator[tuple[int, int, int]]:
    """Yield (window, first step, step after the last), under a progress bar."""
    length = max(1, STRETCH // numbers_per_step)
    with progress_bar(int(edges[-1]), "step") as bar:
        for window, (begin, end) in enumerate(pairwise(edges.tolist())):
            for first in range(begin, end, length):
                last = min(first + length, end)
                yield window, first, last
                bar.update(last - first)
