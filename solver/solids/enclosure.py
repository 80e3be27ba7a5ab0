"""What one solid's mesh encloses, and the holes by which liquid could get in. In spacings."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats, Ints
from ..definitions.parameters import HOLE_CLEARANCE, SEAM_GAP
from ..geometry.bvh import Bvh, Interior, build_bvh, winding_of
from ..geometry.mesh import Mesh, area_vectors
from ..geometry.queries import distances
from ..geometry.topology import Topology
from . import parameters

_PROBES = 8  # Round a hole's middle, in case something stands in that.


class Hole(NamedTuple):
    shell: int
    cap: Mesh
    probes: Floats  # (p, 3) places in it that a particle could pass
    is_small: bool  # for its shell: damage, and not a mouth


class Enclosure:
    """What a mesh encloses. Its faces must agree about which side is out."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self._interiors = dict[frozenset[int], Interior | None]()

    @cached_property
    def bvh(self) -> Bvh:
        return build_bvh(self.mesh)

    @cached_property
    def holes(self) -> list[Hole]:
        """The holes that lead from the outside in. One that another part covers is left out."""
        if self.mesh.is_closed or not (rims := self._topology.holes()):
            return []
        shells = [int(self._topology.shells[each[0, 0]]) for each in rims]
        ends = [self.mesh.vertices[each] for each in rims]
        caps = [*map(_cap, ends)]
        probes = np.concatenate([*map(_probes, ends)])
        winding = np.abs(winding_of(self.mesh)(probes))
        is_open = (winding > parameters.HOLE_WINDING[0]) & (winding < parameters.HOLE_WINDING[1])
        is_open &= distances(self.bvh, probes, HOLE_CLEARANCE) == math.inf
        area, thickness = self._sizes(caps, shells)
        holes = []
        probes = probes.reshape(len(caps), -1, 3)
        is_open = is_open.reshape(len(caps), -1)
        for shell, cap, at, is_free in zip(shells, caps, probes, is_open, strict=True):
            if is_free.any():
                radius = math.sqrt(cap.area / math.pi)
                is_slight = cap.area < parameters.SMALL_HOLE_AREA * area[shell]
                is_narrow = radius < parameters.SMALL_HOLE_RADIUS * thickness[shell]
                is_small = radius < 1 or (is_slight and is_narrow)
                holes.append(Hole(shell, cap, at[is_free], bool(is_small)))
        return holes

    def capped(self, only_small: bool) -> Mesh:
        caps = [hole.cap for hole in self.holes if hole.is_small or not only_small]
        return Mesh.joined([self.mesh, *caps]) if caps else self.mesh

    def interior(self, without: frozenset[int] = frozenset()) -> Interior | None:
        """Return the inside of its shells, `without` some. It is None if no shell is left."""
        if without not in self._interiors:
            mesh = self.mesh
            if without:
                mesh = Mesh(mesh.vertices, mesh.triangles[~np.isin(self.shells, list(without))])
            self._interiors[without] = Interior(mesh) if len(mesh.triangles) else None
        return self._interiors[without]

    def is_single_layer(self, up: Floats) -> bool:
        """Tell whether it is a sheet with a top side and an underside, such as ground or a bowl."""
        seen = area_vectors(self.mesh.corners) @ up
        return bool(abs(seen.sum()) > max(parameters.SINGLE_LAYER * np.abs(seen).sum(), 1))

    def is_landscape(self, up: Floats) -> bool:
        seen = (area_vectors(self.mesh.corners) @ up).sum()
        return bool(abs(seen) > parameters.GROUND_FLATNESS * self.mesh.area)

    @cached_property
    def _topology(self) -> Topology:
        return Topology(self.mesh, SEAM_GAP)

    @property
    def shells(self) -> Ints:
        """For each face (t,), a number that the faces connected to it share."""
        return self._topology.shells[self._topology.triangles[:, 0]]

    def _sizes(self, caps: list[Mesh], shells: list[int]) -> tuple[Floats, Floats]:
        """Return each capped shell's area A, and its thickness 3V/A, which is a ball's radius."""
        corners = Mesh.joined([self.mesh, *caps]).corners - self.mesh.bounds.mean(axis=0)
        shell = np.append(self.shells, np.repeat(shells, [len(cap.triangles) for cap in caps]))
        area = np.bincount(shell, np.linalg.norm(area_vectors(corners), axis=1)).astype(float)
        return area, np.abs(np.bincount(shell, np.linalg.det(corners))) / (2 * area + 1e-30)


def _cap(edges: Floats) -> Mesh:
    """Make a fan of triangles over a hole's edges (e, 2, 3)."""
    middle = np.broadcast_to(edges.mean(axis=(0, 1)), (len(edges), 1, 3))
    return Mesh.of_corners(np.concatenate([edges[:, ::-1], middle], axis=1))


def _probes(edges: Floats) -> Floats:
    middle = edges.mean(axis=(0, 1))
    rim = edges[np.arange(_PROBES) * len(edges) // _PROBES, 0]
    return np.vstack([middle, middle + 0.6 * (rim - middle)])
