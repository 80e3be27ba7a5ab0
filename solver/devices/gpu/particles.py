"""The particles on the device, and the host's copy of them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...definitions.arrays import Floats, Ints
from ...model.particles import Particles
from ..interface import Extremes
from .device.constants import TOO_FAST
from .device.layouts import element_of
from .device.library import attribute_names
from .device.queue import Queue
from .sums import clear_status, read_status

_MEASURED_TOGETHER = 16  # Particles for each lane, so that few contend for the extremes.
_NO_EXTREMES = Extremes(0.0, 0.0, np.array([[np.inf] * 3, [-np.inf] * 3]))
_MARK = 3  # The lane of `position` that tells of a removed particle, as particles.wgsl explains.


class DeviceParticles:
    """The particles' buffers, with a copy on the host that is read back only when it is asked for.

    Removed particles keep their places until the next sort, so `stored` may exceed the length.
    """

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self.stored = 0
        self._count = 0
        self._copy: Particles | None = None
        self._extremes: Extremes | None = None

    def __len__(self) -> int:
        return self._count

    def load(self, particles: Particles) -> None:
        self.stored = self._count = 0
        self.add(particles)
        self._copy = particles

    def add(self, particles: Particles) -> None:
        attributes = np.zeros(len(particles), element_of("attributes"))
        for name, place in _members(attributes, particles).items():
            place[:] = getattr(particles, name)
        particles.position[:, 3] = particles.velocity[:, 3] = 0
        arrays = particles.position, particles.velocity, attributes
        for name, values in zip(("position", "velocity", "attributes"), arrays, strict=True):
            self._queue.reserve(name, self.stored + len(particles), keep=self.stored > 0)
            self._queue.write(name, values, self.stored * element_of(name).itemsize)
        self.stored += len(particles)
        self._count += len(particles)
        self.changed()

    def read(self) -> Particles:
        if self._copy is None:
            queue = self._queue
            count = self.stored
            copy = Particles.at(*np.empty((2, 0, 3)))
            copy.position, copy.velocity = (queue.read(k, count) for k in ("position", "velocity"))
            for name, place in _members(queue.read("attributes", count), copy).items():
                setattr(copy, name, place.copy())
            is_kept = copy.position[:, _MARK] == 0
            self._copy = copy if count == self._count else copy.take(np.flatnonzero(is_kept))
        return self._copy

    def changed(self) -> None:
        self._copy = self._extremes = None

    def extremes(self) -> Extremes:
        if self._extremes is None:
            clear_status(self._queue)
            return self.measure()
        return self._extremes

    def measure(self) -> Extremes:
        """Find the extremes, and count off those removed since the status was cleared."""
        self._extremes = _NO_EXTREMES
        if self._count:
            lanes = -(-self.stored // _MEASURED_TOGETHER)
            self._queue.run("find_extremes", lanes, lanes, self.stored)
            status = read_status(self._queue)
            self._count -= int(status["removed"])
            *corners, speed, rate = _numbers(status["extremes"]).tolist()
            bounds = np.reshape(corners, (2, 3)) * [[-1], [1]]
            if self._count:
                self._extremes = Extremes(speed if speed < TOO_FAST / 2 else math.inf, rate, bounds)
        return self._extremes


def _numbers(words: Ints) -> Floats:
    """Turn words that the shaders' `ordered` has made back into numbers."""
    return np.where(words >> 31, words & 0x7FFFFFFF, ~words).astype(np.uint32).view(np.float32)


def _members(attributes: NDArray[Any], like: Particles) -> dict[str, NDArray[Any]]:
    """View the attributes in the particle arrays' own types. The shaders may see bare words."""
    layout: Any = attributes.dtype.fields
    arrays = {name: getattr(like, name) for name in attribute_names()}
    return {
        name: attributes.getfield(np.dtype((each.dtype, each.shape[1:])), layout[name][1])
        for name, each in arrays.items()
    }
