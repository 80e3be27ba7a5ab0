"""A frame's surface, step by step."""

from collections.abc import Iterable, Sequence

import numpy as np

from ....solver.definitions.arrays import Floats, Ints
from ....solver.geometry.mesh import Mesh
from ....solver.numerics.neighbours.points import sums_at
from ....solver.settings import DomainSettings
from ...formats.layers import DROP, FREE, WALL, Surface
from ...scales import Scales
from ..colliders import Collider, clip_segments
from ..liquid import FrameLiquid, ramps
from .anisotropy import find_anisotropy
from .attributes import Columns, Part, attributes_of
from .drops import find_drops
from .fairing import faired, shrink_to
from .hiding import hide_nodes
from .marching import Blocks, march, sample_density, split_density
from .samples import find_samples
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
    """`liquid_numbers` says which liquid each source gives."""
    numbers = None
    if settings.use_separate_surfaces and any(liquid_numbers) and liquid.traced:
        numbers = np.array(liquid_numbers, np.uint32)[liquid.traced["source"]]
    builder = _Builder(liquid, solids, settings, numbers)
    samples = builder.samples
    blocks = sample_density(samples.grid, samples.volume, round(2 * settings.surface_detail))
    hide_nodes(blocks, samples, solids, liquid.units.half_tank)
    bodies: Iterable[tuple[int, Blocks]] = [(0, blocks)]
    if numbers is not None:
        bodies = split_density(samples.grid, samples.volume, blocks, numbers[samples.particle])
    parts = [*(builder.body(*each, keeps_calm_level) for each in bodies), builder.drops()]
    mesh = Mesh.joined([each for each, _ in parts])
    columns = {name: np.concatenate([each[name] for _, each in parts]) for name in parts[0][1]}
    position, columns["velocity"] = liquid.in_world(mesh.vertices, columns["velocity"])
    return Surface(position, mesh.triangles.astype(np.int32, copy=False), **columns)


class _Builder:
    """If liquids get separate surfaces, `numbers` (n,) says which liquid each particle is."""

    def __init__(
        self,
        liquid: FrameLiquid,
        solids: list[Collider],
        settings: DomainSettings,
        numbers: Ints | None,
    ) -> None:
        self._liquid = liquid
        self._solids = solids
        self._settings = settings
        self._numbers = numbers
        self._scales = Scales.of(liquid.units)
        self._shapes = find_anisotropy(liquid, self._scales.breakup)
        self.samples = find_samples(liquid, self._shapes, solids, self._scales.breakup)

    def body(self, number: int, blocks: Blocks, keeps_calm_level: bool) -> tuple[Mesh, Columns]:
        """Mesh all of one liquid but its drops."""
        liquid = self._liquid
        solids = self._solids
        shapes = self._shapes
        samples = self.samples
        half = liquid.units.half_tank
        count = len(liquid.position)
        scales = self._scales
        vertices, triangles, anchors = march(samples.grid, blocks)
        walls = clip_segments(solids, half, anchors, vertices)
        contact = Contact(Mesh(vertices, triangles), anchors, walls, solids, half)
        is_own = np.ones(count, bool) if self._numbers is None else self._numbers == number
        is_submerged = np.zeros(len(vertices), bool)
        if not is_own.all():
            is_submerged = sums_at(samples.grid, samples.volume, vertices) > _SUBMERGED
        is_inner = is_submerged & ~walls.any(axis=1)

        vertices = contact.with_waterline()
        values, (smoothable, *shares) = self._read(vertices)
        thin, thick, excess = np.multiply(shares, ~is_inner)
        rounds = round(_ROUNDS * self._settings.surface_smoothing * (blocks.side / 2) ** 2)
        if is_inner.any():
            mobility = is_submerged.astype(float)
            vertices = faired(vertices, triangles, walls, mobility, _INNER * rounds)
        mesh = Mesh(faired(vertices, triangles, walls, smoothable.clip(0.05, 1), rounds), triangles)
        thin_down(shapes, samples, count, np.flatnonzero(thin), walls, mesh)
        lower_films(solids, half, excess * ~walls.any(axis=1), mesh.vertices)
        moving = ramps(np.linalg.norm(values[:, :3], axis=1) / scales.fall_speed, 0.05, 0.6)
        in_drops = ((1 - shapes.attached) * is_own[shapes.particle]).sum() * scales.drop_width**3
        volume = np.count_nonzero(is_own) - in_drops
        if keeps_calm_level:
            volume *= _CALM
            thick = thick * moving
        shrink_to(volume, mesh, walls, thick)
        vertices, walls = contact.pressed(mesh.vertices)

        part = Part(liquid, samples, Mesh(vertices, triangles), is_own)
        kind = np.where(walls.any(axis=1) | is_inner, WALL, FREE).astype(np.uint32)
        columns = {"velocity": values[:, :3], "vorticity": values[:, 3], "kind": kind}
        if self._numbers is not None:
            beyond = part._replace(is_own=~is_own).commonest(self._numbers) + 1
            columns |= {"liquid": np.full_like(beyond, number), "neighbor": beyond * is_inner}
        return part.mesh, columns | attributes_of(part)

    def drops(self) -> tuple[Mesh, Columns]:
        liquid = self._liquid
        numbers = self._numbers
        mesh, owner = find_drops(
            liquid, self._shapes, self._solids, self._scales, self._settings.drop_size
        )
        columns = {"velocity": liquid.velocity[owner, :3], "vorticity": liquid.vorticity[owner]}
        columns["kind"] = np.full(len(owner), DROP, np.uint32)
        if numbers is not None:
            columns |= {"liquid": numbers[owner], "neighbor": 0 * numbers[owner]}
        part = Part(liquid, self.samples, mesh, np.ones(len(liquid.id), bool), owner)
        return mesh, columns | attributes_of(part)

    def _read(self, vertices: Floats) -> tuple[Floats, Floats]:
        """Return the velocity and the vorticity (v, 4), and four shares (4, v), at the vertices.

        The shares say how smoothable, thin and thick the liquid is, and give a film's excess.
        """
        liquid = self._liquid
        shapes = self._shapes
        samples = self.samples
        shares = np.ones((3, len(liquid.position)), np.float32) * [[1], [0], [1]]
        slender = np.maximum.reduce([shapes.thin, shapes.form.tube, shapes.stretch])
        thin = shapes.form.flattening + shapes.form.tube
        thick = shapes.smoothable * (1 - slender)
        shares[:, shapes.particle] = shapes.smoothable, thin, thick
        excess = film_excess(liquid, shapes, self._solids)
        own = *liquid.velocity.T[:3], liquid.vorticity, *shares, excess
        values = samples.grid.interpolated([each[samples.particle] for each in own], vertices)
        return values[:4].T, values[4:]
