"""The helper that answers an `Inquiry`. It loads no Numba, and so is quick."""

import json
from pathlib import Path

from ...solver.errors import DeviceError
from ...solver.gpu.device.adapters import choose_adapter
from ...solver.gpu.device.capacity import check_capacity
from ..processes.helpers import end_with_parent


def main(answer: str, particles: int, spacing: float) -> None:
    end_with_parent()
    name = fault = ""
    try:
        name = (adapter := choose_adapter()).name
        check_capacity(adapter, particles, spacing)
    except DeviceError as error:
        fault = str(error)
    Path(answer).write_text(json.dumps([name, fault]), encoding="utf-8")
