"""What is lost if some bakes are deleted."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..cache import open_bake
from ..formats.files import DamagedError
from .limits import in_bytes


class Loss(NamedTuple):
    bakes: int
    frames: int
    size: int  # bytes
    seconds: float  # that the solver took

    def __str__(self) -> str:
        frames = f"{self.frames:,} frame{'s' * (self.frames != 1)}"
        frames += f" in {self.bakes} bakes" if self.bakes > 1 else ""
        minutes = round(self.seconds / 60)
        time = f"{minutes:,} minute{'s' * (minutes != 1)}" if minutes else "under a minute"
        return f"{frames}, {in_bytes(self.size)} and {time} of simulating"


def loss_of(bakes: Iterable[Path], first: int | None = None) -> Loss:
    """Add up all the frames of some bakes, or only those from `first` on."""
    counts = []
    seconds = 0.0
    sizes: dict[object, int] = {}  # by file, as two bakes share the frames before a start
    for bake in bakes:
        cache = open_bake(bake)
        frames = [each for each in cache.frames if first is None or each >= first]
        spared = {str(each) for each in set(cache.frames) - set(frames)}
        counts.append(len(frames))
        for path in bake.rglob("*.*"):
            with suppress(FileNotFoundError):  # A running bake renames its drafts.
                if path.name.partition(".")[0] not in spared:
                    stat = path.stat()
                    sizes[stat.st_ino or path] = stat.st_size  # Some shares number no file.
        for frame in frames:
            with suppress(DamagedError):
                seconds += cache.stats(frame)["solve_s"]
    return Loss(sum(map(bool, counts)), sum(counts), sum(sizes.values()), seconds)
