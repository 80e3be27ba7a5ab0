"""One back end's buffers, and the commands that it sends to the device."""

import ctypes
import os
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from ....errors import DeviceError
from .constants import GROUP
from .device import Device, Kernel
from .layouts import element_of
from .readback import NoAnswerError, patience_for, read_back

REVERSED = "FLOTSAM_REVERSE_WORKGROUPS"  # Set to 1, it shows that their order changes no bit.
# Buffers that are never in use at once are one allocation.
_SHARED = {
    "starts": "counts",
    "relaxed": "entries",
    **dict.fromkeys(("sorted_motion", "predicted"), "projected"),
    **dict.fromkeys(("sorted_attributes", "shear_stresses", "krylov", "surfaces"), "stresses"),
    **dict.fromkeys(("probes", "paths", "nodes"), "stresses"),
}
_USAGE = wgpu.BufferUsage
_STORAGE = _USAGE.STORAGE | _USAGE.COPY_SRC | _USAGE.COPY_DST
_STAGING = _USAGE.MAP_READ | _USAGE.COPY_DST
_CALL_BYTES, _MOST_CALLS = 256, 64  # in a dispatch's uniform, and in a submission
_RECEIPT_BYTES = 4
# Items in a submission. Windows resets a card that is busy with one for two seconds.
MOST_ITEMS = 1 << 21
# What an item counts as in kernels that walk a BVH. A discrete card takes an eighth of that.
_COSTS = dict.fromkeys(("touch_meshes", "collide", "exchange_hit", "remove_touching"), 16)
_COSTS |= {"press_sample": 16, "escape": 64}
_PAGE_BYTES = 256  # For each particle's pairs, at most.
_SLACK = 17 / 16  # What grows gets room to grow further.


