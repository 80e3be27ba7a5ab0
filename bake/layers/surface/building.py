"""A frame's surface, step by step."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.neighbours.points import sums_at
from ....solver.settings import DomainSettings
from ...formats.layers import FREE, WALL, Surface
from ...scales import Scales
from ..colliders import Collider, clip_segments
from ..liquid import FrameLiquid, ramps
from .anisotropy import Anisotropy, find_anisotropy
from .attributes import Columns, Part, attributes_of
from .drops import with_drops
from .fairing import faired, shrink_to
from .hiding import hide_nodes
from .marching import Blocks, march, sample_density, split_density
from .samples import Samples, find_samples
from .thinning import film_excess, lower_films, thin_down
from .walls import Contact

_ROUNDS = 4.5  # Rounds of fairing at a smoothing of 1, for each vertex in a square spacing.
_INNER = 5  # Times as many rounds between liquids, where no pressure evens the particles out.
_CALM = 1.01  # A calm pool's mesh may be this much too large, and keeps its level.
_SUBMERGED = 0.6  # The density past which a vertex lies on another liquid, and not in the air.


def build_surface(
    liquid: FrameLiquid,
    solids: list[Collider],
    settings: DomainSettings,
    liquid_numbers: Sequence[int] = (0,),
    keeps_calm_level: bool = True,
) -> Surface:
    """Mesh a frame's liquid and drops. `liquid_numbers` says which liquid each source gives."""
    numbers = None
    if settings.use_separate_surfaces and any(liquid_numbers) and liquid.traced:
        numbers = np.array(liquid_numbers, np.uint32)[liquid.traced["source"]]
    scales = Scales.of(liquid.units)
    shapes = find_anisotropy(liquid, scales.breakup)
    samples = find_samples(liquid, shapes, solids, scales.breakup)
    blocks = sample_density(samples.grid, samples.volume, round(2 * settings.surface_detail))
    hide_nodes(blocks, samples, solids, liquid.units.half_tank)
    bodies: Iterable[tuple[int, Blocks]] = [(0, blocks)]
    if numbers is not None:
        bodies = split_density(samples.grid, samples.volume, blocks, numbers[samples.particle])
    builder = _Builder(liquid, solids, settings, numbers, scales, shapes, samples)
    parts = [builder.body(*each, keeps_calm_level) for each in bodies]
    mesh = Mesh.joined([each for each, _ in parts])
    columns = {name: np.concatenate([each[name] for _, each in parts]) for name in parts[0][1]}
    position, columns["velocity"] = liquid.in_world(mesh.vertices, columns["velocity"])
    surface = Surface(position, mesh.triangles.astype(np.int32, copy=False), **columns)
    return with_drops(surface, liquid, shapes, samples, solids, numbers, settings.drop_size)


class _Builder(NamedTuple):
    """What the parts of a frame's surface are made from."""

    liquid: FrameLiquid
    solids: list[Collider]
    settings: DomainSettings
    numbers: Ints | None  # (n,) which liquid each particle is, if they get separate surfaces
    scales: Scales
    shapes: Anisotropy
    samples: Samples

    def body(self, number: int, blocks: Blocks, keeps_calm_level: bool) -> tuple[Mesh, Columns]:
        """Mesh all of one liquid but its drops."""
        half = self.liquid.units.half_tank
        count = len(self.liquid.position)
        vertices, triangles, anchors = march(self.samples.grid, blocks)
        walls = clip_segments(self.solids, half, anchors, vertices)
        contact = Contact(Mesh(vertices, triangles), anchors, walls, self.solids, half)
        is_own = np.ones(count, bool) if self.numbers is None else self.numbers == number
        is_submerged = np.zeros(len(vertices), bool)
        if not is_own.all():
            is_submerged = sums_at(self.samples.grid, self.samples.volume, vertices) > _SUBMERGED
        is_inner = is_submerged & ~walls.any(axis=1)

        vertices = contact.with_waterline()
        values, (smoothable, *shares) = self._read(vertices)
        thin, thick, excess = np.multiply(shares, ~is_inner)
        rounds = round(_ROUNDS * self.settings.surface_smoothing * (blocks.side / 2) ** 2)
        if is_inner.any():
            mobility = is_submerged.astype(float)
            vertices = faired(vertices, triangles, walls, mobility, _INNER * rounds)
        mesh = Mesh(faired(vertices, triangles, walls, smoothable.clip(0.05, 1), rounds), triangles)
        thin_down(self.shapes, self.samples, count, np.flatnonzero(thin), walls, mesh)
        lower_films(self.solids, half, excess * ~walls.any(axis=1), mesh.vertices)
        moving = ramps(np.linalg.norm(values[:, :3], axis=1) / self.scales.fall_speed, 0.05, 0.6)
        loose = ((1 - self.shapes.attached) * is_own[self.shapes.particle]).sum()
        volume = np.count_nonzero(is_own) - loose * self.scales.drop_width**3
        if keeps_calm_level:
            volume *= _CALM
            thick = thick * moving
        shrink_to(volume, mesh, walls, thick)
        vertices, walls = contact.pressed(mesh.vertices)

        part = Part(self.liquid, self.samples, Mesh(vertices, triangles), is_own)
        kind = np.where(walls.any(axis=1) | is_inner, WALL, FREE).astype(np.uint32)
        columns = {"velocity": values[:, :3], "vorticity": values[:, 3], "kind": kind}
        if self.numbers is not None:
            beyond = part._replace(is_own=~is_own).commonest(self.numbers) + 1
            columns |= {"liquid": np.full_like(beyond, number), "neighbor": beyond * is_inner}
        return part.mesh, columns | attributes_of(part)

    def _read(self, vertices: Floats) -> tuple[Floats, Floats]:
        """Return the velocity and the vorticity (v, 4), and four shares (4, v), at the vertices.

        The shares say how smoothable, thin and thick the liquid is, and give a film's excess.
        """
        shares = np.ones((3, len(self.liquid.position)), np.float32) * [[1], [0], [1]]
        slender = np.maximum.reduce([self.shapes.thin, self.shapes.form.tube, self.shapes.stretch])
        thin = self.shapes.form.flattening + self.shapes.form.tube
        thick = self.shapes.smoothable * (1 - slender)
        shares[:, self.shapes.particle] = self.shapes.smoothable, thin, thick
        excess = film_excess(self.liquid, self.shapes, self.solids)
        own = *self.liquid.velocity.T[:3], self.liquid.vorticity, *shares, excess
        of_samples = [each[self.samples.particle] for each in own]
        values = self.samples.grid.interpolated(of_samples, vertices)
        return values[:4].T, values[4:]
