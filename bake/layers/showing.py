"""What is stored of a frame's layers: as much as a render shows, and less for the viewport."""

from dataclasses import replace

import numpy as np

from ..formats.codes import POSITIVE
from ..formats.layers import DROP, WAKE, Surface, Whitewater
from .coarsening.coarsening import coarsened, light
from .sight import Sight

_LIGHT_VERTICES, _LIGHT_POINTS, _LIGHT_DROPS = 8_000, 15_000, 200
# A frame of so many particles gets a light version. A smaller one gets it only once it has so many
# times the elements of one, since it would save little time for its disk space.
_MANY_PARTICLES, _HEAVY = 250_000, 12
_VERTICES_A_DROP = 12
_GOLDEN = 0.6180339887  # Its multiples spread evenly between whole numbers.
_SEA_BLUR = 6.0  # Spacings.


def shown_surface(
    mesh: Surface, spacing: float, sight: Sight | None, particles: int
) -> tuple[Surface, Surface | None]:
    """Return the mesh for renders, and a light one for the viewport if that is too heavy."""
    if sight:
        mesh = sight.drops(mesh)
    mesh = coarsened(mesh, spacing, sight.blur(mesh) if sight else None)
    drops = np.count_nonzero(mesh.kind == DROP)
    if len(mesh.vertices) + (_VERTICES_A_DROP - 1) * drops <= _most(_LIGHT_VERTICES, particles):
        return mesh, None
    rough = _with_largest_drops(mesh)
    if mesh.sea_level is not None:  # Its rim has to stay, to meet the ocean.
        return mesh, coarsened(rough, spacing, np.full(len(rough.vertices), _SEA_BLUR))
    return mesh, light(rough, spacing, _LIGHT_VERTICES)


def _most(budget: int, particles: int) -> int:
    """Return how many elements a frame of so many particles may have without a light version."""
    return budget if particles >= _MANY_PARTICLES else _HEAVY * budget


def _with_largest_drops(mesh: Surface) -> Surface:
    """Keep only a few of the drops, and give those the coarsest ball."""
    if mesh.radius is None or mesh.roundness is None:
        return mesh
    least = np.sort(mesh.radius[mesh.kind == DROP])[::-1][_LIGHT_DROPS:].max(initial=0)
    rough = replace(mesh, roundness=0 * mesh.roundness)
    return rough.with_drops_chosen((mesh.kind != DROP) | (mesh.radius > least))


def shown_whitewater(
    points: Whitewater, sight: Sight | None, particles: int
) -> tuple[Whitewater, Whitewater | None]:
    """Do the same for whitewater. A point keeps its size, which picks it on every frame."""
    if sight:
        points = sight.whitewater(points)
    if len(points.size) <= _most(_LIGHT_POINTS, particles):
        return points, None
    luck = POSITIVE.encode(points.size) * _GOLDEN % 1
    least = np.quantile(luck, 1 - _LIGHT_POINTS / len(luck))
    return points, points.chosen((luck >= least) | (points.kind == WAKE))
