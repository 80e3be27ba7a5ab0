"""An inflow's columns of particles: through its outline, or all over a solid that it wraps."""

import numpy as np

from ...definitions.arrays import Flags, Floats
from ...geometry.aperture import Opening
from ...geometry.bvh import Interior, build_bvh
from ...geometry.mesh import Mesh, transform
from ...geometry.rotations import pose_of
from ...geometry.sampling import poisson_disks
from ...parts import Inflow, on_frame
from ...rigid.interiors import Interiors
from ...solids.samples import outward_normals
from ...stepping.driver import Run
from ...stepping.filling.fill import spread_points
from .parameters import COAT_GAP, COAT_PITCH, WRAPPED_SHARE, WRAPPING_SHARE

_R2_SEQUENCE = 1.32471796 ** -np.arange(1, 3)  # Gives neighbours on a lattice unlike phases.
_GOLDEN = 0.61803399  # Gives unlike phases to openings that are alike.
_PROBES = 500
# Openings share a plane if their directions and their places along those, in spacings, round alike.
_SAME_DIRECTION, _SAME_PLACE = 2e-3, 0.25
_PLANE_PIXELS, _MOST_PLANE_PIXELS = 8, 2048  # Of their joint mask: in a spacing, and along a side.
# Each plane costs two passes over the liquid. Past so many, those are left out that have less
# than a square spacing, and so hardly ever have a particle to steer.
_MOST_SMALL_PLANES = 16


class Emitter:
    """An emitter lets out columns of particles, each at the pitch that makes its flow rate exact.

    Each column has its own phase. In step, they would part into plates as the stream falls.
    How far they have all travelled is counted in the first column's pitch, which is `pitch`.
    """

    def __init__(self, inflow: Inflow, run: Run) -> None:
        aperture = inflow.aperture
        units = run.units
        self.inflow = inflow
        self._run = run
        self._index = run.scene.inflows.index(inflow)
        first = units.poses(aperture.pose)
        self.mount = run.mount(inflow, first)
        coat = _coat(units.mesh(inflow.mesh), run.solids.interiors)
        self.is_coat = coat is not None
        self._openings: list[Opening] = []
        if coat is None:
            points, self.directions, areas, self.openings = aperture.columns(units.spacing)
            self.points = points / units.spacing
            self._pitches = units.spacing**2 / areas
            for index, (pose, size, mask) in enumerate(aperture.openings):
                local = np.linalg.inv(first) @ units.poses(pose) if index else np.eye(4)
                self._openings.append(Opening(local, size / units.spacing, mask))
            own = self.points - np.array([e.pose[:3, 3] for e in self._openings])[self.openings]
            self._phases = (own[:, :2] @ _R2_SEQUENCE + _GOLDEN * self.openings) % 1
        else:
            self.points = transform(np.linalg.inv(first), coat)
            self.directions = 0 * coat
            self.openings = np.zeros(len(coat), int)
            self._pitches = np.ones(1)
        self.pitch = float(self._pitches[0])
        self.mouth = self.mouth_at(first)
        self.access = run.solids.interiors.access(inflow.name, self.mouth)
        self.first_travel = inflow.poured / units.spacing / self.pitch
        self.is_paused: Flags = np.zeros(len(aperture.openings), np.bool_)  # by opening
        self._groups = _coplanar(self._openings)
        self._planes: dict[tuple[int, ...], Opening] = {}

    def speed(self, frame: int) -> float:
        speeds = self._run.edited.inflows[self._index].speeds
        return float(on_frame(speeds, frame) / self._run.units.spacing)

    def mouth_at(self, pose: Floats) -> Floats:
        """Return a point (n, 3) just ahead of each column, for a pose of the inflow."""
        return transform(pose, self.points + self.directions / 2)

    def planes(self) -> list[Opening]:
        """Return its unpaused openings, along its axes, joined where they share a plane."""
        groups = self._groups
        if self.is_paused.any():
            groups = [tuple(k for k in each if not self.is_paused[k]) for each in groups]
        for members in groups:
            if members and members not in self._planes:
                self._planes[members] = _joined([self._openings[k] for k in members])
        return [self._planes[members] for members in groups if members]

    def poured_between(self, before: float, after: float) -> tuple[Floats, Floats]:
        """Return the points and the directions (n, 3), along its axes, of a stretch of travel."""
        if self.is_coat:
            count = len(self.points) * (int(after) > int(before) or before == 0 < after)
            return self.points[:count], self.directions[:count]
        rates = self.pitch / self._pitches
        start, end = before * rates, after * rates  # In each column's own pitch.
        layers = np.arange((np.floor(end) - np.floor(start)).max() + 1)[:, None]
        marks = np.floor(start) + layers + self._phases
        is_due = (start <= marks) & (marks < end) & ~self.is_paused[self.openings]
        layer, column = np.nonzero(is_due)
        ahead = (end[column] - marks[layer, column]) * self._pitches[column]
        directions = self.directions[column]
        return self.points[column] + ahead[:, None] * directions, directions


