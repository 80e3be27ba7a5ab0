"""Filling the liquids' shapes with particles."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from .arrays import Floats
from .errors import FlotsamError
from .geometry.mesh import Mesh
from .geometry.tree import contains
from .scene import Body, Liquid, Obstacle, Scene
from .state import Particles
from .units import Units

_SLAB_POINTS = 2_000_000  # Lattice points tested at once.


def fill(scene: Scene, units: Units) -> list[Particles]:
    """One particle for each unit of volume in a liquid and in no solid, by mass of liquid."""
    solids, masses, culprit = filled_solids(scene, units), [], None
    for bounds, liquids in _touching_groups(scene.liquids, units):
        positions, velocities = [], []
        for points in _lattice(bounds):
            for liquid, mesh in liquids:
                inside = contains(mesh, points)
                found, points = points[inside], points[~inside]
                for name, solid in solids:
                    buried = contains(solid, found)
                    found, culprit = found[~buried], name if buried.any() else culprit
                positions.append(found)
                velocities.append(np.broadcast_to(units.vector(liquid.velocity), found.shape))
        if sum(map(len, positions)):
            masses.append(Particles.at(np.concatenate(positions), np.concatenate(velocities)))
    if not (masses or scene.inflows):
        name = scene.liquids[0].name
        raise FlotsamError(
            f'Liquid "{name}" lies inside the solid "{culprit}"; move it out, or hollow the solid'
            if culprit
            else f'Liquid "{name}" holds no particle; enlarge it, or lower the spacing',
            name,
        )
    return masses


def filled_solids(scene: Scene, units: Units) -> list[tuple[str, Mesh]]:
    """The names and meshes of the solids that no liquid may start in."""
    parts: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies)
    meshes = [(part.name, units.mesh(part.mesh)) for part in parts]
    return [(name, mesh) for name, mesh in meshes if not mesh.is_vessel(units.up)]


def _touching_groups(
    liquids: tuple[Liquid, ...], units: Units
) -> list[tuple[Floats, list[tuple[Liquid, Mesh]]]]:
    """Liquids that touch share one lattice, so that no seam shows. Returns (box, members)."""
    groups: list[tuple[Floats, list[tuple[Liquid, Mesh]]]] = []
    for liquid in liquids:
        mesh = units.mesh(liquid.mesh)
        box, members = mesh.bounds.clip(*units.inside), [(liquid, mesh)]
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


def _lattice_counts(size: Floats) -> tuple[int, ...]:
    """Points along each side: cells that are nearly cubes and hold nearly one unit of volume."""

    def misfit(counts: tuple[int, ...]) -> float:
        stretch = np.log(size / counts)
        return float(abs(stretch.sum()) + 3 * (stretch**2).sum())

    spreads = ((round(side), 1 + int(min(side / 12, 6))) for side in size)
    return min(product(*(range(max(n - by, 1), n + by + 1) for n, by in spreads)), key=misfit)


def _lattice(bounds: Floats) -> Iterator[Floats]:
    """Slabs of lattice points fitted to a box."""
    size = bounds[1] - bounds[0]
    nx, ny, nz = _lattice_counts(size)
    step = size / (nx, ny, nz)
    for slab in np.array_split(np.arange(nz), min(-(-nx * ny * nz // _SLAB_POINTS), nz)):
        index = np.stack(np.meshgrid(np.arange(nx), np.arange(ny), slab), -1).reshape(-1, 3)
        # A point exactly on a face would be inside or out by rounding alone.
        yield bounds[0] + (index + 0.5) * step + (1e-4, 2e-4, 3e-4)
