"""The waterline at which a hull floats well, found from the water that it keeps out."""

from typing import NamedTuple

import numpy as np

from ...solver.definitions.arrays import Flags, Floats
from ...solver.features.sea.hull import are_held, levels_of
from ...solver.geometry.bvh import Interior, build_bvh
from ...solver.geometry.mesh import Mesh, area_vectors
from ...solver.geometry.topology import wound_alike

_COLUMNS = 500  # So many stand in each quarter of the hull's plan.
_LAYERS = 32  # So many are evenly high, and up to as many more are cut by its flat faces.
_R2_SEQUENCE = 1.324717957244746 ** -np.arange(1.0, 3.0)  # Roberts' evenly spread sequence.
_SEAM = 1e-5  # Vertices that are closer than this share of its size count as one.
_APPENDAGE = 0.12  # A low part with less than this of the largest section is a fin or a rudder.
# Columns or barrels that have less still float it, if they have this share of the largest section,
# and stand over this share of both its length and its beam.
_LEG, _STANCE = 0.03, 0.55
_BRIDGE = 1.4  # A section that is this many times the floats' beneath it has joined them.
_CLEARANCE = 0.05  # A gap lower than this share of the beam is a groove, and no tunnel.
_DRAFT_OF_BEAM, _DRAFT_OF_DEPTH = 0.25, 0.4


class Trim(NamedTuple):
    """How a hull floats, in the mesh's units."""

    waterline: float
    draft: float
    volume: float  # that it then displaces
    centre: Floats  # (3,) of that


class _Sections:
    """Level slices of what a mesh encloses, and of what it holds dry as an open boat does."""

    def __init__(self, mesh: Mesh) -> None:
        self._interior = Interior(mesh)
        self._bvh = build_bvh(mesh)
        size = np.ptp(mesh.bounds, axis=0)
        # The columns are mirrored, so that a symmetric hull gets its ballast in the middle.
        quarter = np.outer(np.arange(0.5, _COLUMNS), _R2_SEQUENCE) % 1 * size[:2] / 2
        mirrored = [quarter * signs for signs in ((1, 1), (1, -1), (-1, 1), (-1, -1))]
        self.columns = mesh.bounds.mean(axis=0)[:2] + np.concatenate(mirrored)
        self.column_area = size[:2].prod() / len(self.columns)

    def between(self, levels: Floats) -> tuple[Floats, Flags]:
        """Return the columns' middles (l, c, 3) between heights, and which displace water."""
        points = np.empty((len(levels) - 1, len(self.columns), 3))
        points[..., :2] = self.columns
        points[..., 2] = (levels[1:] + levels[:-1])[:, None] / 2
        flat = points.reshape(-1, 3)
        is_dry = self._interior.contains(flat)
        is_dry[~is_dry] = are_held(self._bvh, flat[~is_dry])
        return points, is_dry.reshape(points.shape[:2])


def trim_of(mesh: Mesh) -> Trim | None:
    """Find how a mesh that lies along X floats, or return None if it keeps no water out."""
    size = np.ptp(mesh.bounds, axis=0).max()
    mesh = Mesh(mesh.vertices / size, mesh.triangles)  # The queries take single precision.
    middle = mesh.bounds.mean(axis=0)
    mesh = wound_alike(Mesh(mesh.vertices - middle, mesh.triangles), _SEAM)
    sections = _Sections(mesh)
    levels = _levels(mesh, mesh.bounds[1, 2])
    if not (is_dry := sections.between(levels)[1]).any():
        return None
    deck = levels[_hull_layers(sections.columns, levels, is_dry).stop]
    if deck < levels[-1]:  # A mast may have left few layers for the hull.
        finer = _levels(mesh, deck)
        is_dry = np.vstack([sections.between(finer)[1], is_dry[levels[:-1] >= deck]])
        levels = np.append(finer, levels[levels > deck])
    layers = _hull_layers(sections.columns, levels, is_dry)
    keel, deck = levels[layers.start], levels[layers.stop]
    beam = np.ptp(sections.columns[is_dry[layers].any(axis=0), 1])
    draft = min(_DRAFT_OF_BEAM * beam, _DRAFT_OF_DEPTH * (deck - keel))

    levels = _levels(mesh, keel + draft)
    points, is_dry = sections.between(levels)
    volumes = is_dry * np.diff(levels)[:, None] * sections.column_area
    if not volumes.any():
        return None
    centre = middle + np.average(points.reshape(-1, 3), axis=0, weights=volumes.ravel())
    waterline = middle[2] + keel + draft
    return Trim(waterline * size, draft * size, volumes.sum() * size**3, centre * size)


def _levels(mesh: Mesh, top: float) -> Floats:
    """Return even heights up to `top`, and those of flat faces so that no thin raft is missed."""
    heights = mesh.corners[..., 2].mean(axis=1)
    areas = np.abs(area_vectors(mesh.corners)[:, 2])
    flat = levels_of(heights, areas, _LAYERS)
    found = np.sort(np.append(np.linspace(mesh.bounds[0, 2], top, _LAYERS + 1), flat[flat < top]))
    return np.asarray(found[np.diff(found, append=np.inf) > _SEAM])


def _hull_layers(columns: Floats, levels: Floats, is_dry: Flags) -> slice:
    """Pick the layers that are meant to float it, given flags (layers, columns).

    They begin over any fin. They end where half of their section does, at a deck or an open boat's
    rim, or where a bridge joins separate floats. So masts and cabins are left out.
    """
    areas = is_dry.sum(axis=1)
    spans = np.array([np.ptp(columns[each], axis=0) if each.any() else (0, 0) for each in is_dry])
    stands = (spans > _STANCE * spans[areas.argmax()]).all(axis=1) & (areas >= _LEG * areas.max())
    first = int(np.argmax(stands | (areas >= _APPENDAGE * areas.max())))
    for layer in range(first + 1, len(areas)):
        beneath = is_dry[first:layer].any(axis=0)
        is_ended = areas[layer] < areas[first:layer].max() / 2
        is_clear = levels[layer] - levels[first] > _CLEARANCE * np.ptp(columns[beneath, 1])
        if is_ended or (is_clear and _is_bridge(columns, beneath, is_dry[layer] & ~beneath)):
            return slice(first, layer)
    return slice(first, len(areas))


def _is_bridge(columns: Floats, beneath: Flags, added: Flags) -> bool:
    """Tell whether a layer adds much between the floats beneath it, rather than round a hull."""
    low, high = columns[beneath].min(axis=0), columns[beneath].max(axis=0)
    is_between = ((columns > low) & (columns < high)).all(axis=1)
    return bool((added & is_between).sum() > (_BRIDGE - 1) * beneath.sum())
