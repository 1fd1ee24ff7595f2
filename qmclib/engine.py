"""What every simulation runs on: compiled functions, seeded random draws and a progress bar."""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from qmclib.inputs import count

Function = TypeVar("Function", bound=Callable[..., Any])
Draws = NDArray[np.uint32]

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
_EDITION = hashlib.sha256(
    b"".join(path.read_bytes() for path in _SOURCES if path.parent.name != "display")
).hexdigest()[:12]
_QUIET = ContextVar("quiet", default=False)


def compiled(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk.

    numba notices edits to the function's own file only, and names its cache after the function.
    A digest of the whole library in that name makes an edit to any file count.

    Reference counting is off (`_nrt`), for it costs more than a learning step does. So a compiled
    function cannot make arrays: it writes into its caller's.
    """
    name = function.__qualname__
    function.__qualname__ = f"{name}-{_EDITION}"
    result = numba.njit(cache=True, error_model="numpy", forceinline=True, _nrt=False)(
        function
    )
    function.__qualname__ = name
    return cast(Function, result)


def call_with_functions(loop: Any, *arguments: Any) -> Any:
    """Call a compiled `loop`, among whose arguments are other compiled functions.

    Left alone, numba would compile the loop anew for each such function. Typed by signature,
    they are passed by address, and one cached loop serves them all, a student's too.
    """
    if not loop.signatures:
        loop.compile(tuple(map(_type_by_signature, arguments)))
        loop.disable_compile()
    return loop(*arguments)


def _type_by_signature(argument: Any) -> Any:
    if numba.extending.is_jitted(argument):
        return numba.types.FunctionType(argument.nopython_signatures[0])
    return numba.typeof(argument)


def generators(seed: int, runs: range) -> list[np.random.Generator]:
    """One generator for each of `runs`. That of run i depends on `seed` and i alone."""
    seed = count("seed", seed, 0)
    return [
        np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(i,))) for i in runs
    ]


def draw_pairs(sources: Sequence[np.random.Generator], pairs: int) -> Draws:
    """The next random draws of each run, as [run, pair, 2]. `fraction` reads one.

    NumPy draws in bulk several times faster than a compiled loop can ask it one by one, and a
    loop that is handed its draws can be checked by hand.
    """
    bits = np.empty((len(sources), pairs), np.uint64)
    for row, source in zip(bits, sources, strict=True):
        row[:] = source.bit_generator.random_raw(pairs)
    return bits.view(np.uint32).reshape(len(sources), pairs, 2)


@compiled
def fraction(draw: np.uint32) -> float:
    """A draw as a uniform number strictly between 0 and 1."""
    return (float(draw) + 0.5) / 2.0**32


def progress_bar(total: int, unit: str) -> Any:
    """A bar that appears after a second, except inside `quietly` or with TQDM_DISABLE set."""
    style: dict[str, Any] = {"disable": True} if _QUIET.get() else {}
    if "ipykernel" in sys.modules:  # a notebook paints stderr red, like an error
        style["file"] = sys.stdout
    return tqdm(total=total, unit=unit, unit_scale=True, delay=1, leave=False, **style)


@contextmanager
def quietly() -> Iterator[None]:
    """Show no progress bars in this block."""
    token = _QUIET.set(True)
    try:
        yield
    finally:
        _QUIET.reset(token)
