"""From a slider's move to the new picture on the screen, in Chromium, three ways."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat

from benchmarks import CORES
from benchmarks.measuring import Row
from tools.browser import Tab, chromium, serve
from tools.lessons import ROOT
from tools.refresh_lessons import METADATA

# Each figure is a race beside the maze's exact values. A size is (steps, runs).
SIZES = (2000, 20), (10_000, 50)
SET_UP = """
import matplotlib.pyplot as plt, numpy as np, qmclib as qm
from ipywidgets import interact
from benchmarks import numpy_peers
from qmclib import display as show

STEPS, RUNS = {}, {}
METHODS = dict([("Profit Sharing", qm.ProfitSharing()), ("QMC", qm.QMC())])

def compiled(name, world):
    return qm.train(world, METHODS[name], steps=STEPS, runs=RUNS).reward_per_step

def across_runs(name, world):
    return numpy_peers.sharing(name, world, STEPS, RUNS)

def with_panels(noise):
    world = qm.maze(qm.SUTTON_MAZE, noise=noise)
    results = dict((k, qm.train(world, v, steps=STEPS, runs=RUNS)) for k, v in METHODS.items())
    values = qm.exact.optimal_values(world)
    return [
        show.learning_curves(world, results, y_range=(0, 0.75), title=f"Noise {{noise:.2f}}"),
        show.maze_view(world, values=values, value_range=(0, 10), value_label="V", title="Best"),
    ]

def with_pyplot(learn):
    def draw(noise):
        world = qm.maze(qm.SUTTON_MAZE, noise=noise)
        figure, (left, right) = plt.subplots(1, 2, figsize=(10.8, 4.8))
        x = np.arange(1, 51) * STEPS / 50
        for name in METHODS:
            mean, low, high = qm.estimate(learn(name, world))
            left.plot(x, mean, label=name)
            left.fill_between(x, low, high, alpha=0.2)
        left.axhline(qm.exact.best_reward_per_step(world), c="k", ls="--", label="Best possible")
        left.set(ylim=(0, 0.75), xlabel="Steps taken", ylabel="Reward per step")
        left.set_title(f"Noise {{noise:.2f}}")
        left.legend(loc="upper left")
        grid = np.full((6, 9), np.nan)
        grid[tuple(world.cells.T)] = qm.exact.optimal_values(world)
        figure.colorbar(right.imshow(grid, vmin=0, vmax=10), location="bottom", label="V")
        right.set(title="Best", xticks=[], yticks=[])
        plt.show()
    return draw
"""
WAYS = [
    "show.live(with_panels, noise=show.noise_slider())",
    "interact(with_pyplot(compiled), noise=show.noise_slider());",
    "interact(with_pyplot(across_runs), noise=show.noise_slider());",
]
# Press an arrow key on the slider, and wait until another picture has been decoded.
TIME_A_MOVE = """async (cell, key) => {
    const before = cell.querySelector('img').src, start = performance.now();
    const press = new KeyboardEvent('keydown', {key, bubbles: true});
    cell.querySelector('.noUi-handle').dispatchEvent(press);
    const image = await new Promise(found => new MutationObserver((_, watcher) => {
        const image = cell.querySelector('img');
        if (image && image.src && image.src !== before) { watcher.disconnect(); found(image) }
    }).observe(cell, {subtree: true, childList: true, attributes: true}));
    await image.decode();
    return performance.now() - start;
}"""


@contextmanager
def browser_beside() -> Iterator[Any]:
    """Chromium on the other cores, as a student's own computer is beside Binder's one core."""
    pinned = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES - pinned or pinned)
    with chromium() as browser:
        os.sched_setaffinity(0, pinned)
        yield browser


def slider_to_picture() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        serve(Path(scratch), PYTHONPATH=str(ROOT)) as server,
        browser_beside() as browser,
    ):
        for steps, runs in SIZES:
            cells = list(
                map(nbformat.v4.new_code_cell, [SET_UP.format(steps, runs), *WAYS])
            )
            notebook = nbformat.v4.new_notebook(cells=cells, metadata=METADATA)
            nbformat.write(notebook, Path(scratch, f"{steps}.ipynb"))
            tab = Tab(browser, server, f"{steps}.ipynb")
            tab.run_all()
            times: list[list[float]] = [[] for _ in WAYS]
            for key in ["ArrowRight"] * 5 + ["ArrowLeft"] * 6:
                for way, record in enumerate(times, start=1):
                    cell = tab.page.locator(".jp-CodeCell").nth(way)
                    cell.locator("img").scroll_into_view_if_needed()
                    tab.page.wait_for_timeout(300)
                    record.append(cell.evaluate(TIME_A_MOVE, key))
            tab.close()
            ours, pyplot, today = map(statistics.median, times)
            what = f"slider to picture, 2 × {runs} runs of {steps:,} steps"
            for rival, taken, goal in [
                (" and pyplot", pyplot, 2.5),
                (", pyplot and NumPy", today, 10),
            ]:
                measured = f"{ours:.0f} ms: {taken / ours:.1f} × `interact`{rival}"
                yield Row(what, measured, f"{goal} ×", taken / ours >= goal)
