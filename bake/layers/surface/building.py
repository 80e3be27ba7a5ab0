"""A frame's surface, step by step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.settings import DomainSettings
from ...cache import DROP, FREE, WALL, Surface
from ..attributes import Attributes
from ..colliders import Collider, clip_segments
from ..liquid import FrameLiquid, interpolated, ramps
from ..scales import Scales
from .anisotropy import find_anisotropy
from .drops import find_drops
from .fairing import faired
from .hiding import hide_nodes
from .marching import Blocks, march, sample_field, split_field
from .samples import find_samples, sums_at
from .thinning import film_excess, lower_films, thin_down
from .volume import shrink_to
from .walls import Contact

_ROUNDS = 4.5  # At a smoothing of 1, for each vertex in a square spacing.
_INNER = 5  # Times as many between liquids, where no pressure evens the particles out.
_CALM = 1.01  # A calm pool's mesh may be this much too large, and keeps its level.
_SUBMERGED = 0.6  # The field past which a vertex lies on another liquid, and not in the air.

Columns = dict[str, Any]  # Of vertices, by their names in a `Surface`.


def build_surface(
    liquid: FrameLiquid,
    solids: list[Collider],
    settings: DomainSettings,
    liquid_numbers: Sequence[int] = (0,),
) -> Surface:
    """`liquid_numbers` is the scene's."""
    builder = _Builder(liquid, solids, settings)
    samples, numbers = builder.samples, np.zeros(len(liquid.position), np.uint32)
    blocks = sample_field(samples.grid, samples.volume, round(2 * settings.surface_detail))
    hide_nodes(blocks, samples, solids, liquid.units.half_tank)
    if settings.use_separate_surfaces and any(liquid_numbers):
        numbers = np.array(liquid_numbers, np.uint32)[liquid.traced["source"]]
        fields = split_field(samples.grid, samples.volume, blocks, numbers[samples.source])
        parts = [builder.body(field, numbers, number) for number, field in fields]
        parts.append(builder.drops(numbers))
    else:
        parts = [builder.body(blocks), builder.drops()]
    mesh = Mesh.joined([each for each, _ in parts])
    columns = {name: np.concatenate([each[name] for _, each in parts]) for name in parts[0][1]}
    position, columns["velocity"] = liquid.in_world(mesh.vertices, columns["velocity"])
    return Surface(position, mesh.triangles.astype(np.int32, copy=False), **columns)


class _Builder:
    """Where liquids are to be apart, `numbers` (n,) says which each particle is."""

    def __init__(
        self, liquid: FrameLiquid, solids: list[Collider], settings: DomainSettings
    ) -> None:
        self._liquid, self._solids, self._settings = liquid, solids, settings
        self._scales = scales = Scales(liquid.units)
        self._shapes = find_anisotropy(liquid, scales.breakup)
        self.samples = samples = find_samples(liquid, self._shapes, solids, scales.breakup)
        self._attributes = (
            Attributes(liquid, samples.grid, samples.source) if liquid.traced else None
        )

    def body(
        self, blocks: Blocks, numbers: Ints | None = None, number: int = 0
    ) -> tuple[Mesh, Columns]:
        """Of all but the drops."""
        liquid, solids, shapes, samples = self._liquid, self._solids, self._shapes, self.samples
        half, count, scales = liquid.units.half_tank, len(liquid.position), self._scales
        vertices, triangles, anchors = march(samples.grid, blocks)
        walls = clip_segments(solids, half, anchors, vertices)
        contact = Contact(vertices, triangles, anchors, walls, solids, half)
        is_own = np.ones(count, bool) if numbers is None else numbers == number
        is_submerged = np.zeros(len(vertices), bool)
        if not is_own.all():
            is_submerged = sums_at(samples.grid, samples.volume, vertices) > _SUBMERGED
        is_inner = is_submerged & ~walls.any(axis=1)

        vertices = contact.with_waterline()
        values, (smoothable, *shares) = self._read(vertices)
        thin, thick, excess = np.multiply(shares, ~is_inner)
        rounds = round(_ROUNDS * self._settings.surface_smoothing * (blocks.side / 2) ** 2)
        if is_inner.any():
            vertices = faired(
                vertices, triangles, walls, is_submerged.astype(float), _INNER * rounds
            )
        mesh = Mesh(faired(vertices, triangles, walls, smoothable.clip(0.05, 1), rounds), triangles)
        thin_down(shapes, samples, count, np.flatnonzero(thin), walls, mesh)
        lower_films(solids, half, excess * ~walls.any(axis=1), mesh.vertices)
        moving = ramps(np.linalg.norm(values[:, :3], axis=1) / scales.fall_speed, 0.05, 0.6)
        in_drops = ((1 - shapes.attached) * is_own[shapes.particle]).sum() * scales.drop_width**3
        volume = np.count_nonzero(is_own) - in_drops
        if self._settings.use_open_sea:  # Its level is the ocean's, whether it moves or not.
            shrink_to(volume, mesh, walls, thick)
        else:
            shrink_to(_CALM * volume, mesh, walls, thick * moving)
        vertices, walls = contact.pressed(mesh.vertices)

        mesh, kind = Mesh(vertices, triangles), np.where(walls.any(axis=1) | is_inner, WALL, FREE)
        columns = {"velocity": values[:, :3], "vorticity": values[:, 3], "kind": kind.astype("u4")}
        if self._attributes:
            columns |= self._attributes.of_mesh(mesh, is_own)
            if numbers is not None:
                beyond = self._attributes.commonest(numbers, ~is_own, vertices) + 1
                columns |= {"liquid": np.full_like(beyond, number), "neighbor": beyond * is_inner}
        return mesh, columns

    def drops(self, numbers: Ints | None = None) -> tuple[Mesh, Columns]:
        liquid, size = self._liquid, self._settings.drop_size
        mesh, source = find_drops(liquid, self._shapes, self._solids, self._scales, size)
        columns = {"velocity": liquid.velocity[source, :3], "vorticity": liquid.vorticity[source]}
        columns["kind"] = np.full(len(source), DROP, np.uint32)
        if self._attributes:
            columns |= self._attributes.of_drops(source)
        if numbers is not None:
            columns |= {"liquid": numbers[source], "neighbor": 0 * numbers[source]}
        return mesh, columns

    def _read(self, vertices: Floats) -> tuple[Floats, Floats]:
        """At the vertices: velocity and vorticity (v, 4).

        Also (4, v): how smoothable, thin and thick the liquid is, and a film's excess.
        """
        liquid, shapes, samples = self._liquid, self._shapes, self.samples
        shares = np.ones((3, len(liquid.position)), np.float32) * [[1], [0], [1]]
        thick = shapes.smoothable * (
            1 - np.maximum.reduce([shapes.thin, shapes.tube, shapes.stretch])
        )
        shares[:, shapes.particle] = shapes.smoothable, shapes.flattening + shapes.tube, thick
        excess = film_excess(liquid, shapes, self._solids)
        own = *liquid.velocity.T[:3], liquid.vorticity, *shares, excess
        values = interpolated(samples.grid, [each[samples.source] for each in own], vertices)
        return values[:4].T, values[4:]
