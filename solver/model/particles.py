"""The particle arrays, and the state that a resume needs."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..definitions.arrays import Floats, Ints

State = dict[str, NDArray[Any]]  # All that a resume needs, by name.


def array(dtype: DTypeLike, *shape: int, start: float = 0) -> Any:
    """Declare a particle array: each particle's type and shape, and a new one's value."""
    return field(metadata={"dtype": dtype, "shape": shape, "start": start})


@dataclass
class Particles:
    """An array that is declared here is emitted, sorted, removed and saved with the others.

    All are in solver units. The fourth lane of `position` and `velocity` is padding.
    """

    id: Ints = array(np.uint32)
    position: Floats = array(np.float32, 4)
    velocity: Floats = array(np.float32, 4)
    pressure: Floats = array(np.float32)  # over the rest density
    density_impulse: Floats = array(np.float32)  # DFSPH's last density solve, for a warm start
    density: Floats = array(np.float32, start=1)  # at the last step, in DFSPH
    step_rate: Floats = array(np.float32)  # the steps a second that it needs, in WCSPH
    idle_time: Floats = array(np.float32)  # seconds since it was last active, in WCSPH
    source: Ints = array(np.uint32)  # its place in `Scene.sources`

    @classmethod
    def at(cls, position: Floats, velocity: Floats) -> Self:
        """Make particles from arrays (n, 3), numbered from 0."""
        count = len(position)
        declared = (each.metadata for each in fields(cls))
        new = cls(*(np.full((count, *d["shape"]), d["start"], d["dtype"]) for d in declared))
        new.id[:] = np.arange(count)
        new.position[:, :3], new.velocity[:, :3] = position, velocity
        return new

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """Join the parts into one, and number the particles afresh."""
        whole = cls.at(np.empty((0, 3)), np.empty((0, 3)))
        whole.extend(*parts)
        whole.id[:] = np.arange(len(whole))
        return whole

    @classmethod
    def from_state(cls, state: State) -> Self:
        """An array that an older state lacks starts as it does for new particles."""
        new = cls.at(state["particle_position"][:, :3], state["particle_velocity"][:, :3])
        for name, values in vars(new).items():
            values[:] = state.get(f"particle_{name}", values)
        return new

    @classmethod
    def viewing(cls, state: State) -> Self:
        """Wrap the arrays of a whole state, without copying them."""
        first = np.broadcast_to(np.uint32(0), len(state["particle_id"]))
        state = {"particle_source": first} | state
        return cls(*(state[f"particle_{each.name}"] for each in fields(cls)))

    def state(self) -> State:
        """Copy the arrays. `source` is left out while all the particles have the first one."""
        needed = (name for name in vars(self) if name != "source" or self.source.any())
        return {f"particle_{name}": getattr(self, name).copy() for name in needed}

    def __len__(self) -> int:
        return len(self.id)

    def extend(self, *more: Self) -> None:
        for name in vars(self):
            setattr(self, name, np.concatenate([getattr(each, name) for each in (self, *more)]))

    def take(self, order: Ints) -> Self:
        """Copy the particles in these rows, in this order."""
        return type(self)(*(values[order] for values in vars(self).values()))
