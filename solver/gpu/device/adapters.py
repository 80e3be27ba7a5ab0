"""Finding a graphics card, and opening it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

from ...errors import DeviceError
from .linker import Shader, link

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

# OpenGL would be offered where there is no driver, and Direct3D's compiler refuses barriers in
# loops whose ends it cannot see. Every card that Blender runs on has one of these two.
set_instance_extras(backends=("Vulkan", "Metal"))


class Adapter(NamedTuple):
    name: str
    kind: str  # discrete, integrated, software or other
    api: str
    driver: str
    largest_binding: int  # bytes
    handle: Any


class Kernel(NamedTuple):
    shader: Shader
    layout: Any
    pipeline: Any


def list_adapters() -> list[Adapter]:
    """The best first."""
    found = []
    for each in wgpu.gpu.enumerate_adapters_sync():
        info, limits = each.info, each.limits
        largest = min(limits["max-storage-buffer-binding-size"], limits["max-buffer-size"])
        kind = _KINDS.get(info["adapter_type"], "other")
        facts = info["device"], kind, info["backend_type"], info["description"]
        found.append(Adapter(*facts, min(largest, _LARGEST_BINDING) // 256 * 256, each))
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


class Device:
    """An open adapter, with the kernels that have been compiled for it."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter, self._kernels = adapter, dict[str, Kernel]()
        try:
            self.handle = adapter.handle.request_device_sync(required_limits=_PORTABLE)
        except RuntimeError as error:
            raise DeviceError(
                f'The graphics card "{adapter.name}" would not open; update its driver, '
                "or set the Device to CPU"
            ) from error

    def kernel(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = self._compile(name)
        return self._kernels[name]

    @contextmanager
    def faults_explained(self) -> Iterator[None]:
        """wgpu raises RuntimeError where a buffer cannot be mapped."""
        card = f'The graphics card "{self.adapter.name}"'
        try:
            yield
        except wgpu.GPUOutOfMemoryError as error:
            cure = "close other programs, raise the spacing, or set the Device to CPU"
            raise DeviceError(f"{card} ran out of memory; {cure}") from error
        except (wgpu.GPUError, RuntimeError) as error:
            open_device.cache_clear()
            cure = "the finished frames are kept, so resume on it or on the CPU"
            cause = str(error).strip().splitlines()[-1].strip()
            raise DeviceError(f"{card} stopped working ({cause}); {cure}") from error

    def _compile(self, name: str) -> Kernel:
        shader, device = link(name), self.handle
        kinds = [{"type": "uniform", "has_dynamic_offset": True}]
        kinds += [
            {"type": "storage" if w else "read-only-storage"} for w in shader.buffers.values()
        ]
        entries = [
            {"binding": binding, "visibility": wgpu.ShaderStage.COMPUTE, "buffer": kind}
            for binding, kind in enumerate(kinds)
        ]
        layout = device.create_bind_group_layout(label=name, entries=entries)
        module = device.create_shader_module(label=name, code=shader.code)
        pipeline = device.create_compute_pipeline(
            label=name,
            layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
            compute={"module": module, "entry_point": "main"},
        )
        return Kernel(shader, layout, pipeline)


@cache
def open_device() -> Device:
    """One for the process."""
    return Device(choose_adapter())
