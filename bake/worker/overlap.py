"""Meshing and writing frames while the next is simulated."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from ...solver.scene import Scene
from ..estimates.costs import MOST_WRITERS, writers_beside
from ..store.limits import installed_memory

Wait = Callable[[], object]


class Overlap:
    """Holds the threads that write. Leaving the context finishes their tasks."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MOST_WRITERS, "Writer")
        self._tasks: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._threads:
            self.wait()

    def hand_over(self, task: Callable[[Wait], None], at_once: int) -> None:
        """Start a task, of at most `at_once` that run together. With 0, it is done on return.

        A task is given a function that waits for the task before, and raises if that has failed.
        """
        self.wait(max(at_once - 1, 0))
        earlier = self._tasks[-1].result if self._tasks else lambda: None
        if at_once:
            self._tasks.append(self._threads.submit(task, earlier))
        else:
            task(earlier)

    def wait(self, left: int = 0) -> None:
        """Wait until only so many tasks are `left`, and raise what any of the others raised."""
        while len(self._tasks) > left:
            self._tasks.popleft().result()


def writers_for(scene: Scene, particles: int) -> int:
    """Return how many frames may be written beside the solve, on this machine."""
    return writers_beside(scene.settings.device, particles, installed_memory())
