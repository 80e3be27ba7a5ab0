"""Reading and writing files whole, though other programs hold them for a moment."""

import json
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from ...solver.errors import FlotsamError

Result = TypeVar("Result")

# Seconds. Blender's own thread reads too, and cannot wait as long as a worker that writes.
READ_PATIENCE, WRITE_PATIENCE = 3.0, 15.0


class DamagedError(FlotsamError):
    """A file is missing or holds the wrong bytes. One that merely cannot be opened is not this."""


def unwritable(folder: Path, error: OSError, kind: str = "cache folder") -> FlotsamError:
    cure = f"pick another {kind}, or make room"
    return FlotsamError(f'Cannot write to "{folder}" ({_reason(error)}); {cure}')


@contextmanager
def reporting_unwritable(folder: Path, kind: str = "cache folder") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(folder, error, kind) from None


def unreadable(error: OSError) -> FlotsamError:
    cure = "check its path and permissions, or pick another cache folder"
    return FlotsamError(f'Cannot read "{error.filename}" ({_reason(error)}); {cure}')


def patiently(action: Callable[[], Result], seconds: float = READ_PATIENCE) -> Result:
    """Retry an action, since Windows denies access while a scanner or a viewer has a file open."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def opened(path: Path) -> BinaryIO:
    """Open a file. Raises `FileNotFoundError` if it is absent, or else `FlotsamError`."""
    try:
        return patiently(lambda: path.open("rb"))
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(path) from None
    except OSError as error:
        raise unreadable(error) from None


def read_json(path: Path, kind: type = dict) -> Any:
    """Read a file of JSON. Raises `ValueError` unless its value is of this kind."""
    with opened(path) as file:
        try:
            value = json.load(file)
        except RecursionError:
            raise ValueError(path) from None
    if not isinstance(value, kind):
        raise ValueError(path)
    return value


@contextmanager
def replacing(path: Path, patience: float = WRITE_PATIENCE) -> Iterator[BinaryIO]:
    """Open a draft, which takes the file's place once it is complete."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("wb") as file:
            yield file
        patiently(lambda: draft.replace(path), patience)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(value).encode())


def checksum_of(path: Path, *parts: Any) -> int:
    """Return the CRC of the name and the parts, so that one frame cannot pass for another."""
    checksum = zlib.crc32(path.name.encode())
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    return checksum


def share(original: Path, target: Path) -> None:
    """Link a file, or else copy it. No bake changes a file in place, so two can share one."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(original, target)
    except OSError:
        shutil.copyfile(original, target)


def _reason(error: OSError) -> str:
    return (error.strerror or "no reason given").lower()
