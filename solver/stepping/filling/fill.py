"""Filling the liquids' shapes with particles."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...definitions.parameters import SEAM_GAP
from ...errors import FlotsamError
from ...geometry.bvh import Interior
from ...geometry.mesh import Mesh
from ...geometry.topology import wound_alike
from ...model.particles import Particles
from ...model.units import Units
from ...rigid.interiors import Access
from ...rigid.system import SolidSystem
from ...scene import Liquid, Scene

Contains = Callable[[Floats], Flags]
Counts = tuple[int, ...]  # Points along each side of a box.
_Group = tuple[Floats, list[tuple[Liquid, Mesh]]]  # A box, and the liquids in it.

_SLAB_POINTS = 2_000_000  # Lattice points tested at once.
_FEW = 100_000  # On a smaller lattice, the count in a curved shape can be off by several per cent.
_LATTICES_TRIED = 20
_PROBES, _FEW_PROBES = 50_000, 4000
_R3_SEQUENCE = 1.22074408 ** -np.arange(1, 4)  # Its multiples spread evenly through a unit cube.


class Volumes(NamedTuple):
    whole: float  # that a mass of liquid fills
    shares: Floats  # by source, which add up to 1


def fill(
    scene: Scene, units: Units, solids: SolidSystem | None = None, skipped: Collection[int] = ()
) -> list[tuple[Particles, Volumes]]:
    """Fill each separate mass of liquid, less the solids, with a lattice, and measure it.

    The liquids whose numbers are `skipped` are left to a feature.
    """
    liquids = [e for k, e in enumerate(scene.liquids) if k not in skipped and not e.is_in_start]
    interiors = (solids or SolidSystem(scene, units)).interiors
    masses = []
    culprit = ""  # the last solid that kept liquid out

    def reach(liquid: Liquid, mesh: Mesh) -> tuple[Liquid, Contains, Access]:
        shape = Interior(mesh)

        def contains(points: Floats) -> Flags:
            inside = shape.contains(points)
            if liquid.is_fill and liquid.name != scene.tank.name:
                inside[inside] = interiors.held_by(liquid.name, points[inside])
            return inside

        probes = spread_points(mesh.bounds.clip(*units.inside), _FEW_PROBES)
        probes = probes[contains(probes)]
        if liquid.is_fill and not len(probes):
            fault = f'"{liquid.name}" holds no liquid at its Fill Level'
            cure = "close its sides and its bottom, or lower that"
            raise FlotsamError(f"{fault}; {cure}", liquid.name)
        return liquid, contains, interiors.access(liquid.name, probes, contains)

    def liquid_rows(liquids: list[tuple[Liquid, Contains, Access]], points: Floats) -> Floats:
        """Return the position, velocity and source (n, 7) of those points that are liquid."""
        nonlocal culprit
        rows = []
        for liquid, contains, access in liquids:
            inside = contains(points)
            barred, blamed = interiors.out_of_reach(access, points[inside], 0)
            inside[inside] = ~barred
            culprit = blamed or culprit
            found, points = points[inside], points[~inside]
            own = *units.vector(liquid.velocity), scene.liquids.index(liquid)
            rows.append(np.hstack([found, np.tile(own, (len(found), 1))]))
        return np.concatenate(rows)

    for bounds, members in _touching_groups(liquids, units):
        if scene.has_own_fluids:  # A drop of oil in a pool is oil.
            members.sort(key=lambda member: abs(member[1].signed_volume))
        liquid_points = partial(liquid_rows, [reach(*member) for member in members])
        counts, volume = _best_lattice(bounds, liquid_points, scene.has_own_fluids)
        if len(rows := np.concatenate([*map(liquid_points, _lattice(bounds, counts))])):
            volume = volume or len(rows) * float(np.prod(np.ptp(bounds, axis=0) / counts))
            mass = Particles.at(rows[:, :3], rows[:, 3:6])
            mass.source[:] = rows[:, 6]
            if np.ptp(mass.source):
                rows = np.vstack([liquid_points(spread_points(bounds, _PROBES)), rows[:1]])
            masses.append((mass, Volumes(volume, _by_source(rows) / len(rows))))
    if scene.needs_filled_liquid and not (masses or skipped):
        name = scene.liquids[0].name
        if culprit:
            raise inside_solid_error("Liquid", name, culprit)
        cure = "enlarge it, or lower the spacing"
        raise FlotsamError(f'Liquid "{name}" holds no particle; {cure}', name)
    return masses


def inside_solid_error(role: str, name: str, solid: str) -> FlotsamError:
    if not solid:
        return FlotsamError(f'{role} "{name}" lies under the ground; move it up', name)
    cure = "move it out, or set that solid's Inside to Container"
    return FlotsamError(f'{role} "{name}" lies inside the solid "{solid}"; {cure}', name)


def spread_points(bounds: Floats, count: int) -> Floats:
    """Spread points evenly through a box (2, 3)."""
    shares = (0.5 + np.arange(count)[:, None] * _R3_SEQUENCE) % 1
    return bounds[0] + (bounds[1] - bounds[0]) * shares


def _touching_groups(liquids: list[Liquid], units: Units) -> list[_Group]:
    """Liquids that touch share one lattice, so that no seam shows."""
    groups: list[_Group] = []
    for liquid in liquids:
        mesh = wound_alike(units.mesh(liquid.mesh), SEAM_GAP)
        box = mesh.bounds.clip(*units.inside)
        members = [(liquid, mesh)]
        if (box[1] <= box[0]).any():
            continue
        while touching := [
            index
            for index, (other, _) in enumerate(groups)
            if (other[0] < box[1] + 0.5).all() and (box[0] < other[1] + 0.5).all()
        ]:
            other, earlier = groups.pop(touching[0])
            box = np.stack([np.minimum(box[0], other[0]), np.maximum(box[1], other[1])])
            members = earlier + members
        groups.append((box, members))
    return groups


def _best_lattice(
    bounds: Floats, liquid_points: Callable[[Floats], Floats], by_source: bool
) -> tuple[Counts, float]:
    """Pick cells that are nearly cubes, about one for each unit of volume.

    The volume is returned too. It is measured only for a small mass, and is otherwise 0.
    """
    size = bounds[1] - bounds[0]

    def misfit(counts: Counts, excess: float) -> float:
        return float(abs(np.log(excess)) + 3 * (np.log(size / counts) ** 2).sum())

    spreads = ((round(side), 1 + int(min(side / 12, 6))) for side in size)
    choices = product(*(range(max(n - by, 1), n + by + 1) for n, by in spreads))
    best = sorted(choices, key=lambda counts: misfit(counts, np.prod(counts / size)))
    if size.prod() > _FEW:
        return best[0], 0.0
    probes = liquid_points(spread_points(bounds, _PROBES))
    volume = size.prod() * len(probes) / _PROBES

    def true_misfit(counts: Counts) -> float:
        rows = np.concatenate([*map(liquid_points, _lattice(bounds, counts))])
        if not (by_source and len(probes)):
            return misfit(counts, (len(rows) + 0.01) / (volume + 0.01))
        volumes = _by_source(probes) * volume / len(probes)
        found = _by_source(rows, len(volumes))[: len(volumes)]
        return misfit(counts, 1 + np.abs(found - volumes).sum() / volume)

    return min(best[:_LATTICES_TRIED], key=true_misfit), float(volume)


def _by_source(rows: Floats, sources: int = 0) -> Floats:
    return np.bincount(rows[:, 6].astype(int), minlength=sources).astype(float)


def _lattice(bounds: Floats, counts: Counts) -> Iterator[Floats]:
    """Yield the points of a lattice that is fitted to a box, a slab at a time."""
    nx, ny, nz = counts
    step = (bounds[1] - bounds[0]) / counts
    for slab in np.array_split(np.arange(nz), min(-(-nx * ny * nz // _SLAB_POINTS), nz)):
        index = np.stack(np.meshgrid(np.arange(nx), np.arange(ny), slab), -1).reshape(-1, 3)
        # A point exactly on a face would be inside or out by rounding alone.
        yield bounds[0] + (index + 0.5) * step + (1e-4, 2e-4, 3e-4)
