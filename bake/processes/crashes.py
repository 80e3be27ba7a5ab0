"""Why a helper died: what it leaves in its log, and what its parent reads there.

wgpu aborts the whole process when it meets a lost device in a submission or a wait, so the helper
cannot report that itself.
"""

import re
import sys
from pathlib import Path

from ...solver.definitions.requirements import check_gpu_packages, check_solver_packages
from ...solver.errors import FlotsamError

_REFUSAL = "Cannot start: "
_RESUME = "the finished frames are kept, so resume on it or on the CPU"
# Rust's panic names the source file on its first line, and the failed call on the next.
_WGPU_PANIC = re.compile(r"panicked at .*\n?.*wgpu(?s:.*)")
# The faulthandler lists the calls of the thread that has crashed, the innermost first.
_CRASH_IN_WGPU = re.compile(r'Stack \(most recent .*\n.*File ".*[/\\]wgpu[/\\]backends[/\\]')
_LOST = re.compile(r"device (is |was )?lost", re.IGNORECASE)
_OUT_OF_MEMORY = re.compile(r"not enough memory|out of memory", re.IGNORECASE)


def refuse_wrong_packages(needs_gpu: bool) -> None:
    """End a helper whose packages have wrong versions, which would fail with no word of why."""
    try:
        check_solver_packages()
        if needs_gpu:
            check_gpu_packages()
    except FlotsamError as error:
        sys.exit(f"{_REFUSAL}{error}")


def refusal_in(log: Path) -> str:
    """Return why the helper refused to start, or an empty string if it did start."""
    refusal = re.search(f"{_REFUSAL}(.*)", _text_of(log))
    return refusal[1] if refusal else ""


def explain_crash(log: Path) -> str:
    """Return a sentence with the cause and the cure, or "" if the log names no known cause."""
    if refusal := refusal_in(log):
        return refusal
    text = _text_of(log)
    panic = _WGPU_PANIC.search(text)
    if not (panic or _CRASH_IN_WGPU.search(text)):
        return ""
    if panic and _OUT_OF_MEMORY.search(panic[0]):
        cure = "close other programs, raise the spacing, or set the Device to CPU"
        return f"The graphics card ran out of memory; {cure}"
    if _LOST.search(text):
        return f"The graphics card stopped working (the device was lost); {_RESUME}"
    return f"The graphics card stopped working (its driver crashed); {_RESUME}"


def _text_of(log: Path) -> str:
    try:
        return log.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
