"""Meshing and writing frames while the next is simulated."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import numba

from ...solver.scene import Scene
from ..store.limits import MEMORY_A_PARTICLE, installed_memory

Wait = Callable[[], object]

# Past this, memory is what limits the CPU, and meshing is a small share of its time.
_MOST_OVERLAPPED = 1_500_000
# A third of a frame's writing runs on one core, so several frames keep many cores busier.
_MOST_WRITERS, _CORES_A_WRITER = 3, 4


class Overlap:
    """Threads for the writing. Leaving the context finishes their tasks."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_MOST_WRITERS, "Writer")
        self._tasks: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._threads:
            self.wait()

    def hand_over(self, task: Callable[[Wait], None], at_once: int) -> None:
        """At most so many run `at_once`; with 0, this one is done on return.

        A task is given what waits for the one before it, and raises if that has failed.
        """
        self.wait(max(at_once - 1, 0))
        earlier = self._tasks[-1].result if self._tasks else lambda: None
        if at_once:
            self._tasks.append(self._threads.submit(task, earlier))
        else:
            task(earlier)

    def wait(self, left: int = 0) -> None:
        """Until so few are `left`. Raises what a task has raised."""
        while len(self._tasks) > left:
            self._tasks.popleft().result()


def writers_for(scene: Scene, particles: int) -> int:
    """How many frames may be written beside the solve. Each holds neighbours of its own."""
    spare = installed_memory() // (MEMORY_A_PARTICLE * max(particles, 1)) - 1
    if scene.settings.device == "CPU":
        return int(spare >= 1 and particles <= _MOST_OVERLAPPED)
    return max(min(spare, numba.config.NUMBA_NUM_THREADS // _CORES_A_WRITER, _MOST_WRITERS), 1)
