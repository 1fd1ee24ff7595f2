"""Panels with two axes: curves, bars and the rest."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from qmclib import exact
from qmclib.display.canvas import BODY, LETTERS_PER_INCH, LINE, Panel, axes_at, wrap
from qmclib.display.looks import FAINT, Look, looks_for, method_of
from qmclib.display.marks import Mark, band, bar, ceiling
from qmclib.inputs import Floats
from qmclib.learning.training import Result
from qmclib.worlds import World

Range = tuple[float, float]


class Frame(NamedTuple):
    x_range: Range
    y_range: Range
    axes: tuple[Any, ...]
    legend: tuple[tuple[str, Look, str], ...]
    columns: int
    note: str
    grounds: tuple[bytes, ...]

    @property
    def legend_lines(self) -> int:
        return math.ceil(len(self.legend) / self.columns) + bool(self.note)


@dataclass(frozen=True, eq=False, kw_only=True)
class Plot(Panel):
    """Marks on two axes. Without a range, x fits the data and y grows when the data leave it."""

    marks: tuple[Mark, ...]
    x_label: str = ""
    y_label: str = ""
    x_range: Range | None = None
    y_range: Range | None = None
    log_x: bool = False
    log_y: bool = False
    x_ticks: Mapping[float, str] | None = None

    def looks(self) -> list[Look]:
        names = [mark.like or str(mark.label) for mark in self.marks]
        found = looks_for(name for name in names if isinstance(name, str))
        return [found[name] if isinstance(name, str) else name for name in names]

    def frame(self, width: float, before: Any) -> Frame:
        ticks = tuple((self.x_ticks or {}).items())
        axes = self.x_label, self.y_label, self.log_x, self.log_y, ticks
        x_range = self.x_range or _span([mark.x for mark in self.marks], self.log_x)
        y_range = self.y_range or _span([mark.y for mark in self.marks], self.log_y)
        if not self.y_range:
            same = isinstance(before, Frame) and before.axes == axes
            y_range = _roomy(y_range, before.y_range if same else None, self.log_y)
        pairs = zip(self.marks, self.looks(), strict=True)
        legend = tuple(
            {(str(m.label), look, m.symbol): 0 for m, look in pairs if m.label != ""}
        )
        columns = _columns([label for label, _, _ in legend], width)
        runs = sorted({f"{mark.runs:,}" for mark in self.marks if mark.runs})
        kind = "intervals" if self.x_ticks else "bands"
        note = f"means of {' or '.join(runs)} runs, with 95% {kind}" if runs else ""
        grounds = tuple(
            np.r_[m.x, m.y, m.z].tobytes() for m in self.marks if m.symbol == "ground"
        )
        return Frame(x_range, y_range, axes, legend, columns, note, grounds)

    def set_up(
        self, figure: Figure, left: float, bottom: float, width: float, frame: Any
    ) -> Axes:
        margin = 0.78 if self.log_y or frame.y_range[1] >= 1000 else 0.66
        ticks = self.x_ticks or {}
        names = [wrap(name, (width - 0.8) / len(ticks) * 1.15) for name in ticks.values()]
        text_lines = max((name.count("\n") for name in names), default=0) + bool(
            self.x_label
        )
        under = 0.44 + 0.14 * min(max(text_lines - 1, 0), 6)
        place = left + margin, bottom + under, width - margin - 0.26, BODY - under - 0.06
        ax = axes_at(figure, *place)
        ax.set_xscale("log" if self.log_x else "linear")
        ax.set_yscale("log" if self.log_y else "linear")
        ax.set(
            xlim=frame.x_range, ylim=_padded(frame.y_range, self.log_y), axisbelow=True
        )
        ax.set_xlabel(self.x_label, size=9, labelpad=2, parse_math=False)
        ax.set_ylabel(wrap(self.y_label, BODY), size=9, labelpad=2, parse_math=False)
        _number(ax.xaxis, self.log_x, max(2, min(int(width * 1.3), 8)), frame.x_range)
        _number(ax.yaxis, self.log_y, 5, frame.y_range)
        if ticks:
            ax.set_xticks(list(ticks), names, size=8, parse_math=False)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(axis="y", color=FAINT, lw=0.6)
        for mark, look in zip(self.marks, self.looks(), strict=True):
            if mark.symbol == "ground":
                mark.draw(ax, look)
        _legend(figure, (left + width / 2, bottom + 0.03), frame)
        return ax

    def draw(self, ax: Axes, frame: Any) -> None:
        for mark, look in zip(self.marks, self.looks(), strict=True):
            if mark.symbol != "ground":
                mark.draw(ax, look)


def plot(*marks: Mark, **settings: Any) -> Plot:
    """A panel of marks, with the settings of `Plot`: title, x_label, y_range, log_x and so on."""
    for mark in marks:
        if not isinstance(mark, Mark):
            raise TypeError(
                f"plot takes marks, such as line(x, y) or band(x, runs), not {type(mark).__name__}"
            )
    return Plot(marks=marks, **settings)


def learning_curves(
    world: World, results: Mapping[str, Result], *marks: Mark, **settings: Any
) -> Plot:
    """Reward per step for each labelled result, under the exact ceiling of `world`."""
    aliased = len(set(world.observations[world.reachable])) < world.reachable.sum()
    best = exact.best_reward_per_step(world)
    limit = ceiling(best, "Best, seeing the state" if aliased else "Best possible")
    bands = [
        band(result.steps, result.reward_per_step, name)
        for name, result in results.items()
    ]
    last = max((int(result.steps[-1]) for result in results.values()), default=0)
    usual = {
        "x_label": "Steps taken",
        "y_label": "Reward per step",
        "x_range": (0, last) if last else None,
    }
    return plot(*bands, limit, *marks, **usual | settings)


def bars(
    heights: Mapping[str, Any],
    *marks: Mark,
    groups: Sequence[str] | None = None,
    digits: int = 2,
    **settings: Any,
) -> Plot:
    """A bar for each label: a number, or several runs. With `groups`, a list with one per group."""
    drawn: list[Mark] = []
    for i, (label, height) in enumerate(heights.items()):
        if groups is None:
            like = label if method_of(str(label)) else "any bar"
            drawn.append(bar(i, height, like=like, width=0.7, digits=digits))
            continue
        if len(height) != len(groups):
            raise ValueError(
                f"{label} has {len(height)} heights for {len(groups)} groups"
            )
        width, offset = 0.84 / len(heights), i - (len(heights) - 1) / 2
        for g, one in enumerate(height):
            drawn.append(
                bar(g + offset * width, one, label, width=width * 0.92, digits=digits)
            )
    names = list(heights if groups is None else groups)
    usual = {"x_ticks": dict(enumerate(names)), "x_range": (-0.6, len(names) - 0.4)}
    return plot(*drawn, *marks, **usual | settings)


def _span(arrays: list[Floats], log: bool) -> Range:
    values = np.concatenate([[], *(array.ravel() for array in arrays)])
    values = values[np.isfinite(values) & ((values > 0) | (not log))]
    low, high = (float(values.min()), float(values.max())) if values.size else (1.0, 1.0)
    if low == high:
        return (low / 10, high * 10) if log else (low - 0.5, high + 0.5)
    return low, high


def _roomy(span: Range, last: Range | None, log: bool) -> Range:
    """Round limits that hold `span` and the last limits, and 0 if the axis is linear."""
    low, high = min(*span, *last or span), max(*span, *last or span)
    if (low, high) == last:
        return last
    if log:
        return 10.0 ** math.floor(math.log10(low)), 10.0 ** math.ceil(math.log10(high))
    ticks = ticker.MaxNLocator(8).tick_values(min(low, 0), max(high, 0))
    return float(ticks[0]), float(ticks[-1])


def _padded(limits: Range, log: bool) -> Range:
    """A little more, so that a curve along a limit is not half hidden."""
    low, high = limits
    return (
        (low / 1.1, high * 1.1)
        if log
        else (low - (high - low) / 80, high + (high - low) / 40)
    )


def _number(axis: Any, log: bool, most: int, limits: Range) -> None:
    """Ticks that a person would write: 20,000 and 0.001."""
    if log:
        few = limits[1] / limits[0] <= 200
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if few else (1,), numticks=most + 2)
        )
        axis.set_minor_locator(ticker.NullLocator())
    else:
        whole = limits[1] - limits[0] >= 3
        axis.set_major_locator(
            ticker.MaxNLocator(most, steps=[1, 2, 2.5, 5, 10], integer=whole)
        )

    def written(value: float, _: object) -> str:
        if log and not 1e-3 <= value <= 1e5:
            return (
                f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
            )
        return f"{value:,.10g}".replace("-", "−")

    axis.set_major_formatter(written)


def _columns(labels: list[str], width: float) -> int:
    """How many columns of a legend fit. matplotlib fills them one after another."""
    inches = [len(label) / LETTERS_PER_INCH * 0.88 + 0.52 for label in labels]
    for columns in range(len(labels), 1, -1):
        if sum(max(column) for column in np.array_split(inches, columns)) <= width - 0.05:
            return columns
    return 1


def _legend(figure: Figure, top_centre: Range, frame: Frame) -> None:
    handles: list[Any] = []
    for _, (color, dashes), symbol in frame.legend:
        style: Any = (
            {"ls": "", "marker": "o"} if symbol == "point" else {"ls": dashes, "lw": 1.8}
        )
        handles.append(
            Patch(color=color) if symbol == "area" else Line2D([], [], c=color, **style)
        )
    inches = figure.dpi_scale_trans
    if handles:
        legend = figure.legend(
            handles,
            [" "] * len(handles),
            loc="upper center",
            bbox_to_anchor=top_centre,
            bbox_transform=inches,
            ncols=frame.columns,
            frameon=False,
            fontsize=8.5,
            borderaxespad=0,
            borderpad=0.2,
            labelspacing=0.35,
            columnspacing=1,
            handletextpad=0.5,
            handlelength=2.4,
        )
        for text, (label, _, _) in zip(legend.get_texts(), frame.legend, strict=True):
            text.set(text=label, parse_math=False)
    under = top_centre[1] - LINE * frame.legend_lines + 0.02
    figure.text(
        top_centre[0],
        under,
        frame.note,
        transform=inches,
        ha="center",
        size=7.5,
        c="#555",
    )