class Queue:
    """Commands are gathered, and go out when there are enough or when the host needs a result."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._handle = device.handle
        self.page = min(device.adapter.largest_binding // _PAGE_BYTES, MOST_ITEMS) // GROUP * GROUP
        self.traffic: Counter[str] = Counter()
        self._is_reversed = os.environ.get(REVERSED) == "1"
        self._buffers: dict[str, Any] = {}
        self._bind_groups: dict[tuple[Any, ...], tuple[Any, list[Any]]] = {}  # with their buffers
        self._uniforms = self._handle.create_buffer(
            size=_CALL_BYTES * _MOST_CALLS, usage=_USAGE.UNIFORM | _USAGE.COPY_DST
        )
        self._calls = bytearray()
        self._items = 0
        self._encoder: Any = None
        self._compute: Any = None
        self._staging: Any = None
        self._staged = 0
        self._arrivals = list[tuple[int, NDArray[np.uint8]]]()
        self._passes = 0  # compute passes that have been ended, which the receipt must match
        self._unanswered = 0  # submissions since the last read-back

    @property
    def allocated(self) -> int:
        """The bytes of all its buffers."""
        return sum(each.size for each in self._buffers.values())

    def size(self, name: str) -> int:
        """Return a buffer's bytes, or 0 if there is no such buffer yet."""
        buffer = self._buffers.get(_SHARED.get(name, name))
        return buffer.size if buffer else 0

    def reserve(self, name: str, count: int, keep: bool = False) -> None:
        """Make room for so many elements. A buffer that grows is zeroed, unless it is to `keep`."""
        self.reserve_bytes(name, max(count, 1) * element_of(name).itemsize, keep)

    def reserve_bytes(self, name: str, size: int, keep: bool = False) -> None:
        name = _SHARED.get(name, name)
        adapter = self.device.adapter
        if size <= (before := self.size(name)):
            return
        if size > adapter.largest_binding:
            raise DeviceError(
                f'The scene is too large for the graphics card "{adapter.name}", which binds '
                f"{adapter.largest_binding >> 20} MiB at once; raise the spacing, "
                "or set the Device to CPU"
            )
        size = max(size, min(int(before * _SLACK) // 256 * 256, adapter.largest_binding))
        if self.allocated - before + size > self.device.budget:
            raise wgpu.GPUOutOfMemoryError(f"{name} would pass the memory budget")
        old = self._buffers.pop(name, None)
        self._bind_groups = {k: both for k, both in self._bind_groups.items() if old not in both[1]}
        self._buffers[name] = new = self._handle.create_buffer(
            label=name, size=size, usage=_STORAGE
        )
        if old and keep:
            self._commands().copy_buffer_to_buffer(old, 0, new, 0, before)

    def write(self, name: str, values: NDArray[Any], offset: int = 0) -> None:
        """Write at a byte offset, after all earlier commands. The buffer grows to fit."""
        self.reserve_bytes(name, max(offset + values.nbytes, 16), keep=offset > 0)
        self.submit()
        if values.nbytes:
            data = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
            self._handle.queue.write_buffer(self._buffer(name), offset, data)
            self.traffic["bytes written"] += values.nbytes

    def clear(self, name: str, count: int) -> None:
        """Make room for so many elements, and zero them."""
        self.reserve(name, count)
        self._commands().clear_buffer(self._buffer(name), 0, count * element_of(name).itemsize)

    def run(self, name: str, count: int, *arguments: Any, partial: int = 0, **bound: str) -> None:
        """Run a kernel for so many items or workgroups.

        Its partial sums start at `partial`, and `bound` puts other buffers under its names.
        """
        kernel = self.device.kernel(name)
        lanes = GROUP if kernel.shader.is_by_group else 1
        cost = max(_COSTS.get(name, 1) // (8 if self.device.adapter.kind == "discrete" else 1), 1)
        most = max(min(self.page, MOST_ITEMS // cost) // GROUP, 1) * GROUP // lanes
        for first in range(0, count, most):
            part = min(count - first, most)
            page = first * lanes // self.page
            items = part * lanes * cost
            # The receipt takes one more call.
            is_full = len(self._calls) + 2 * _CALL_BYTES > self._uniforms.size
            if self._items + items > MOST_ITEMS or is_full:
                self.submit()
            header = first, part, page, partial, self._is_reversed
            bind_group = self._bind_group(name, kernel, page, bound)
            self._dispatch(kernel, bind_group, -(-part * lanes // GROUP), (header, *arguments))
            self._items += items
            self.traffic.update({"dispatches": 1, "bytes written": _CALL_BYTES})

    def request(self, name: str, count: int = 1) -> Callable[[], NDArray[Any]]:
        """Ask for a few elements as they are now. One wait serves all that were requested."""
        dtype = element_of(name)
        result = np.empty(count * dtype.itemsize, np.uint8)
        if not self._staging or self._staged + len(result) + _RECEIPT_BYTES > self._staging.size:
            size = 2 * (self._staged + len(result)) + 4096
            self._receive()
            self._staging = self._handle.create_buffer(size=size, usage=_STAGING)
        buffer = self._buffer(name)
        self._commands().copy_buffer_to_buffer(buffer, 0, self._staging, self._staged, len(result))
        self._arrivals.append((self._staged, result))
        self._staged += len(result)

        def received() -> NDArray[Any]:
            if any(each is result for _, each in self._arrivals):
                self._receive()
            return np.frombuffer(result, dtype)

        return received

    def read(self, name: str, count: int) -> NDArray[Any]:
        """Wait for a buffer's first `count` elements. This suits arrays too large to `request`."""
        dtype = element_of(name)
        if not count:
            return np.empty(0, dtype)
        size = count * dtype.itemsize
        staging = self._handle.create_buffer(size=size + _RECEIPT_BYTES, usage=_STAGING)
        self._commands().copy_buffer_to_buffer(self._buffer(name), 0, staging, 0, size)
        data = self._fetch(staging, size)
        staging.destroy()
        return np.frombuffer(data, dtype)

    def submit(self) -> None:
        if self._encoder:
            commands = self._commands().finish()
            self._encoder = None
            if self._calls:
                self._handle.queue.write_buffer(self._uniforms, 0, self._calls)
            self._handle.queue.submit([commands])
            self.traffic["submissions"] += 1
            self._calls = bytearray()
            self._items = 0
            self._unanswered += 1

    def _dispatch(self, kernel: Kernel, bind_group: Any, groups: int, call: Any) -> None:
        self._compute = compute = self._compute or self._commands().begin_compute_pass()
        compute.set_pipeline(kernel.pipeline)
        compute.set_bind_group(0, bind_group, [len(self._calls)])
        compute.dispatch_workgroups(groups)
        self._calls += np.array(call, kernel.shader.call).tobytes().ljust(_CALL_BYTES, b"\0")

    def _receive(self) -> None:
        if self._arrivals:
            data = self._fetch(self._staging, self._staged)
            for offset, result in self._arrivals:
                result[:] = data[offset : offset + len(result)]
            self._staged = 0
            self._arrivals = []

    def _fetch(self, staging: Any, size: int) -> NDArray[np.uint8]:
        """Wait for the bytes that were copied into `staging`. Raises if any pass has not run."""
        receipt = self._buffer("receipt")
        self._commands().copy_buffer_to_buffer(receipt, 0, staging, size, _RECEIPT_BYTES)
        self.submit()
        seconds = patience_for(self._unanswered, self.device.adapter.kind)
        try:
            data = read_back(staging, size + _RECEIPT_BYTES, seconds)
        except NoAnswerError:
            # Releasing a buffer or the device would wait too, so they are kept, even at exit.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object((self, staging)))
            raise
        self._unanswered = 0
        self.traffic.update({"read-backs": 1, "bytes read": size})
        if data[size:].view(np.uint32)[0] != self._passes:
            raise wgpu.GPUError("the system dropped some of its work")
        return data[:size]

    def _commands(self) -> Any:
        """Return the encoder, after ending any compute pass."""
        if self._compute:
            self._end_pass()
        self._encoder = self._encoder or self._handle.create_command_encoder()
        return self._encoder

    def _end_pass(self) -> None:
        """End the compute pass with a dispatch that signs the receipt, as receipt.wgsl explains."""
        self._passes += 1
        kernel = self.device.kernel("sign_receipt")
        header = 0, 1, 0, 0, 0
        bind_group = self._bind_group("sign_receipt", kernel, 0, {})
        self._dispatch(kernel, bind_group, 1, (header, self._passes))
        self._compute.end()
        self._compute = None
        self.traffic["receipts"] += 1

    def _buffer(self, name: str) -> Any:
        """Return a buffer. One that a kernel names, but that nothing has filled, is made now."""
        if not self.size(name):
            self.reserve(name, 1)
        return self._buffers[_SHARED.get(name, name)]

    def _bind_group(self, name: str, kernel: Kernel, page: int, bound: dict[str, str]) -> Any:
        key = name, page, *bound.values()
        if key not in self._bind_groups:
            bound = bound | {"pairs": f"pairs {page}"}
            buffers = [self._buffer(bound.get(each, each)) for each in kernel.shader.buffers]
            resources = [{"buffer": self._uniforms, "size": _CALL_BYTES}]
            resources += [{"buffer": each} for each in buffers]
            entries = [{"binding": k, "resource": each} for k, each in enumerate(resources)]
            group = self._handle.create_bind_group(layout=kernel.layout, entries=entries)
            self._bind_groups[key] = group, buffers
        return self._bind_groups[key][0]
