"""Meshing and writing one frame while the next is simulated."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from ...solver.scene import Scene
from ..store.limits import MEMORY_A_PARTICLE, installed_memory

# Past this, memory is what limits the CPU, and meshing is a small share of its time.
_MOST_OVERLAPPED = 1_500_000


class Overlap:
    """A second thread, with one task at a time. Leaving the context finishes the last."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "Writer")
        self._task: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._thread:
            self.wait()

    def hand_over(self, task: Callable[[], None]) -> None:
        self.wait()
        self._task = self._thread.submit(task)

    def wait(self) -> None:
        """Raises what the task has raised."""
        task, self._task = self._task, None
        if task:
            task.result()


def has_room_to_overlap(scene: Scene, particles: int) -> bool:
    """On the CPU, the solver and the mesher then each hold their own neighbours."""
    fitting = installed_memory() / (2 * MEMORY_A_PARTICLE)
    return scene.settings.device == "GPU" or particles <= min(fitting, _MOST_OVERLAPPED)
