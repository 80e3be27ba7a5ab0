"""Threads for `prange` where Numba has no OpenMP, as on macOS. Importing this starts them.

Numba's own workqueue wakes every thread twice for each loop, and sleeps meanwhile. A step has some
fifty loops, many of them shorter than a waking. Here the caller does a share itself, and any
that no helper has come for, and a helper spins for a moment before it sleeps.

Kernels that are loaded from now on link to `_parallel_for` and `_thread_id` in place of Numba's.
"""

import ctypes
import threading

import llvmlite.binding as llvm
import numba
import numpy as np

from ...definitions.arrays import Ints
from .atomics import (
    HAS_PAUSE,
    call,
    compare_and_swap,
    exchange,
    on_stack,
    pause,
    read,
    symbol,
    write,
)
from .compiler import callback, helper, routine, serial

_SPINS = 8000 if HAS_PAUSE else 400_000  # About 0.2 ms.
_WORD, _ROW = 8, 128  # Bytes. Each thread has a row, and no two rows share a cache line.
# Row 0 has the loop, as Numba describes it, and then Python's locks, which need no GIL.
(_CALLER, _BODY, _ARRAYS, _SIZES, _STRIDES, _DATA, _INNER_SIZES, _ARRAY_COUNT, _SHARES) = range(
    0, 9 * _WORD, _WORD
)
_THREADS, _ACQUIRE, _RELEASE, _IDENTIFY, _LOCK = range(9 * _WORD, 14 * _WORD, _WORD)
# Row k is helper k's, which does share k.
_STATUS, _IDENTITY, _WAKE_LOCK, _DONE_LOCK = range(0, 4 * _WORD, _WORD)
_IDLE, _ASLEEP, _POSTED, _TAKEN, _AWAITED = range(5)
_UNSIGNED_LONG = -1 if ctypes.sizeof(ctypes.c_ulong) == _WORD else 2**32 - 1


@helper
def _row(thread: int) -> int:
    return symbol("flotsam_thread_pool") + _ROW * thread


@helper
def _identity() -> int:
    return call(read(_row(0) + _IDENTIFY), (0,)) & _UNSIGNED_LONG


@helper
def _helper_number() -> int:
    """Return the calling thread's number in the pool, or 0 if it is not one of the pool's."""
    identity = _identity()
    for thread in range(1, read(_row(0) + _THREADS)):
        if read(_row(thread) + _IDENTITY) == identity:
            return thread
    return 0


@helper
def _changes(status: int, value: int) -> bool:
    """Spin for a moment, and return whether a status has left this value meanwhile."""
    for _ in range(_SPINS):
        if read(status) != value:
            return True
        pause()
    return False


@routine
def _run_share(share: int) -> None:
    """Call the loop's body on one of the equal stretches of its outer size."""
    loop = _row(0)
    shares = read(loop + _SHARES)
    sizes, strides = read(loop + _SIZES), read(loop + _STRIDES)
    first, end = read(sizes) * share // shares, read(sizes) * (share + 1) // shares
    array_count, size_count = read(loop + _ARRAY_COUNT), read(loop + _INNER_SIZES) + 1
    own_arrays, own_sizes = on_stack(array_count), on_stack(size_count)
    for at in range(0, _WORD * array_count, _WORD):
        write(own_arrays + at, read(read(loop + _ARRAYS) + at) + first * read(strides + at))
    for at in range(0, _WORD * size_count, _WORD):
        write(own_sizes + at, read(sizes + at) if at else end - first)
    call(read(loop + _BODY), (own_arrays, own_sizes, strides, read(loop + _DATA)))


@serial
def _serve(thread: int) -> None:
    loop, own = _row(0), _row(thread)
    exchange(own + _IDENTITY, _identity())
    while True:
        if compare_and_swap(own + _STATUS, _POSTED, _TAKEN):
            _run_share(thread)
            if exchange(own + _STATUS, _IDLE) == _AWAITED:
                call(read(loop + _RELEASE), (read(own + _DONE_LOCK),))
        elif not _changes(own + _STATUS, _IDLE) and compare_and_swap(own + _STATUS, _IDLE, _ASLEEP):
            call(read(loop + _ACQUIRE), (read(own + _WAKE_LOCK), 1))


def _parallel_for(
    body: int, arrays: int, sizes: int, strides: int, data: int, inner: int, count: int, shares: int
) -> None:
    loop = _row(0)
    if read(loop + _CALLER) == _identity() or _helper_number():  # This loop is nested.
        call(body, (arrays, sizes, strides, data))
        return
    # Wait for another thread's loop to end. Running alone would give meshing only one core.
    call(read(loop + _ACQUIRE), (read(loop + _LOCK), 1))
    exchange(loop + _CALLER, _identity())
    for index, value in enumerate((body, arrays, sizes, strides, data, inner, count, shares)):
        write(loop + _BODY + _WORD * index, value)
    for share in range(1, shares):
        if exchange(_row(share) + _STATUS, _POSTED) == _ASLEEP:
            call(read(loop + _RELEASE), (read(_row(share) + _WAKE_LOCK),))
    _run_share(0)
    for share in range(1, shares):
        if compare_and_swap(_row(share) + _STATUS, _POSTED, _IDLE):
            _run_share(share)
    for share in range(1, shares):
        status = _row(share) + _STATUS
        if not _changes(status, _TAKEN) and compare_and_swap(status, _TAKEN, _AWAITED):
            call(read(loop + _ACQUIRE), (read(_row(share) + _DONE_LOCK), 1))
    exchange(loop + _CALLER, 0)
    call(read(loop + _RELEASE), (read(loop + _LOCK),))


def _thread_id() -> int:
    """Tell Numba which thread this is, so that each sums a reduction in a place of its own."""
    return _helper_number()


def _held_lock() -> int:
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    lock: int = allocate()
    ctypes.pythonapi.PyThread_acquire_lock(ctypes.c_void_p(lock), 1)
    return lock


def _start(rows: Ints) -> None:
    functions = {_ACQUIRE: "acquire_lock", _RELEASE: "release_lock", _IDENTIFY: "get_thread_ident"}
    for at, name in functions.items():
        function = getattr(ctypes.pythonapi, f"PyThread_{name}")
        rows[0, at // _WORD] = ctypes.cast(function, ctypes.c_void_p).value
    rows[0, _THREADS // _WORD] = len(rows)
    rows[0, _LOCK // _WORD] = lock = _held_lock()
    ctypes.pythonapi.PyThread_release_lock(ctypes.c_void_p(lock))
    llvm.add_symbol("flotsam_thread_pool", rows.ctypes.data)
    _serve.compile("(int64,)")  # type: ignore[attr-defined]
    for thread in range(1, len(rows)):
        rows[thread, [_WAKE_LOCK // _WORD, _DONE_LOCK // _WORD]] = _held_lock(), _held_lock()
        threading.Thread(target=_serve, args=(thread,), name="Flotsam", daemon=True).start()


_start(_ROWS := np.zeros((numba.config.NUMBA_NUM_THREADS, _ROW // _WORD), np.int64))
_CALLBACKS = {
    "numba_parallel_for": callback(_parallel_for, numba.void(*[numba.int64] * 8)),
    "get_thread_id": callback(_thread_id, numba.int64()),
}
for _name, _compiled in _CALLBACKS.items():
    llvm.add_symbol(_name, _compiled.address)
