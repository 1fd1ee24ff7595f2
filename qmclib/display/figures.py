"""Figures in a notebook: live ones that follow their controls, and still ones."""

import html
import inspect
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from traitlets import Unicode

from qmclib.display.canvas import DPI, SHOWN, WIDTH, Canvas, Panel, bundle, pixels, png
from qmclib.engine import quietly

_STYLE = """<style>
.qmclib-text textarea { font-family: monospace; font-size: 16px; line-height: 1.1;
  letter-spacing: 0.45em; white-space: pre; font-variant-ligatures: none; }
.qmclib-live .widget-label, .qmclib-live .widget-readout { font-size: 15px; }
.qmclib-live [role=alert] { white-space: pre-wrap; line-height: 1.4; padding: 6px;
  background: var(--jp-rendermime-error-background); }
.jp-RenderedHTMLCommon details { margin-bottom: 1em; }
</style>"""


class _Picture(widgets.Image):  # type: ignore[misc]
    """An image whose tooltip names it to screen readers.

    The browser's side of ipywidgets fails on a tooltip unless the widget has a description.
    """

    description = Unicode().tag(sync=True)


class Live(widgets.VBox):  # type: ignore[misc]
    """Controls above a picture. `shown` is what the function last gave: panels, or a Figure."""

    def __init__(
        self, function: Callable[..., Any], alt: str, controls: dict[str, Any]
    ) -> None:
        for name, control in controls.items():
            if not isinstance(control, widgets.ValueWidget):
                raise TypeError(
                    f"{name} must be a control, such as slider('Label', 0, 10, value=5), "
                    f"not {control!r}"
                )
            control.description = control.description or name
        self.function, self.alt, self.controls = function, alt, controls
        self.error = ""
        self.shown: Any = None
        self._canvas = Canvas()
        layout = {
            "width": "100%",
            "max_width": f"{SHOWN}px",
            "margin": "0",
            "display": "none",
        }
        self.image = _Picture(format="png", tooltip=alt, layout=layout)
        self.message = widgets.HTML()
        style = widgets.HTML(_STYLE, layout={"display": "none"})
        super().__init__(
            [style, _arrange(list(controls.values())), self.image, self.message]
        )
        self.add_class("qmclib-live")
        self.refresh()
        for control in controls.values():
            control.observe(self.refresh, "value")

    def refresh(self, _: object = None) -> None:
        """Draw for the present values. On an error, say so and keep the last good picture."""
        values = {name: control.value for name, control in self.controls.items()}
        try:
            with quietly():
                shown = _call(self.function, values)
            picture = _render(shown, self._canvas)
        except Exception as error:
            self.error = _explain(error, self.function)
            self.message.value = f'<div role="alert">{html.escape(self.error)}</div>'
        else:
            self.shown, self.image.value = shown, picture
            self.image.layout.display = None
            self.error = self.message.value = ""

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """The widget, and for a reader without a kernel, the picture and the values it shows."""
        widget = super()._repr_mimebundle_(**options)
        if self.shown is None:
            return widget | {"text/plain": self.error}
        values = "; ".join(filter(None, map(_setting, self.controls.values())))
        caption = f"Still picture. {values}{'. ' * bool(values)}Run the cell to use the controls."
        data, metadata = bundle(self.image.value, self.alt, caption)
        return widget | data, metadata


def live(function: Callable[..., Any], /, *, alt: str = "", **controls: Any) -> Live:
    """A figure that calls `function` with the value of each control, whenever one moves.

    The function returns a panel or a list of them. Or it takes an argument `ax` or `figure`, and
    draws there with plain matplotlib. `alt` describes the figure for those who cannot see it.
    """
    return Live(function, alt or inspect.getdoc(function) or "live figure", controls)


class Still:
    """A figure without controls."""

    def __init__(self, panels: Sequence[Panel], alt: str) -> None:
        self.shown, self.alt, self.png = panels, alt, _render(panels, Canvas())

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return bundle(self.png, self.alt)


def still(*panels: Panel, alt: str = "") -> Still:
    """Panels side by side, drawn once."""
    return Still(panels, alt)


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    unfilled = inspect.signature(function).parameters.keys() - values.keys()
    wanted = unfilled & {"ax", "fig", "figure"}
    if not wanted:
        shown = function(**values)
        return [shown] if isinstance(shown, Panel) else shown
    figure = Figure((WIDTH, 3), DPI, layout="constrained")
    function(
        **values, **{k: figure.add_subplot() if k == "ax" else figure for k in wanted}
    )
    return figure


def _render(shown: Any, canvas: Canvas) -> bytes:
    if isinstance(shown, Figure):
        agg: Any = FigureCanvasAgg(shown)
        agg.draw()
        return png(pixels(agg))
    if not (
        isinstance(shown, Sequence) and shown and all(isinstance(p, Panel) for p in shown)
    ):
        raise TypeError(
            "a figure needs panels, such as plot(...) or [maze_view(...), bars(...)]: return "
            "them, or take an argument named ax and draw on it"
        )
    return png(canvas.render(shown))


def _explain(error: Exception, function: Callable[..., Any]) -> str:
    """The error, and the line of the figure's own function at which it arose."""
    file = getattr(getattr(function, "__code__", None), "co_filename", "")
    own = [
        at.line for at in traceback.extract_tb(error.__traceback__) if at.filename == file
    ]
    return f"{type(error).__name__}: {error}" + (
        f"\nat: {own[-1]}" if own and own[-1] else ""
    )


def _setting(control: Any) -> str:
    if isinstance(control, widgets.Textarea):
        return ""
    value = getattr(control, "label", control.value)
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return (
        f"{control.description}: {f'{value:.3g}' if isinstance(value, float) else value}"
    )


def _arrange(controls: list[Any]) -> Any:
    """Two controls to a row where there is room, with labels that are never cut off."""
    items = []
    for control in controls:
        control.style.description_width = "initial"
        least = f"min(98%, {max(410, 9 * len(control.description) + 250):.0f}px)"
        control.layout = {"width": least, "flex": "1 1 auto", "max_width": "640px"}
        items += [control, control.play] if hasattr(control, "play") else [control]
    return widgets.Box(items, layout={"flex_flow": "row wrap", "max_width": f"{SHOWN}px"})
