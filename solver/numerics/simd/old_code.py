"""Deleting the compiled code of versions that are no longer installed.

Other installations and other programs may keep their code in the same place. So each of Flotsam's
folders holds a note of the installation that uses it, and is deleted only on such evidence.
"""

import hashlib
import json
import os
import platform
import re
import shutil
from contextlib import suppress
from pathlib import Path

from .sources import PACKAGE

_NOTE = "flotsam-installation.json"
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}")


def replace_old_code(folder: Path) -> None:
    """Note that this installation uses a folder, and delete the outdated folders beside it."""
    with suppress(OSError):  # Code that was compiled ahead may lie where nobody can write.
        folder.mkdir(parents=True, exist_ok=True)
        note = json.dumps({"machine": platform.node(), "package": str(PACKAGE)})
        (folder / _NOTE).write_text(note, encoding="utf-8")
        for other in list(folder.parent.iterdir()):
            if other != folder and _FOLDER_NAME.fullmatch(other.name) and _is_outdated(other):
                shutil.rmtree(other, ignore_errors=True)


def _is_outdated(folder: Path) -> bool:
    """Tell whether its installation was replaced by this one, or removed from this machine."""
    try:
        note = json.loads((folder / _NOTE).read_bytes())
        package = Path(note["package"])
        return note["machine"] == platform.node() and (package == PACKAGE or not package.exists())
    except FileNotFoundError:
        return _was_compiled_only_here(folder)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _was_compiled_only_here(folder: Path) -> bool:
    """Tell whether a folder without a note, as version 0.1 left them, served only this place.

    Numba names each subfolder after a folder of sources and the SHA-1 of that folder's path.
    """
    digest = hashlib.sha1(os.fsencode(PACKAGE / "solver" / "geometry")).hexdigest()
    return [each.name for each in folder.glob("geometry_*")] == [f"geometry_{digest}"]
