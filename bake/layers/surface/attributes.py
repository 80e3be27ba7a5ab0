"""What a surface shows of its particles. `Surface` declares each of these attributes."""

import math
from typing import Any, NamedTuple

import numpy as np

from ....solver.definitions.arrays import Flags, Floats, Ints
from ....solver.features.tracers.pigments import color_of
from ....solver.geometry.mesh import Mesh, transform
from ....solver.numerics.simd.vectors import WIDTH
from ..liquid import FrameLiquid
from .depth_color import absorbed
from .nearby import interpolated, table_of
from .samples import Samples

Columns = dict[str, Any]  # Arrays with a row for each vertex, by their names in a `Surface`.


class Part(NamedTuple):
    """A part of the surface, in solver units: the mesh of one body of liquid, or all the drops."""

    liquid: FrameLiquid
    samples: Samples
    mesh: Mesh
    is_own: Flags  # (n,) whether each particle counts
    drops: Ints | None = None  # (v,) the particle that each vertex belongs to, if these are drops
    number: int = 0  # of the liquid, if it is a body

    def mean(self, *columns: Floats) -> Floats:
        """Take up to seven of the particles' values (n,) to the vertices, as (columns, v)."""
        if self.drops is not None:
            return np.array([each[self.drops] for each in columns])
        sums = self._sums([1.0 * self.is_own, *(each * self.is_own for each in columns)])
        return sums[1:] / sums[0].clip(1e-30)

    def commonest(self, labels: Ints) -> Ints:
        """Return the commonest of the particles' labels (n,) round each vertex."""
        if self.drops is not None:
            return labels[self.drops]
        present = np.flatnonzero(np.bincount(labels[self.is_own]))
        best = np.zeros(len(self.mesh.vertices), np.uint32)
        most = -1.0
        for first in range(0, len(present), WIDTH):
            some = present[first : first + WIDTH]
            shares = self._sums([self.is_own & (labels == each) for each in some])
            best = np.where(shares.max(axis=0) > most, some[shares.argmax(axis=0)], best)
            most = np.maximum(most, shares.max(axis=0))
        return best.astype(np.uint32)

    def _sums(self, columns: list[Floats]) -> Floats:
        grid, _, particle, _ = self.samples
        values = interpolated(grid, table_of(columns), self.mesh.vertices, particle, is_sharp=True)
        return values.T[: len(columns)]


def attributes_of(part: Part) -> Columns:
    liquid = part.liquid
    traced = liquid.traced
    found: Columns = {}
    if "source" in traced:
        found["source"] = part.commonest(traced["source"])
    if "color" in traced:
        found["color"], found["depth_color"] = _colors(part, traced["color"])
    if "age" in traced and part.drops is not None:
        found |= {name: traced[name][part.drops] for name in ("age", "rest_position")}
    elif "age" in traced:
        to_world = liquid.units.to_world
        travel = transform(to_world, liquid.position[:, :3]) - traced["rest_position"]
        means = part.mean(traced["age"], *travel.T)
        rest_position = transform(to_world, part.mesh.vertices) - means[1:].T
        found |= {"age": means[0], "rest_position": rest_position.astype(np.float32)}
    return found


def _colors(part: Part, colors: Floats) -> tuple[Floats, Floats]:
    """Return the colour at the vertices, and the colour that the liquid under them lets through."""
    pigments = part.liquid.pigments
    if part.drops is not None:
        size = math.cbrt(len(part.liquid.whole.order))
        return colors[part.drops], color_of(pigments[part.drops] / size)
    depth = absorbed(part.liquid, part.number, part.mesh)
    return color_of(part.mean(*pigments.T).T), color_of(depth)
