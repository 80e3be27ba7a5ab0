"""The helper that answers an `Inquiry`. It loads no Numba, and so is quick."""

import json
from pathlib import Path
from typing import Any

from ...solver.devices.gpu.device.adapters import choose_adapter
from ...solver.devices.gpu.device.capacity import check_capacity
from ...solver.devices.gpu.device.demand import Demand
from ...solver.errors import DeviceError


def main(answer: str, demand: dict[str, Any]) -> None:
    name = fault = ""
    is_shared = False
    try:
        name = (adapter := choose_adapter()).name
        is_shared = adapter.kind != "discrete"
        check_capacity(adapter, Demand(**demand))
    except DeviceError as error:
        fault = str(error)
    Path(answer).write_text(json.dumps([name, fault, is_shared]), encoding="utf-8")
