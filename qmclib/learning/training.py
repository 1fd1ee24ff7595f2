"""Many seeded runs of one learner in one world."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qmclib.engine import compiled, draw_pairs, generators, progress_bar
from qmclib.inputs import MAX_RUNS, MAX_STEPS, Floats, Ints, count, table_fits
from qmclib.learning.learner import Learner, Progress
from qmclib.learning.stepping import Dynamics, Indices, dynamics_of, first_state
from qmclib.worlds.world import World, require_world

# Compiled code cannot be interrupted, so it runs this many steps at a time.
CHUNK = 125_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What `train` found. The last three tables are None for Q-learning and Sarsa."""

    learner: Learner
    steps: Ints  # [window], the step at which each window ends
    reward_per_step: Floats  # [run, window]
    episodes: Ints  # [run, window], how many ended in the window
    success_rate: (
        Floats  # [run, window], the share of those that ended paid; 0 if none ended
    )
    values: Floats  # Q, as [run, observation, action], like the rest
    weights: Floats | None = None  # ω
    times_rewarded: Ints | None = None  # n_r
    times_chosen: Ints | None = None  # n_a

    def __repr__(self) -> str:
        return f"Result({self.learner}, {len(self.values):,} runs of {self.steps[-1]:,} steps)"

    @cached_property
    def policy(self) -> Floats:
        """How each run acts at the end, exploration included, as [run, observation, action]."""
        return self.learner.policy(self.values)

    @property
    def score(self) -> Floats:
        """Each run's reward per step over the second half of the windows, as [run]."""
        half = len(self.steps) // 2
        lengths = np.diff(self.steps, prepend=0)[half:]
        return np.asarray(
            np.average(self.reward_per_step[:, half:], axis=1, weights=lengths)
        )


def train(
    world: World,
    learner: Learner,
    *,
    steps: int = 100_000,
    runs: int = 200,
    seed: int = 0,
    windows: int | None = None,
) -> Result:
    """Let `learner` take `steps` steps in `world`, in each of `runs` independent runs.

    Scores are averaged in `windows` equal stretches: 50, or one a step if there are fewer steps.
    Run i depends on `seed` and i alone.
    """
    steps, runs = count("steps", steps, 1, MAX_STEPS), count("runs", runs, 1, MAX_RUNS)
    ends = window_ends(steps, windows, runs)
    progress = begin(world, learner, runs, steps)
    dynamics = dynamics_of(world)
    totals = np.zeros((runs, len(ends), 3))
    chunk = max(1, min(CHUNK, 1000 * CHUNK // progress.cost))
    with progress_bar(runs * steps, "step") as bar:
        for at, done, log in play(dynamics, progress, runs, steps, seed, chunk):
            tally(dynamics, log, done, ends, totals[at])
            bar.update(log.size)
    reward, episodes, successes = totals.transpose(2, 0, 1)
    return Result(
        learner=learner,
        steps=ends,
        reward_per_step=reward / np.diff(ends, prepend=0),
        episodes=episodes.astype(np.int64),
        success_rate=successes / np.maximum(episodes, 1),
        **progress.tables,
    )


def window_ends(total: int, windows: int | None, runs: int) -> Ints:
    """Where each of `windows` stretches of `total` ends. Their lengths differ by at most one."""
    windows = min(50, total) if windows is None else count("windows", windows, 1)
    if windows > total:
        raise ValueError(
            f"{windows:,} windows are more than the {total:,} to be divided among them"
        )
    table_fits(runs=runs, windows=windows)
    return np.arange(1, windows + 1) * total // windows


def begin(world: World, learner: Learner, runs: int, steps: int) -> Progress:
    """Check what was passed, and give each run blank tables."""
    require_world(world)
    if not isinstance(learner, Learner):
        raise TypeError(
            f"expected a learner such as qm.QMC(), with its brackets, not {learner!r}"
        )
    table_fits(runs=runs, rules=world.n_observations * world.n_actions)
    return learner.begin(world, runs, steps)


def play(
    dynamics: Dynamics, progress: Progress, runs: int, steps: int, seed: int, chunk: int
) -> Iterator[tuple[slice, int, Indices]]:
    """Advance by about `chunk` steps at a time, and yield (runs, steps before, log[run, step])."""
    together = max(progress.abreast, chunk // steps)
    chunk = max(1, chunk // min(together, runs))
    for first in range(0, runs, together):
        at = slice(first, first + together)
        sources = generators(seed, range(runs)[at])
        states = np.empty(len(sources), np.uint32)
        place(dynamics, np.array([source.random() for source in sources]), states)
        for done in range(0, steps, chunk):
            draws = draw_pairs(sources, min(chunk, steps - done))
            log = np.empty(draws.shape[:2], np.uint32)
            progress.advance(dynamics, at, states, draws, log)
            yield at, done, log


@compiled
def place(world: Dynamics, u: Floats, states: Indices) -> None:
    for run in range(len(u)):
        states[run] = first_state(world, u[run])


@compiled
def tally(world: Dynamics, log: Indices, done: int, ends: Ints, totals: Floats) -> None:
    """Add the log to totals[run, window], which holds (reward, episodes, paid episodes)."""
    for run in range(len(log)):
        start = 0
        for window in range(len(ends)):
            stop = max(ends[window] - done, 0)
            reward, episodes, paid = totals[run, window, 0], 0, 0
            for index in log[run, start:stop]:
                outcome = world.outcomes[index]
                reward += outcome["reward"]
                episodes += outcome["ends"]
                paid += outcome["ends"] & (outcome["reward"] > 0)
            totals[run, window, 0] = reward
            totals[run, window, 1] += episodes
            totals[run, window, 2] += paid
            start = stop
