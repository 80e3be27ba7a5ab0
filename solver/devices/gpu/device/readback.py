"""Waiting for a buffer's bytes, but not for ever.

When macOS kills a command buffer, wgpu reports nothing, and its own wait never returns.
"""

from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

# A card gets this many seconds, and more for each submission that it still has to run. Windows
# allows a submission two. A software adapter, on a busy machine, can be far slower.
PATIENCE, _PATIENCE_A_SUBMISSION, _SOFTWARE_SLOWNESS = 60, 2, 30


class NoAnswerError(wgpu.GPUError):
    """The card has not finished its work in the time allowed."""


def patience_for(submissions: int, kind: str) -> int:
    """Return the seconds to wait for so many submissions, on an adapter of this kind."""
    seconds = PATIENCE + _PATIENCE_A_SUBMISSION * submissions
    return seconds * _SOFTWARE_SLOWNESS if kind == "software" else seconds


def read_back(staging: Any, size: int, seconds: int) -> NDArray[np.uint8]:
    """Read the first bytes of a mappable buffer, once the commands that write them have run."""
    promise = staging.map_async("READ_NOSYNC", 0, size)  # READ would submit once more.
    # wgpu has no public wait with a limit. Counting single seconds leaves out any time for which
    # the computer sleeps.
    if not any(promise._thread_event.wait(1) for _ in range(seconds)):
        raise NoAnswerError(f"it gave no answer for {seconds} s")
    try:
        promise.sync_wait()
    except RuntimeError as error:  # This is how wgpu reports a lost device here.
        raise wgpu.GPUError(str(error)) from error
    data = np.frombuffer(staging.read_mapped(), np.uint8)
    staging.unmap()
    return data
