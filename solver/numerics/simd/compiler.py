"""How kernels are compiled, so that all share one set of options."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import FunctionCache

from .old_code import replace_old_code
from .sources import kernel_folder

# Idle threads that spin long starve a busy machine; ones that sleep at once are slow to wake.
THREAD_SETTINGS = {"OMP_WAIT_POLICY": "passive", "GOMP_SPINCOUNT": "8000"}
for _name, _value in THREAD_SETTINGS.items():
    os.environ.setdefault(_name, _value)

Function = TypeVar("Function", bound=Callable[..., Any])

# Multiply-adds may be fused. Full fastmath would also drop NaN checks, and let a result depend on
# how a loop was split among threads.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_INTERNAL: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True}
_ONLY_PRANGE = dict.fromkeys(
    ("comprehension", "reduction", "inplace_binop", "setitem", "numpy", "stencil", "fusion"), False
)

prange: Callable[..., range] = numba.prange
# A `prange` index is unsigned, and Numba turns its sum with a signed number into a float.
signed = cast(Callable[[int], int], np.int64)
widened = cast(Callable[[float], float], np.float64)  # Numba's `float` leaves a float32 as it is.

# Sums over particles are taken in integers of this many parts, which add up alike in any order.
FIXED_POINT = 2.0**28
CHUNK = 512
KERNEL_FOLDER = kernel_folder(numba.config.CACHE_DIR)
replace_old_code(KERNEL_FOLDER)


class _SharedCache(FunctionCache):
    """Saves under a lock, since two processes could otherwise give two signatures one file."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with FileLock(os.path.join(self.cache_path, "saving.lock")):
            super().save_overload(signature, compiled)


@contextmanager
def _own_cache() -> Iterator[None]:
    """Set Numba's cache folder only while decorating, so that other add-ons keep theirs."""
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(KERNEL_FOLDER)
    try:
        yield
    finally:
        numba.config.CACHE_DIR = theirs


def _cached(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, **options, **_OPTIONS)(function)
    with _own_cache():
        dispatcher._cache = _SharedCache(function)
    return cast(Function, dispatcher)


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """Compile a C function, at once."""
    with _own_cache():
        return numba.cfunc(signature, cache=True, error_model="numpy")(function)


def parallel(function: Function) -> Function:
    """Compile a pass whose `prange` loop runs on all cores.

    Write to a named tuple's arrays only in a `helper`: Numba loses such writes in the loop itself.
    """
    return _cached(function, parallel=dict(_ONLY_PRANGE))


def serial(function: Function) -> Function:
    """Compile a pass that runs on one core."""
    return _cached(function)


def routine(function: Function) -> Function:
    """Compile a function that only passes call. It cannot allocate, so it counts no references."""
    return cast(Function, numba.njit(**_INTERNAL, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a short routine that is inlined into its callers' loops."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL, **_OPTIONS)(function))


def formula(function: Function) -> Function:
    """Compile a pure, annotated `helper`, which devices/gpu/device/printer.py prints as WGSL."""
    compiled: Any = helper(function)
    compiled.is_printed = True
    return cast(Function, compiled)


def primitive(function: Function) -> Function:
    """Compile a function that formulas may call, and whose WGSL is written by hand for a reason."""
    compiled: Any = helper(function)
    compiled.is_printed = False
    return cast(Function, compiled)


@helper
def shuffled(turn: int, count: int) -> int:
    """Permute a loop's turns. Threads take equal stretches of it, and work is seldom even."""
    return signed(turn) * 2_147_483_647 % count


@helper
def chunks(count: int) -> int:
    """Count the turns that a loop over `chunk` takes."""
    return (count + CHUNK - 1) // CHUNK


@helper
def chunk(turn: int, count: int) -> tuple[int, int]:
    """Return the first and the end of the items, out of `count`, that a turn takes."""
    first = shuffled(turn, chunks(count)) * CHUNK
    return first, min(first + CHUNK, count)
