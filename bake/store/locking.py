"""One writer at a time for each cache."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ...solver.errors import FlotsamError
from ..formats.files import patiently, unwritable

LOCK = "flotsam.lock"


@contextmanager
def writing_to(cache_dir: Path) -> Iterator[None]:
    """Be a cache's only writer. The system drops the lock of a process that dies."""
    made = [each for each in (cache_dir, *cache_dir.parents) if not os.path.lexists(each)]
    lock = FileLock(cache_dir / LOCK, blocking=False)
    try:
        cache_dir.mkdir(parents=True, exist_ok=True)
        # To filelock, a file that a scanner keeps from being opened looks like a held lock.
        patiently(lambda: _try_opening(cache_dir / LOCK))
        lock.acquire()
    except Timeout:
        raise FlotsamError(
            f'Another bake is writing to "{cache_dir}"; wait for it, or pick another folder'
        ) from None
    except OSError as error:
        raise unwritable(cache_dir, error) from None
    try:
        yield
    finally:
        # On POSIX it is safe to delete only while held. On Windows, releasing deletes it.
        with suppress(OSError):
            (cache_dir / LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


def _try_opening(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.open("r+b").close()
