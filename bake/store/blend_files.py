"""Which .blend files play a bake. They say so in its folder, and are asked before it is deleted."""

import os
import platform
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ...solver.errors import FlotsamError
from ..formats.files import read_json, write_json

NOTES = "users.json"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"  # A compressed .blend starts with this.
_BLOCK = 1 << 24


class Note(NamedTuple):
    domain: str  # its name at the time
    host: str = ""
    process: int = 0  # the Blender that had the file open


def notes(bake: Path) -> dict[Path, Note]:
    """Read a bake's notes, by the real path of each .blend."""
    try:
        stored = read_json(bake / NOTES)
        return {real(bake / file): _revived(note) for file, note in stored.items()}
    except FileNotFoundError:
        return {}
    except ValueError:
        raise FlotsamError(
            f'"{bake / NOTES}" is damaged, and other files may play this bake; '
            "delete that file if none does"
        ) from None


def note_use(bake: Path, blend: Path, domain: str | None) -> None:
    """Write that a file plays a bake with a domain, or no longer does."""
    # A cache that cannot be written is safe, and so is one whose notes cannot be read.
    with suppress(OSError, FlotsamError):
        noted = notes(bake)
        earlier = noted.pop(real(blend), None)
        if domain is not None:
            noted[real(blend)] = Note(domain, platform.node(), os.getpid())
        if noted.get(real(blend)) != earlier:
            write_json(bake / NOTES, {_relative(file, bake): note for file, note in noted.items()})


def files_playing(bake: Path, but: Path | None = None, layer: str = "") -> list[Path]:
    """List the noted files that name the bake as they are saved, or are open in another Blender.

    With a `layer`, a saved file counts only if it names that folder too.
    """

    def is_named_in(file: Path) -> bool:
        return all(_names(file, word) for word in (bake.name, layer) if word)

    return [
        file
        for file, note in notes(bake).items()
        if file != but and os.path.isfile(file) and (_is_open(note) or is_named_in(file))
    ]


def has_unseen_file(bake: Path) -> bool:
    """Tell whether another machine has noted a file in a folder that this one cannot see."""
    return any(
        note.host not in ("", platform.node()) and not os.path.isdir(file.parent)
        for file, note in notes(bake).items()
    )


def bake_id(bake: Path) -> str:
    """Shorten a bake's name. A file that holds the whole name would count as playing the bake."""
    return bake.name.removeprefix("bake-")


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _revived(stored: Any) -> Note:
    match stored:
        case str(domain):  # Format 1.
            return Note(domain)
        case [str(domain), str(host), int(process)] if 0 <= process < 2**31:
            return Note(domain, host, process)
    raise ValueError(stored)


def _is_open(note: Note) -> bool:
    is_another = note.host == platform.node() and note.process not in (0, os.getpid())
    return is_another and psutil.pid_exists(note.process)


def _names(blend: Path, name: str) -> bool:
    """Tell whether a .blend holds a name as plain text. An unreadable one counts too."""
    import zstandard

    try:
        stat = blend.stat()
        return _holds(blend, name.encode(), (stat.st_ino, stat.st_size, stat.st_mtime_ns))
    except (OSError, zstandard.ZstdError):
        return True


@lru_cache(maxsize=256)
def _holds(blend: Path, word: bytes, _version: tuple[int, ...]) -> bool:
    """Search a .blend for a word. It may have gigabytes, so that is done once for each save."""
    import zstandard

    with blend.open("rb") as file:
        stream: Any = file
        if file.peek().startswith(_ZSTANDARD):
            stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        tail = b""
        while block := stream.read(_BLOCK):
            if word in tail + block:
                return True
            tail = block[-len(word) :]
    return False


def _relative(file: Path, bake: Path) -> str:
    """Return a file's path from the bake, which stays true if the whole project is moved."""
    if file.drive != real(bake).drive:
        return str(file)
    return Path(os.path.relpath(file, real(bake))).as_posix()
