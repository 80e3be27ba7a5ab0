"""Finding a graphics card."""

import os
from typing import Any, NamedTuple

import psutil
import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

from ....errors import DeviceError
from .heaps import heaps_of

SOFTWARE = "FLOTSAM_SOFTWARE_GPU"  # Set to 1, it admits a software adapter.
CHOSEN = "FLOTSAM_GPU"  # A part of the name of the adapter to take.
# WebGPU's guaranteed limits. Asking for no more makes every device refuse what a weak one would.
_PORTABLE = {
    "max-storage-buffers-per-shader-stage": 8,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-storage-size": 16_384,
    "max-compute-workgroups-per-dimension": 65_535,
}
_KINDS = {"DiscreteGPU": "discrete", "IntegratedGPU": "integrated", "CPU": "software"}
_PREFERRED = ("discrete", "integrated", "other", "software")
_LARGEST_BINDING = 2**31 - 256
_USABLE = 0.95  # The driver and the allocator's gaps take the rest of a budget.
_UNIFIED_SHARE = 2 / 3  # Chosen: what Apple's GPU may take of the memory that it shares.

# OpenGL would be offered where there is no driver, and Direct3D's compiler refuses barriers in
# loops whose ends it cannot see. Every card that Blender runs on has one of these two.
# wgpu's own memory budget stays off. It wants each buffer to fit in every heap, and a card without
# Resizable BAR has one of only 256 MiB.
set_instance_extras(backends=("Vulkan", "Metal"))


class Adapter(NamedTuple):
    name: str
    kind: str  # discrete, integrated, software or other
    api: str
    driver: str
    largest_binding: int  # bytes
    handle: Any

    def open(self) -> Any:
        try:
            return self.handle.request_device_sync(required_limits=_PORTABLE)
        except RuntimeError as error:
            cure = "update its driver, or set the Device to CPU"
            raise DeviceError(f'The graphics card "{self.name}" would not open; {cure}') from error

    def memory_budget(self) -> int:
        """Return the bytes that buffers may take. Past that, a driver would swap, not refuse."""
        info = self.handle.info
        heaps = heaps_of(info["vendor_id"], info["device_id"]) if self.api == "Vulkan" else []
        budgets = [each.budget for each in heaps if each.is_on_card or self.kind != "discrete"]
        return int(_USABLE * max(budgets, default=_UNIFIED_SHARE * psutil.virtual_memory().total))


def list_adapters() -> list[Adapter]:
    """List the adapters, with the most preferred kind first."""
    found = []
    for each in wgpu.gpu.enumerate_adapters_sync():
        info = each.info
        limits = each.limits
        largest = min(limits["max-storage-buffer-binding-size"], limits["max-buffer-size"])
        kind = _KINDS.get(info["adapter_type"], "other")
        largest = min(largest, _LARGEST_BINDING) // 256 * 256
        name, api, driver = info["device"], info["backend_type"], info["description"]
        found.append(Adapter(name, kind, api, driver, largest, each))
    return sorted(found, key=lambda each: _PREFERRED.index(each.kind))


def choose_adapter() -> Adapter:
    admitted = os.environ.get(SOFTWARE) == "1"
    usable = [each for each in list_adapters() if admitted or each.kind != "software"]
    if not usable:
        raise DeviceError(
            "No graphics card with Vulkan or Metal was found; update its driver, "
            "or set the Device to CPU"
        )
    wanted = os.environ.get(CHOSEN, "")
    for each in usable:
        if wanted.casefold() in each.name.casefold():
            return each
    names = ", ".join(f'"{each.name}"' for each in usable)
    raise DeviceError(f'No graphics card is named "{wanted}"; set {CHOSEN} to one of {names}')


def is_out_of_memory(error: Exception) -> bool:
    """Tell whether memory ran out. wgpu may report that only as an invalid buffer."""
    return isinstance(error, wgpu.GPUOutOfMemoryError) or "Not enough memory" in str(error)
