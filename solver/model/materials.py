"""The liquids' properties on one frame, in solver units."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import ATMOSPHERE, MIN_TENSION
from ..parts import Fluid, on_frame
from .description import Description

# The columns of `Materials.table`. The last two are shares of the greatest viscosity and tension.
INVERSE_MASS, MASS, VISCOSITY, TENSION = range(4)


class Materials(NamedTuple):
    """The lightest liquid has a mass of 1."""

    table: Floats  # (sources, 4), or one row if all the particles are alike
    is_mixed: bool  # whether the table has a row for each source
    ghost: int  # the source of an open boundary's ghosts, whose inverse mass is 0; 0 if it has none
    viscosity: float  # ν of the thickest liquid, at a mass of 1
    tension: float  # the greatest surface tension; 0 while it is negligible beside the weight
    interface_tension: float  # the same, for the tension between two liquids
    atmosphere: float  # its pressure
    first_fluid: Fluid  # the first source's, in SI units
    first_viscosity: float  # that liquid's on this frame, in Pa·s

    @classmethod
    def of(cls, scene: Description, frame: int, spacing: float, g: float) -> "Materials":
        """Work them out for a frame counted from 0, whose gravity is `g`."""
        boundary = scene.open_boundary
        is_mixed = scene.is_mixed or bool(boundary)
        fluids = scene.fluids if is_mixed else scene.fluids[:1]
        if boundary:
            fluids = (*fluids, fluids[boundary.source])
        rows = [(e.density, on_frame(e.viscosities, frame), e.surface_tension) for e in fluids]
        densities, viscosities, tensions = np.array(rows).T
        lightest = float(densities.min())
        shares = (each / (each.max() or 1) for each in (viscosities, tensions))
        table = np.column_stack([lightest / densities, densities / lightest, *shares]).astype("f4")
        if boundary:
            table[-1, INVERSE_MASS] = 0
        mass = lightest * spacing**3
        tension = float(tensions.max()) / mass
        # Only the difference of two liquids' weights works against the tension between them.
        has_interface = any(
            abs(a.surface_tension - b.surface_tension) / mass
            > MIN_TENSION * g * abs(a.density - b.density) / lightest
            for a, b in combinations(fluids, 2)
        )
        return cls(
            table,
            is_mixed,
            ghost=len(scene.sources) if boundary else 0,
            viscosity=float(viscosities.max()) / lightest / spacing**2,
            tension=tension if tension > MIN_TENSION * g else 0.0,
            interface_tension=tension * has_interface,
            atmosphere=ATMOSPHERE / lightest / spacing**2,
            first_fluid=fluids[0],
            first_viscosity=float(viscosities[0]),
        )

    def unmixed(self, sources: Sequence[int]) -> "Materials":
        """Return them as if all the liquid were the runniest of these sources', at a mass of 1."""
        if not self.is_mixed:
            return self
        rows = self.table[sources]
        return self._replace(
            table=np.ones((1, 4), "f4"),
            is_mixed=False,
            ghost=0,
            viscosity=self.viscosity * float((rows[:, VISCOSITY] * rows[:, INVERSE_MASS]).min()),
            tension=self.tension * float((rows[:, TENSION] * rows[:, INVERSE_MASS]).min()),
            interface_tension=0.0,
        )
