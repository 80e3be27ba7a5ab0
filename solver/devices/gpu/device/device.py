"""An open graphics card: its compiled kernels, and its faults in an artist's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import wgpu

from ....errors import DeviceError
from .adapters import Adapter, choose_adapter, is_out_of_memory
from .linker import Shader, link


class Kernel(NamedTuple):
    shader: Shader
    layout: Any
    pipeline: Any


class Device:
    """An open adapter, with the kernels that have been compiled for it."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.handle = adapter.open()
        self.budget = adapter.memory_budget()  # bytes
        self._kernels: dict[str, Kernel] = {}

    def kernel(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = self._compile(name)
        return self._kernels[name]

    @contextmanager
    def faults_explained(self) -> Iterator[None]:
        card = f'The graphics card "{self.adapter.name}"'
        try:
            yield
        except wgpu.GPUError as error:
            if is_out_of_memory(error):
                cure = "close other programs, raise the spacing, or set the Device to CPU"
                raise DeviceError(f"{card} ran out of memory; {cure}") from error
            open_device.cache_clear()
            cure = "the finished frames are kept, so resume on it or on the CPU"
            cause = str(error).strip().rpartition("\n")[2].strip()
            raise DeviceError(f"{card} stopped working ({cause}); {cure}") from error

    def _compile(self, name: str) -> Kernel:
        shader = link(name)
        device = self.handle
        kinds = [{"type": "uniform", "has_dynamic_offset": True}]
        for is_written in shader.buffers.values():
            kinds.append({"type": "storage" if is_written else "read-only-storage"})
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
    """Open the chosen adapter, once for the whole process."""
    return Device(choose_adapter())
