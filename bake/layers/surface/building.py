"""A frame's surface, step by step."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints, rows_of
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.simd.access import load, store_lanes
from ....solver.numerics.simd.compiler import parallel, prange
from ....solver.numerics.simd.vectors import WIDTH, halves, vec
from ....solver.settings import DomainSettings
from ...formats.layers import FREE, WALL, Surface
from ...scales import Scales
from ..colliders import Collider
from ..liquid import FrameLiquid, lengths, ramps
from .anisotropy import Anisotropy, find_anisotropy
from .attributes import Columns, Part, attributes_of
from .blocks import Blocks, sample_density, split_density
from .drops.adding import with_drops
from .fairing import fair, shrink_to
from .fans import Fans
from .hiding import hide_nodes
from .marching import march
from .nearby import densities_at, interpolated
from .samples import Samples, find_samples
from .thinning import film_excess, lower_films, thin_down
from .walls import Contact

_ROUNDS = 4.5  # Rounds of fairing at a smoothing of 1, for each vertex in a square spacing.
_INNER = 5  # Times as many rounds between liquids, where no pressure evens the particles out.
_CALM = 1.01  # A calm pool's mesh may be this much too large, and keeps its level.
_SUBMERGED = 0.6  # The density past which a vertex lies on another liquid, and not in the air.
_VORTICITY, _SMOOTHABLE, _THIN = 3, 4, 5  # Lanes of what is read at the vertices.


def build_surface(
    liquid: FrameLiquid,
    solids: list[Collider],
    settings: DomainSettings,
    keeps_calm_level: bool = True,
) -> Surface:
    """Mesh a frame's liquid and drops."""
    numbers = liquid.numbers
    scales = Scales.of(liquid.units)
    shapes = find_anisotropy(liquid, scales.breakup)
    samples = find_samples(liquid, shapes, solids, scales.breakup)
    builder = _Builder(liquid, solids, settings, scales, shapes, samples)
    parts = [builder.body(*each, keeps_calm_level) for each in builder.marched()]
    mesh, columns = parts[0]
    if len(parts) > 1:
        mesh = Mesh.joined([each for each, _ in parts])
        columns = {name: np.concatenate([each[name] for _, each in parts]) for name in columns}
    position, columns["velocity"] = liquid.in_world(mesh.vertices, columns["velocity"])
    surface = Surface(position, mesh.triangles.astype(np.int32, copy=False), **columns)
    del parts, mesh  # The drops need their room.
    return with_drops(surface, liquid, shapes, samples, solids, numbers, settings.drop_size)


class _Builder(NamedTuple):
    """What the parts of a frame's surface are made from."""

    liquid: FrameLiquid
    solids: list[Collider]
    settings: DomainSettings
    scales: Scales
    shapes: Anisotropy
    samples: Samples

    @property
    def _side(self) -> int:
        """Count the nodes along a cell."""
        return round(2 * self.settings.surface_detail)

    def marched(self) -> list[tuple[int, Floats, Ints, Floats]]:
        """Return each separate liquid's number, and its mesh as `march` gives it."""
        liquid, samples = self.liquid, self.samples
        blocks = sample_density(liquid, samples, self._side)
        hide_nodes(blocks, samples, self.solids, liquid.units.half_tank)
        bodies: Iterable[tuple[int, Blocks]] = [(0, blocks)]
        if liquid.numbers is not None and len(samples.particle):
            bodies = split_density(samples, blocks, liquid.numbers[samples.particle])
        return [(number, *march(samples.grid, each)) for number, each in bodies]

    def body(
        self,
        number: int,
        vertices: Floats,
        triangles: Ints,
        anchors: Floats,
        keeps_calm_level: bool,
    ) -> tuple[Mesh, Columns]:
        """Finish the mesh of all of one liquid but its drops."""
        liquid, shapes, samples = self.liquid, self.shapes, self.samples
        half = liquid.units.half_tank
        numbers = liquid.numbers
        contact = Contact(vertices, Fans.of(triangles, len(vertices)), anchors, self.solids, half)
        is_own = np.ones(len(liquid.position), bool) if numbers is None else numbers == number
        is_submerged = np.zeros(len(vertices), bool)
        if not is_own.all():
            is_submerged = (
                densities_at(samples.grid, samples.volume, rows_of(vertices)) > _SUBMERGED
            )
        is_inner = is_submerged & ~contact.is_on_wall

        vertices = contact.vertices
        values = self._read(vertices)
        values[is_inner, _THIN:] = 0
        smoothable, thin, thick, excess = values.T[_SMOOTHABLE:]
        rounds = round(_ROUNDS * self.settings.surface_smoothing * (self._side / 2) ** 2)
        if is_inner.any():
            fair(vertices, contact, is_submerged.astype(np.float32), _INNER * rounds)
        fair(vertices, contact, smoothable.clip(0.05, 1), rounds)
        thin_down(shapes, samples, len(is_own), np.flatnonzero(thin > 0), contact, vertices)
        lower_films(self.solids, half, excess * ~contact.is_on_wall, vertices)
        loose = ((1 - shapes.attached) * is_own[shapes.particle]).sum()
        volume = np.count_nonzero(liquid.whole.is_of(number)) - loose * self.scales.drop_width**3
        shares = thick.copy()
        if keeps_calm_level:
            volume *= _CALM
            shares *= ramps(lengths(values) / self.scales.fall_speed, 0.05, 0.6)
        shrink_to(volume, vertices, contact, shares)
        is_on_wall = contact.press()

        part = Part(liquid, samples, Mesh(vertices, triangles), is_own, number=number)
        kind = np.where(is_on_wall | is_inner, np.uint32(WALL), np.uint32(FREE))
        columns = {"velocity": values, "vorticity": values[:, _VORTICITY].copy(), "kind": kind}
        if numbers is not None:
            beyond = part._replace(is_own=~is_own).commonest(numbers) + 1
            columns |= {"liquid": np.full_like(beyond, number), "neighbor": beyond * is_inner}
        return part.mesh, columns | attributes_of(part)

    def _read(self, vertices: Floats) -> Floats:
        """Return the velocity, the vorticity and four shares (v, 8) at the vertices.

        The shares say how smoothable, thin and thick the liquid is, and give a film's excess.
        """
        liquid, shapes = self.liquid, self.shapes
        slender = np.maximum.reduce([shapes.thin, shapes.form.tube, shapes.stretch])
        thin = shapes.form.flattening + shapes.form.tube
        thick = shapes.smoothable * (1 - slender)
        excess = film_excess(liquid, shapes, self.solids)
        table = np.empty((len(liquid.position), WIDTH), np.float32)
        _tabulate_bulk(liquid.velocity, liquid.vorticity, table)
        shares = shapes.smoothable, thin, thick, excess
        table[shapes.particle, _SMOOTHABLE:] = np.column_stack(shares)
        return interpolated(self.samples.grid, table, vertices, self.samples.particle)


@parallel
def _tabulate_bulk(velocity: Floats, vorticity: Floats, table: Floats) -> None:
    """Write the rows (n, 8) that particles have in the bulk, which is smoothable and thick."""
    for i in prange(len(table)):
        store_lanes(table, i, halves(load(velocity, i), vorticity[i], vec(1, 0, 1), 0))
