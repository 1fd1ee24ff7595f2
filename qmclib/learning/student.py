"""A student's credit or value function, from plain Python to machine code that agrees with it."""

import contextlib
import dis
import inspect
import math
import pickle
import types
from collections.abc import Callable, Hashable
from numbers import Real
from typing import Any

import numba

from qmclib.learning.formulas import Formula, episodic, geometric

# The arguments of each kind of function, and some at which Python and machine code must agree.
_FORMS = {"credit": "(x, w)", "value": "(weight, n_r, n_a)"}
_TRIALS: dict[str, list[tuple[float, ...]]] = {
    "credit": [(0.0, 1.0), (0.0, 3.0), (1.0, 3.0), (2.0, 3.0)],
    "value": [(1.0, 1.0, 1.0), (12.5, 2.0, 3.0), (40.0, 5.0, 17.0)],
}
# Integers overflow here. A function meant for short episodes may fail here, which is no fault.
_LATE_TRIALS = {"credit": (70.0, 90.0), "value": (1e6, 7e4, 9e4)}
_compiled: dict[Hashable, Any] = {}


def as_formula(kind: str, function: Any) -> Formula:
    """`function` compiled for three floats. A credit function ignores the third, the ratio."""
    if numba.extending.is_jitted(function) and function.__module__.startswith("qmclib."):
        function.compile("f8(f8, f8, f8)")
        return function  # type: ignore[no-any-return]
    function = getattr(function, "py_func", function)
    if not inspect.isfunction(function) or function in (geometric, episodic):
        raise TypeError(
            f"{kind} must be a def or a lambda of {_FORMS[kind]}, or a built-in such as "
            f"qm.geometric(), with its brackets, not {function!r}"
        )
    expected = {trial: _in_python(kind, function, trial) for trial in _TRIALS[kind]}
    with contextlib.suppress(ValueError):
        expected[_LATE_TRIALS[kind]] = _in_python(kind, function, _LATE_TRIALS[kind])
    try:
        key = kind, _fingerprint(function)
        if key not in _compiled:
            _compiled[key] = _compile(kind, function)
    except Exception as error:
        # numba's report runs to pages. Its first line of substance names the cause.
        lines = [line for line in str(error).splitlines() if line.strip()]
        cause = next((line for line in lines if "pipeline" not in line), repr(error))
        raise ValueError(
            f"your {kind} function does not compile ({cause.strip()[:200]}): keep to numbers, "
            "arithmetic, if, and the math module"
        ) from None
    for trial, wanted in expected.items():
        got = _compiled[key](*(*trial, 0.0)[:3])
        if not math.isclose(got, wanted, rel_tol=1e-9):
            del _compiled[key]
            raise ValueError(
                f"your {kind} function gives {wanted} for {_FORMS[kind]} = {trial} in Python but "
                f"{got} compiled: write whole numbers as floats (4.0, not 4), "
                "and draw no random ones"
            )
    return _compiled[key]  # type: ignore[no-any-return]


def reads_argument(function: Any, position: int) -> bool:
    """Whether the function's result may depend on its argument in this position."""
    code = getattr(function, "py_func", function).__code__
    if position >= code.co_argcount:
        return True
    operands = [instruction.argval for instruction in dis.get_instructions(code)]
    name = code.co_varnames[position]
    return any(name in x if isinstance(x, tuple) else name == x for x in operands)


def _in_python(
    kind: str, function: Callable[..., Any], trial: tuple[float, ...]
) -> float:
    where = f"for {_FORMS[kind]} = {trial}"
    try:
        result = function(*trial)
    except Exception as error:
        raise ValueError(f"your {kind} function fails {where}: {error}") from None
    if not isinstance(result, Real) or not 0 <= float(result) < math.inf:
        raise ValueError(
            f"your {kind} function returns {result!r} {where}: it must return a finite number, "
            "never negative or NaN"
        )
    return float(result)


def _compile(kind: str, function: Any) -> Any:
    inner = _jitted(function)
    failure = (
        f"your {kind} function failed during learning: look for an index past the end of a table, "
        "or a division by zero"
    )
    call = inner
    if kind == "credit":
        call = numba.njit(forceinline=True)(lambda x, w, ratio: inner(x, w))

    def guarded(a: float, b: float, c: float) -> Any:
        try:
            return call(a, b, c)
        except Exception:
            pass
        raise ValueError(failure)

    return numba.njit("f8(f8, f8, f8)")(guarded)


def _jitted(thing: Any) -> Any:
    """A function marked for compiling, with the helpers that it calls. Anything else as it is."""
    if not inspect.isfunction(thing):
        return thing
    used = {name: _jitted(value) for name, value in _names_used(thing).items()}
    cells = tuple(types.CellType(used[name]) for name in thing.__code__.co_freevars)
    scope = thing.__globals__ | used
    twin = types.FunctionType(thing.__code__, scope, None, thing.__defaults__, cells)
    return numba.njit(boundscheck=True, forceinline=True)(twin)


def _fingerprint(thing: Any) -> Hashable:
    """All that compiling freezes: the code, and the present value of each name that it uses."""
    if inspect.isfunction(thing):
        used = _names_used(thing)
        for name, module in list(used.items()):
            if inspect.ismodule(module):
                found = map(vars(module).get, thing.__code__.co_names)
                used[name] = [module.__name__, *(v for v in found if not callable(v))]
        values = tuple(map(_fingerprint, used.values()))
        return thing.__code__, pickle.dumps(thing.__defaults__), values
    if isinstance(thing, list):
        return tuple(map(_fingerprint, thing))
    return thing if callable(thing) or inspect.ismodule(thing) else pickle.dumps(thing)


def _names_used(function: Any) -> dict[str, Any]:
    """The globals and enclosing variables that a function reads, in its comprehensions too."""
    codes = [function.__code__]
    used: dict[str, Any] = {}
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
        loads = [
            i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"
        ]
        used |= {
            name: function.__globals__[name]
            for name in loads
            if name in function.__globals__
        }
    return used | dict(inspect.getclosurevars(function).nonlocals)
