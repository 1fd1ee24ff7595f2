"""Controls for live figures. Each is a plain ipywidget, and any other one works too."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np

from qmclib.inputs import number, positive


def slider(label: str, low: float, high: float, *, value: float, step: float = 1) -> Any:
    """A slider from `low` to `high`: of ints if all four numbers are ints."""
    number(f"the value of {label}", value, low, high)
    settings = {
        "description": label,
        "min": low,
        "max": high,
        "value": value,
        "step": step,
    }
    if all(isinstance(part, int) for part in (low, high, value, step)):
        return widgets.IntSlider(**settings, readout_format=",d")
    decimals = len(f"{step:.10f}".rstrip("0").partition(".")[2])
    return widgets.FloatSlider(**settings, readout_format=f".{decimals}f")


def log_slider(
    label: str, low: float, high: float, *, value: float, per_decade: int = 1
) -> Any:
    """A slider that multiplies by 10 in every `per_decade` notches."""
    number(f"the value of {label}", value, positive("low", low), high)
    spread = np.geomspace(low, high, round(per_decade * np.log10(high / low)) + 1)
    return notches(
        label, sorted({value, *(float(f"{x:.2g}") for x in spread)}), value=value
    )


def notches(label: str, options: Iterable[float], *, value: float) -> Any:
    """A slider that stops only at the given numbers."""
    named = [(f"{option:,g}", option) for option in options]
    return widgets.SelectionSlider(description=label, options=named, value=value)


def choice(
    label: str, options: Iterable[str] | Mapping[str, Any], *, value: str = ""
) -> Any:
    """A menu. Given a dict, it shows the keys and passes the values. `value` is a key."""
    named = (
        list(options.items())
        if isinstance(options, Mapping)
        else [(x, x) for x in options]
    )
    index = [name for name, _ in named].index(value) if value else 0
    return widgets.Dropdown(description=label, options=named, index=index)


def toggle(label: str, *, value: bool = False) -> Any:
    """A box to tick."""
    return widgets.Checkbox(value, description=label, indent=False)


def text_box(label: str, value: str) -> Any:
    """Several lines of text, such as a maze."""
    box = widgets.Textarea(value, description=label, rows=value.count("\n") + 2)
    box.add_class("qmclib-text")
    return box


def player(label: str, last: int, *, value: int = 0, seconds: float = 0.4) -> Any:
    """A slider from 0 to `last`, with a play button that advances it every `seconds`."""
    steps = slider(label, 0, int(last), value=int(value))
    steps.play = widgets.Play(
        int(value), min=0, max=int(last), interval=int(1000 * seconds)
    )
    widgets.jslink((steps.play, "value"), (steps, "value"))
    return steps


def noise_slider(value: float = 0.2, *, high: float = 0.6) -> Any:
    """The course's slider for transition noise."""
    return slider("Transition noise", 0, high, value=value, step=0.05)


def agents_slider(value: int = 10, *, high: int = 50) -> Any:
    """The course's slider for the number of agents."""
    return slider("Number of agents", 2, high, value=value)
