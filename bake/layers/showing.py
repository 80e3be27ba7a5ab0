"""What is stored of a frame's layers: as much as a render shows, and less for the viewport."""

from dataclasses import replace

import numpy as np

from ..formats.codes import POSITIVE
from ..formats.layers import DROP, WAKE, Surface, Whitewater
from .coarsening.coarsening import coarsened, light
from .liquid import draws
from .sight import Sight

# A frame with more elements than this has a light version, with about a share of that many.
_HEAVY_VERTICES, _HEAVY_POINTS = 40_000, 60_000
_LIGHT_SHARE = 0.25
_VERTICES_A_DROP = 12
_LIGHT_DROPS = 300
_SEA_BLUR = 6.0  # Spacings.


def shown_surface(
    mesh: Surface, spacing: float, sight: Sight | None
) -> tuple[Surface, Surface | None]:
    """Return the mesh for renders, and a light one for the viewport if that is too heavy."""
    if sight:
        mesh = sight.drops(mesh)
    mesh = coarsened(mesh, spacing, sight.blur(mesh) if sight else None)
    drops = np.count_nonzero(mesh.kind == DROP)
    if len(mesh.vertices) + (_VERTICES_A_DROP - 1) * drops <= _HEAVY_VERTICES:
        return mesh, None
    rough = _with_largest_drops(mesh)
    if mesh.sea_level is not None:  # Its rim has to stay, to meet the ocean.
        return mesh, coarsened(rough, spacing, np.full(len(rough.vertices), _SEA_BLUR))
    return mesh, light(rough, spacing, round(_LIGHT_SHARE * _HEAVY_VERTICES))


def _with_largest_drops(mesh: Surface) -> Surface:
    """Keep only a few of the drops, and give those the coarsest ball."""
    if mesh.radius is None or mesh.roundness is None:
        return mesh
    least = np.sort(mesh.radius[mesh.kind == DROP])[::-1][_LIGHT_DROPS:].max(initial=0)
    rough = replace(mesh, roundness=0 * mesh.roundness)
    return rough.with_drops_chosen((mesh.kind != DROP) | (mesh.radius > least))


def shown_whitewater(
    points: Whitewater, sight: Sight | None
) -> tuple[Whitewater, Whitewater | None]:
    """Do the same for whitewater. A point keeps its size, which picks it on every frame."""
    if sight:
        points = sight.whitewater(points)
    if len(points.size) <= _HEAVY_POINTS:
        return points, None
    luck = draws(np.arange(2**16), 1)[:, 0][POSITIVE.encode(points.size)]
    least = np.quantile(luck, 1 - _LIGHT_SHARE * _HEAVY_POINTS / len(luck))
    return points, points.chosen((luck >= least) | (points.kind == WAKE))
