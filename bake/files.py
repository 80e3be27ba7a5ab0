"""Writing files whole or not at all, and by one writer at a time."""

import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..solver.errors import FlotsamError

LOCK = "flotsam.lock"


def unwritable(folder: Path, error: OSError, kind: str = "cache folder") -> FlotsamError:
    reason = (error.strerror or "no reason given").lower()
    return FlotsamError(f'Cannot write to "{folder}" ({reason}); pick another {kind}, or make room')


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once it is complete."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


@contextmanager
def writing_to(cache_dir: Path) -> Iterator[None]:
    """Be a cache's only writer. The system drops the lock of a process that dies."""
    made = [each for each in (cache_dir, *cache_dir.parents) if not os.path.lexists(each)]
    try:
        cache_dir.mkdir(parents=True, exist_ok=True)
        file = (cache_dir / LOCK).open("ab")
    except OSError as error:
        raise unwritable(cache_dir, error) from None
    with file:
        try:
            _lock(file.fileno())
        except OSError:
            raise FlotsamError(
                f'Another bake is writing to "{cache_dir}"; wait for it, or pick another folder'
            ) from None
        try:
            yield
        finally:
            with suppress(OSError):
                (cache_dir / LOCK).unlink()
                for folder in made:
                    folder.rmdir()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
