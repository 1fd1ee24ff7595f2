"""Feedback on a student's answer to an exercise."""

import copy
import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Case:
    """One trial of an answer. Make it with `case`."""

    inputs: tuple[Any, ...]
    gives: Any
    within: float | None
    slips: Sequence[tuple[Any, str]]
    wanted: str


def case(
    *inputs: Any,
    gives: Any,
    within: float | None = None,
    slips: Sequence[tuple[Any, str]] = (),
    wanted: str = "",
) -> Case:
    """With these inputs, the answer `gives` this: to six figures, or `within` a distance.

    `gives` may instead be a test of the result, which `wanted` puts into words. `slips` pairs the
    usual wrong results, or tests for them, with what to say about each.
    """
    return Case(inputs, gives, within, slips, wanted)


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Literal["unsolved", "wrong", "right"]
    message: str

    def __repr__(self) -> str:
        return self.message

    def _repr_html_(self) -> str:
        colour = {"unsolved": "#999999", "wrong": "#d55e00", "right": "#009e73"}[
            self.status
        ]
        style = (
            f"border-left: 4px solid {colour}; padding: 4px 10px; white-space: pre-wrap"
        )
        return f'<div style="{style}">{html.escape(self.message)}</div>'


def check(answer: Any, *cases: Case, hint: str = "") -> Verdict:
    """Try a function on each case, or compare a value with it. It never raises for a bad answer.

    >>> check(lambda x: x + 1, case(3, gives=6), hint="Double it.")
    Not yet. For (3), your function gives 4, but it should give 6.
    Hint: Double it.
    """
    if not cases:
        raise ValueError("check needs at least one case")
    for number, one in enumerate(cases):
        result, opening = answer, "Your answer is"
        if callable(answer):
            opening = f"For ({', '.join(map(_show, one.inputs))}), your function"
            try:
                result = answer(*copy.deepcopy(one.inputs))
            except Exception as error:
                return _wrong(f"{opening} raises {type(error).__name__}: {error}", hint)
            opening += " gives"
        if number == 0 and _blank(result):
            todo = "Return an answer" if callable(answer) else "Fill in the dots"
            return Verdict(
                "unsolved", f"Not solved yet. {todo}, then run this cell again."
            )
        if fault := _fault(result, one, "give" if callable(answer) else "be"):
            slips = (say for slip, say in one.slips if _matches(result, slip, one.within))
            return _wrong(f"{opening} {_show(result)}{fault}", next(slips, hint))
    return Verdict("right", "Correct.")


def _fault(result: Any, one: Case, verb: str) -> str:
    """The end of a sentence that says what is wrong with `result`, or nothing."""
    wanted = one.wanted
    if callable(one.gives):
        try:
            if one.gives(result):
                return ""
        except Exception as error:  # such as a mistake in the student's maze
            return f", and trying that raises {type(error).__name__}: {error}"
    elif _matches(result, one.gives, one.within):
        return ""
    elif one.inputs:  # without inputs, the right result would be the whole solution
        wanted = wanted or _show(one.gives)
    return f", but it should {verb} {wanted}." if wanted else "."


def _blank(result: Any) -> bool:
    parts = list(result.values()) if isinstance(result, dict) else result
    if isinstance(parts, list | tuple):
        return any(part is not None and _blank(part) for part in parts)
    return result is None or result is ...


def _wrong(what: str, hint: str) -> Verdict:
    return Verdict("wrong", f"Not yet. {what}" + f"\nHint: {hint}" * bool(hint))


def _matches(
    result: Any, wanted: Any | Callable[[Any], bool], within: float | None
) -> bool:
    try:
        if callable(wanted):
            return bool(wanted(result))
        if isinstance(wanted, str):
            return bool(result.strip().casefold() == wanted.casefold())
        if isinstance(wanted, dict):
            same = (_matches(result[key], value, within) for key, value in wanted.items())
            return result.keys() == wanted.keys() and all(same)
        if isinstance(wanted, list | tuple):
            return all(
                _matches(a, b, within) for a, b in zip(result, wanted, strict=True)
            )
        if isinstance(wanted, set):
            return set(result) == wanted
        close = np.allclose(
            result, wanted, rtol=1e-6, atol=within or 1e-12 * np.equal(wanted, 0)
        )
        return np.shape(result) == np.shape(wanted) and bool(close)
    except Exception:  # an answer of the wrong kind is a wrong answer
        return False


def _show(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        inside = ", ".join(map(_show, value[:12])) + ", …" * (len(value) > 12)
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_show(k)}: {_show(v)}" for k, v in value.items()) + "}"
    return f"{value:.7g}" if isinstance(value, float) else repr(value)[:300]
