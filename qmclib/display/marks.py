"""What can stand in a `plot`. A labelled mark is in the legend; `like` borrows another's look."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from numpy.typing import ArrayLike

from qmclib.display.looks import INK, SHADES, Look
from qmclib.inputs import Floats, floats
from qmclib.learning.statistics import estimate

_NONE = np.empty(0)


@dataclass(frozen=True, eq=False)
class Mark:
    """Data, and how to draw it. The axes make room for all of `x` and `y`."""

    x: Floats
    y: Floats
    draw: Callable[[Axes, Look], Any]
    label: str = ""
    like: str | Look = ""
    symbol: str = "line"  # in the legend: "line", "point" or "area"
    runs: int = 0  # behind its 95% interval, if it shows one
    z: Floats | None = None


def line(x: ArrayLike, y: ArrayLike, label: str = "", *, like: str = "") -> Mark:
    """One curve."""
    xs, ys = _paired(x, y, "y[point]", 1)
    return Mark(xs, ys, lambda ax, look: _stroke(ax, xs, ys, look), label, like)


def lines(x: ArrayLike, y: ArrayLike, label: str = "", *, like: str = "") -> Mark:
    """A thin curve for each row of y[curve, point], such as single runs or single agents."""
    xs, ys = _paired(x, y, "y[curve, point]", 2)

    def draw(ax: Axes, look: Look) -> None:
        paths = list(np.stack(np.broadcast_arrays(xs, ys), axis=-1))
        alpha = float(np.clip(2 / np.sqrt(len(ys)), 0.2, 0.85))
        ax.add_collection(
            LineCollection(paths, colors=look.color, lw=1, alpha=alpha), False
        )

    return Mark(xs, ys, draw, label, like)


def band(x: ArrayLike, runs: ArrayLike, label: str = "", *, like: str = "") -> Mark:
    """The mean of runs[run, point], within its 95% confidence band."""
    xs, ys = _paired(x, runs, "runs[run, point]", 2)
    if len(ys) == 1:
        return line(xs, ys[0], label, like=like)
    mean, low, high = estimate(ys)

    def draw(ax: Axes, look: Look) -> None:
        outline = np.column_stack([np.append(xs, xs[::-1]), np.append(low, high[::-1])])
        ax.add_collection(
            PolyCollection([outline], facecolors=look.color, alpha=0.22), False
        )
        _stroke(ax, xs, mean, look)

    return Mark(xs, np.array([low, high]), draw, label, like, runs=len(ys))


def points(x: ArrayLike, y: ArrayLike, label: str = "", *, like: str = "") -> Mark:
    """One dot, or several."""
    xs, ys = _paired(np.atleast_1d(x), np.atleast_1d(y), "y[point]", 1)
    style = {"ms": 7 if len(xs) < 20 else 3.5, "mec": "white", "mew": 0.5, "zorder": 4}

    def draw(ax: Axes, look: Look) -> None:
        ax.plot(xs, ys, "o", color=look.color, **style)  # type: ignore[arg-type]

    return Mark(xs, ys, draw, label, like, "point")


def ceiling(
    y: ArrayLike, label: str = "Best possible", *, x: ArrayLike | None = None
) -> Mark:
    """An exact bound as a dashed black line: level, or a curve over `x`."""
    look = Look(INK, (0, (4, 2.5)))
    if x is None:
        return level(y, label, like=look)
    xs, ys = _paired(x, y, "y[point]", 1)
    return Mark(xs, ys, lambda ax, look: _stroke(ax, xs, ys, look, 1.3), label, look)


def level(y: ArrayLike, label: str = "", *, like: str | Look = "") -> Mark:
    """A thin level line, such as the score of a random walk."""
    ys = np.full(2, floats("y", y).item())

    def draw(ax: Axes, look: Look) -> None:
        _stroke(ax, np.array(ax.get_xlim()), ys, look, 1.3)

    return Mark(_NONE, ys, draw, label, like)


def upright(x: float, label: str = "") -> Mark:
    """A thin upright line, such as the present position of a slider."""
    xs = np.full(2, float(x))

    def draw(ax: Axes, look: Look) -> None:
        _stroke(ax, xs, np.array(ax.get_ylim()), look, 1.1)

    return Mark(xs, _NONE, draw, label, Look(INK, (0, (1, 1.5))))


def shade(starts: ArrayLike, stops: ArrayLike, label: str = "") -> Mark:
    """Grey stretches of the x axis."""
    xs = np.array(
        _paired(np.atleast_1d(starts), np.atleast_1d(stops), "stops[stretch]", 1)
    )

    def draw(ax: Axes, look: Look) -> None:
        _boxes(
            ax, xs[0], xs[1], *ax.get_ylim(), facecolors=look.color, alpha=0.5, zorder=0
        )

    return Mark(xs, _NONE, draw, label, Look("#c8c8c8", "-"), "area")


def histogram(
    samples: ArrayLike, bins: ArrayLike, label: str = "", *, like: str = ""
) -> Mark:
    """The share of `samples` between each two of the edges `bins`."""
    values, edges = floats("samples", samples).ravel(), floats("bins", bins)
    if edges.ndim != 1:
        raise ValueError("bins must list the edges, such as np.linspace(0, 1, 21)")
    shares = np.histogram(values, edges)[0] / len(values)

    def draw(ax: Axes, look: Look) -> None:
        _boxes(ax, edges[:-1], edges[1:], 0, shares, facecolors=look.color, alpha=0.3)
        _stroke(ax, edges.repeat(2), np.pad(shares.repeat(2), 1), look, 1.4)

    return Mark(edges, np.append(shares, 0), draw, label, like)


def bar(
    x: float,
    height: ArrayLike,
    label: str = "",
    *,
    like: str = "",
    width: float,
    digits: int,
) -> Mark:
    """A bar with its number on top. Given several runs, their mean with its 95% interval."""
    runs = floats("a bar's height", height).ravel()
    mean, low, high = estimate(runs) if len(runs) > 1 else runs.repeat(3)

    def draw(ax: Axes, look: Look) -> None:
        bottom, top = ax.get_ylim()
        base = bottom if ax.get_yscale() == "log" else 0
        _boxes(
            ax, x - width / 2, x + width / 2, base, min(mean, top), facecolors=look.color
        )
        if len(runs) > 1:
            ax.plot([x, x], [low, high], color=INK, lw=1.2)
        text = "∞" if mean == np.inf else f"{mean:,.{digits}f}"
        place: dict[str, Any] = (
            {"va": "top", "c": "white"} if high > top else {"va": "bottom"}
        )
        ax.text(x, np.clip(high, base, top), text, ha="center", size=8, **place)

    shown = len(runs) * (len(runs) > 1)
    return Mark(
        np.array([x]), np.array([0, low, high * 1.1]), draw, label, like, "area", shown
    )


def contours(x: ArrayLike, y: ArrayLike, z: ArrayLike, levels: ArrayLike) -> Mark:
    """A surface z[y, x], darker where it is higher, with a numbered contour at each of `levels`."""
    xs, ys, zs, heights = (
        floats("x", x),
        floats("y", y),
        floats("z", z),
        floats("levels", levels),
    )

    def draw(ax: Axes, look: Look) -> None:
        shades = SHADES(np.linspace(0, 0.85, len(heights) + 1))
        ax.contourf(xs, ys, zs, heights, colors=shades, extend="both", zorder=1)
        drawn = ax.contour(
            xs, ys, zs, heights, colors="#555555", linewidths=0.4, zorder=1
        )
        ax.clabel(drawn, fontsize=7, fmt="%g", colors=INK)

    return Mark(
        xs, ys, draw, like=Look(INK, "-"), symbol="ground", z=np.append(zs, heights)
    )


def arrows(x: ArrayLike, y: ArrayLike, dx: ArrayLike, dy: ArrayLike) -> Mark:
    """An arrow from each (x, y) to (x + dx, y + dy)."""
    xs, ys, us, vs = (floats("an arrow", part).ravel() for part in (x, y, dx, dy))

    def draw(ax: Axes, look: Look) -> None:
        ax.quiver(
            xs,
            ys,
            us,
            vs,
            angles="xy",
            scale_units="xy",
            scale=1,
            color=look.color,
            width=0.005,
        )

    return Mark(xs, ys, draw, like=Look("#555555", "-"), z=np.array([us, vs]))


def _paired(x: ArrayLike, y: ArrayLike, form: str, ndim: int) -> tuple[Floats, Floats]:
    xs, ys = floats("x", x), floats("y", y)
    if xs.ndim != 1 or ys.ndim != ndim or ys.shape[-1] != len(xs):
        raise ValueError(
            f"x[point] and {form} do not fit: their shapes are {xs.shape}, {ys.shape}"
        )
    return xs, ys


def _stroke(ax: Axes, x: Floats, y: Floats, look: Look, width: float = 2) -> None:
    dot = "o" if len(x) == 1 else ""
    ax.plot(x, y, color=look.color, ls=look.dashes, lw=width, marker=dot, ms=4)


def _boxes(ax: Axes, left: Any, right: Any, bottom: Any, top: Any, **style: Any) -> None:
    corners = np.broadcast_arrays(left, bottom, right, bottom, right, top, left, top)
    boxes = np.stack(corners, axis=-1).reshape(-1, 4, 2)
    ax.add_collection(PolyCollection(list(boxes), **style), False)
