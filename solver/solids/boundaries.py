"""What a back end knows of the solids, besides their motion."""

import math
from typing import NamedTuple

import numpy as np

from ..definitions.arrays import Floats
from ..geometry.bvh import face_normal, nearest
from ..simd.access import load, store
from ..simd.compiler import routine, serial
from ..simd.vectors import cross, dot, double, length
from .bvhs import SolidBvhs, bvh_of
from .listing import Solid
from .samples import Samples, sample_solids


class Boundaries(NamedTuple):
    samples: Samples  # none for the tank, or for a solid that deforms
    bvhs: SolidBvhs  # those of deforming solids are rewritten in place at each step
    materials: Floats  # (s, 2) each solid's skin friction c and adhesion k
    bodies: range  # their numbers among the solids
    normals: Floats  # (m + 1, 3) outwards, at the bodies' samples

    @classmethod
    def of(cls, solids: list[Solid], min_adhesion: float) -> "Boundaries":
        deforming = [index for index, each in enumerate(solids) if each.deformer]
        materials = [
            (each.settings.liquid_friction, max(each.settings.clinging, min_adhesion))
            for each in solids
        ]
        samples = sample_solids([None if each.deformer else each.mesh for each in solids])
        bvhs = SolidBvhs.of([each.mesh for each in solids], deforming)
        bodies = range(sum(not each.mass for each in solids), len(solids))
        normals = np.zeros((len(samples.points), 3))
        for body in bodies:
            _find_normals(samples, bvhs, body, normals)
        return cls(samples, bvhs, np.array(materials, float), bodies, normals)


@serial
def _find_normals(samples: Samples, bvhs: SolidBvhs, body: int, normals: Floats) -> None:
    _set_normals(samples, bvhs, body, normals)  # Only a routine may call `bvh_of`.


@routine
def _set_normals(samples: Samples, bvhs: SolidBvhs, body: int, normals: Floats) -> None:
    """Each sample's is its face's, reversed if the mesh is inside out."""
    corners, boxes = bvh_of(bvhs, body)
    volume = 0.0
    for row in range(0, len(corners), 3):
        volume += dot(load(corners, row), cross(load(corners, row + 1), load(corners, row + 2)))
    for k in range(samples.first[body], samples.first[body + 1]):
        face = nearest(corners, boxes, double(load(samples.points, k)), 1.0)[2]
        normal = face_normal(corners, max(face, 0))
        store(normals, k, normal * (math.copysign(1, volume) / (length(normal) + 1e-30)))
