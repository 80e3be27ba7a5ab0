"""Where the part of the open sea that has particles is, and how it travels."""

import numpy as np

from ...definitions.arrays import Floats, Ints
from ...errors import FlotsamError
from ...geometry.mesh import transform
from ...parts import on_frame
from ...stepping.driver import Run
from .extent import Extent
from .lattice import PITCH
from .spectrum import Spectrum


class Patch:
    """The patch is a box of the lattice's cells, and moves a cell at a time.

    A time is given as the seconds `ahead` of the run's.
    """

    def __init__(self, run: Run, spectrum: Spectrum) -> None:
        scene = run.scene
        self.run = run
        self.extent = Extent(scene, run.units)
        self.centre = np.zeros(2)  # in the lattice, which drifts with the current
        self._spectrum = spectrum
        names = [body.name for body in scene.bodies]
        self._body = scene.followed and run.solids.boundaries.bodies[names.index(scene.followed)]
        self._first_place = self._place_of_followed(0.0)
        if scene.start:
            self.centre -= self.origin()[:2]
        if scene.start and scene.start.patch:
            begun = transform(run.units.from_world, np.array(scene.start.patch))[:2]
            self._first_place -= begun
            self.centre += begun

    @property
    def cells(self) -> Ints:
        return self.extent.cells(self.centre)

    def origin(self, ahead: float = 0.0) -> Floats:
        """Return the lattice's origin (3,), which lies at the sea's level."""
        drift = self._spectrum.drift(self.run.frame, self.run.seconds + ahead)
        return drift + (0, 0, self._spectrum.level)

    def box(self, ahead: float = 0.0) -> Floats:
        """Return the corners (2, 3) of its rest positions."""
        return self.origin(ahead) + self.cells * PITCH

    def follow(self, ahead: float) -> None:
        """Move after what it follows. A body has some play, to go to and fro with the waves."""
        units = self.run.units
        place = self._place_of_followed(ahead) - self._first_place
        play = min(1 + 2 * self._spectrum.rms_height, self.extent.zone.min()) if self._body else 0
        aim = place - self.origin(ahead)[:2]
        if np.isfinite(aim).all():
            self.centre = self.centre.clip(aim - play, aim + play)
        if np.abs(self.box(ahead)).max() > 0.98 * units.half_tank[0]:
            name = self.run.scene.tank.name
            far = np.abs(place).max() * units.spacing
            fault = f"has gone {far:,.0f} m, which is as far as its spacing allows"
            raise FlotsamError(f'Domain "{name}" {fault}; raise that, or shorten the shot', name)

    def _place_of_followed(self, ahead: float) -> Floats:
        run = self.run
        if self._body:
            return run.solids.poses.centre[self._body, :2].copy()
        if (route := run.scene.route) is None:
            return np.zeros(2)
        now, later = (run.units.vector(on_frame(route, run.frame + k))[:2] for k in (0, 1))
        return now + (later - now) * (run.seconds + ahead) / run.interval
