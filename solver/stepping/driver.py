"""How a feature takes part in a simulation on the host. `Stepper` calls what is declared here."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..devices.interface import BackendType
from ..frame import Frame, Traced
from ..model.description import Description
from ..model.particles import Particles, State
from ..model.units import Units
from ..parts import on_frame
from ..rigid.mounts import Mount
from ..rigid.system import SolidSystem
from ..scene import Scene
from ..solids.placement import Motion
from ..solids.tracks import placed_track
from .surroundings import Surroundings, surroundings_of

Kind = TypeVar("Kind", bound="Driver")
Relax = Callable[[Particles], Particles]  # Evens particles out where they stand.


class Run:
    """What the stepper and all the drivers of one simulation share."""

    def __init__(self, scene: Scene, units: Units, backend_type: BackendType) -> None:
        self.scene = scene
        self.units = units
        self.solids = SolidSystem(scene, units)
        self.backend = backend_type(units, self.solids.boundaries)
        self.drivers: list[Driver] = []
        self.mounts: dict[object, Mount] = {}  # by part
        self.scales = self.backend.begin_frame()
        self.frame = 0  # counted from 0
        self.seconds = 0.0  # since that frame
        self.steps = 0
        self.next_id = 0
        self.emitted = 0  # particles
        self.removed = 0

    @property
    def interval(self) -> float:
        """The seconds from the present frame to the next."""
        return float(on_frame(self.scene.intervals, self.frame))

    @property
    def edited(self) -> Description:
        """The scene with Live's edits. Read the arguments that are declared `is_live` from this."""
        return self.units.scene

    def driver(self, kind: type[Kind]) -> Kind | None:
        return next((each for each in self.drivers if isinstance(each, kind)), None)

    def mount(self, part: Any, first: Floats) -> Mount:
        """Make what moves a part from the pose `first`, by its keys, its carrier or Live."""
        subframes = getattr(part, "subframes", None)
        track = placed_track(part.poses, subframes, first, self.scene.intervals, self.units)
        self.mounts[part] = Mount(track, part.carrier, self.solids.bodies)
        return self.mounts[part]

    def add(self, new: Particles) -> None:
        """Give new particles their ids, and hand them to the back end."""
        new.id[:] = self.next_id + np.arange(len(new))
        self.next_id += len(new)
        for driver in self.drivers:
            driver.take_in(new)
        self.backend.add(new)

    def remove(self, rows: Ints) -> None:
        """Remove the particles in these rows of `backend.read()`."""
        if len(rows):
            particles = self.backend.read()
            self.backend.load(particles.take(np.delete(np.arange(len(particles)), rows)))
            self.removed += len(rows)


class Arrival:
    """The liquid on a frame, `seconds` after the one before. That is 0 on the first frame."""

    def __init__(self, run: Run, seconds: float) -> None:
        self._run = run
        self.seconds = seconds

    @cached_property
    def particles(self) -> Particles:
        return self._run.backend.read()

    @cached_property
    def surroundings(self) -> Surroundings:
        """The particles' neighbours and contacts, found on the host when they are first needed."""
        solids = self._run.solids
        position = self.particles.position
        half_tank = self._run.units.half_tank
        return surroundings_of(position, solids.boundaries.bvhs, solids.poses.motion(), half_tank)


class Driver:
    """A folder's `driver.py` defines one subclass, which overrides what it needs.

    The methods are listed in the order in which they are called, and the time is in `run`. All is
    in solver units.
    """

    @classmethod
    def all_for(cls, run: Run) -> list["Driver"]:
        """Make the feature's drivers. That is one, unless each of its parts has its own."""
        return [cls(run)]

    def __init__(self, run: Run) -> None:
        """Set up, while the bodies still stand where they were modelled."""
        self.run = run

    def locate(self) -> None:
        """Finish setting up, now that the bodies stand where they start."""

    def fill(self) -> dict[int, Particles]:
        """Return the first particles of those of the scene's liquids that it fills itself."""
        return {}

    def first_particles(self, filled: Particles, relax: Relax) -> Particles:
        """Return the particles to start with, given those that the liquids were filled with."""
        return filled

    def take_in(self, new: Particles) -> None:
        """Learn of particles that begin now."""

    def clear_frame(self) -> None:
        """Remove particles as a frame begins, before the liquid is measured."""

    def begin_frame(self) -> None:
        """Begin a frame, or the part of one between two turning points of a solid's path."""

    def top_speed(self) -> float:
        """Return the speed that the time step must follow until the next `begin_frame`."""
        return 0.0

    def acceleration(self, points: Floats) -> Floats | float:
        """Return how it accelerates liquid that rests at points (n, 3), in spacings/s², or 0.

        Liquid that a force presses against a wall needs short steps although it does not move.
        """
        return 0.0

    def conditions(self, dt: float, solids: Motion) -> Iterable[object]:
        """Give the records that its stages read with `step.given`. It may push the solids."""
        return ()

    def ghosts(self) -> Particles | None:
        """Return particles for this step alone, which one of its stages removes again."""
        return None

    def finish_step(self, dt: float) -> None:
        """Act after the back end's step, as by adding particles."""

    def end_frame(self) -> None:
        """Act after a frame's last step, before any solid jumps."""

    def arrive(self, arrival: Arrival) -> None:
        """Do what is slow enough to be done once a frame. The first frame has this too."""

    def stats(self) -> dict[str, float]:
        """Return what it adds to the present frame's statistics."""
        return {}

    def columns(self, index: int) -> Callable[[], Traced]:
        """Return what makes its columns for the frame `index`, later and on any thread."""
        return dict

    def adopt(self, frame: Frame, index: int) -> None:
        """Go on from another run's `stats` and `columns`, for a frame counted from 0."""

    def state(self) -> State:
        """Return all that it needs to resume, under names that no other driver uses."""
        return {}

    def restore(self, state: State) -> None:
        """Go back to what `state` returned."""
