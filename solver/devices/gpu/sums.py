"""The host's side of the shaders' sums and of their counting sort."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ...definitions.arrays import Floats
from .device.constants import GROUP, SCAN_BLOCK, SUM_PARTS
from .device.layouts import element_of
from .device.queue import Queue

Result = TypeVar("Result")

RUNNING = 0  # The first stage of an `Iteration`.


def groups_of(count: int) -> int:
    """Count the workgroups that so many items take. Each leaves one partial sum."""
    return -(-count // GROUP)


def reserve_partials(queue: Queue, count: int) -> None:
    queue.reserve_bytes("status", element_of("status").itemsize + 16 * max(count, 1), keep=True)


def clear_status(queue: Queue) -> None:
    reserve_partials(queue, 1)
    queue.clear("status", 1)


def read_status(queue: Queue) -> Any:
    return queue.request("status")()[0]


def request_sums(queue: Queue, rows: int, columns: int) -> Callable[[], Floats]:
    received = queue.request("sums", rows * columns)
    return lambda: received().view(np.int64).reshape(rows, columns) / SUM_PARTS


def iterate(
    queue: Queue,
    solve: str,
    expected: int,
    sweep: Callable[[], None],
    request: Callable[[], Result],
) -> tuple[int, Result]:
    """Repeat a sweep until the device has ended a solve. Returns its count, and the last `request`.

    Sweeps after the end do nothing, so what is `expected` changes only how often the host waits.
    """
    batch = expected + 1
    while True:
        for _ in range(batch):
            sweep()
        requested = request()
        found = read_status(queue)[solve]
        if found["stage"] != RUNNING:
            return int(found["count"]), requested
        batch = 2 + int(found["count"]) // 4


def clear_counts(queue: Queue, keys: int, items: int) -> None:
    """Prepare the counting sort's buffers, before the items enter their keys."""
    queue.reserve("entries", items)
    queue.reserve("arrivals", items)
    queue.clear("counts", _levels(keys)[-1] + 1)


def scan_counts(queue: Queue, keys: int) -> None:
    """Turn `counts` into `starts`. The one after the last key is the number of items."""
    levels = pairwise(_levels(keys))
    spans = [(-(-(end - first) // SCAN_BLOCK), first, end) for first, end in levels]
    for span in spans[:-1]:
        queue.run("sum_block", *span)
    for span in reversed(spans):
        queue.run("scan_block", *span)


def _levels(keys: int) -> list[int]:
    """List where each level of the scan starts, and where the last ends."""
    edges = [0, keys + 1]
    while (length := edges[-1] - edges[-2]) > SCAN_BLOCK:
        edges.append(edges[-1] + -(-length // SCAN_BLOCK))
    return edges