def _coplanar(openings: list[Opening]) -> list[tuple[int, ...]]:
    """Group the openings' numbers by plane, for each plane that is worth a nozzle."""
    planes: dict[tuple[int, ...], list[int]] = {}
    for index, opening in enumerate(openings):
        direction, corner = opening.pose[:3, 2], opening.pose[:3, 3]
        place = np.append(direction / _SAME_DIRECTION, direction @ corner / _SAME_PLACE)
        planes.setdefault(tuple(np.rint(place).astype(int)), []).append(index)
    areas = {tuple(each): sum(openings[k].area for k in each) for each in planes.values()}
    ranked = sorted(areas, key=lambda members: -areas[members])
    return [each for k, each in enumerate(ranked) if k < _MOST_SMALL_PLANES or areas[each] >= 1]


def _joined(openings: list[Opening]) -> Opening:
    """Make one opening of several that lie in a plane."""
    if len(openings) == 1:
        return openings[0]
    axes = openings[0].pose
    poses = np.linalg.inv(axes) @ np.array([each.pose for each in openings])
    square = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)])
    sizes = (np.append(each.size, 0) for each in openings)
    corners = np.array([transform(p, square * size) for p, size in zip(poses, sizes, strict=True)])
    low, size = corners.min(axis=(0, 1))[:2], np.ptp(corners, axis=(0, 1))[:2]
    side = min(int(_PLANE_PIXELS * size.max()) + 1, _MOST_PLANE_PIXELS)
    mask = np.zeros((side, side), np.bool_)
    for opening, pose, own in zip(openings, poses, corners[..., :2], strict=True):
        box = (np.array([own.min(axis=0), own.max(axis=0)]) - low) / size * side
        (x0, y0), (x1, y1) = box.astype(int).clip(0, side - 1)
        pixels = np.moveaxis(np.mgrid[x0 : x1 + 1, y0 : y1 + 1], 0, -1)
        centres = low + (pixels + 0.5) / side * size
        mask[x0 : x1 + 1, y0 : y1 + 1] |= opening.contains((centres - pose[:2, 3]) @ pose[:2, :2])
    return Opening(axes @ pose_of(np.append(low, corners[..., 2].mean())), size, mask)


def _coat(mesh: Mesh, interiors: Interiors) -> Floats | None:
    """Cover a mesh with points, if solids mostly fill it while its own faces are outside them."""
    probes = spread_points(mesh.bounds, _PROBES)
    is_solid = interiors.first_contain(probes)
    if not is_solid.any():
        return None
    is_own = Interior(mesh).contains(probes)
    if (is_solid & is_own).sum() <= WRAPPED_SHARE * is_own.sum():
        return None
    scaled = Mesh(mesh.vertices / COAT_PITCH, mesh.triangles)
    disks = poisson_disks(scaled, build_bvh(scaled))
    points = disks[:, :3].astype(float) * COAT_PITCH
    gap = interiors.first_distance(points, COAT_GAP).clip(max=COAT_GAP)
    points += outward_normals(scaled, disks)[:, :3] * (COAT_GAP - gap[:, None])
    is_free = ~interiors.first_contain(points)
    return points[is_free] if is_free.mean() > WRAPPING_SHARE else None
