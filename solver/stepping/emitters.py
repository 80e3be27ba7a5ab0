"""An inflow's columns of particles: through its outline, or all over a solid that it wraps."""

import numpy as np

from ..definitions.arrays import Floats
from ..definitions.parameters import COAT_GAP, COAT_PITCH, WRAPPED_SHARE, WRAPPING_SHARE
from ..geometry.bvh import Interior, build_bvh
from ..geometry.mesh import Mesh, transform
from ..geometry.sampling import poisson_disks
from ..model.units import Units
from ..parts import Inflow, on_frame
from ..rigid.interiors import Interiors
from ..rigid.system import SolidSystem
from ..scene import Scene
from ..solids.samples import outward_normals
from ..solids.tracks import placed_track
from .carriage import Carriage
from .start.fill import spread_points

_R2_SEQUENCE = 1.32471796 ** -np.arange(1, 3)  # Gives neighbours on a lattice unlike phases.
_PROBES = 500


class Emitter:
    """Lets out columns of particles, at the pitch that gives the exact flow rate.

    Each column has its own phase. In step, they would part into plates as the stream falls.
    """

    def __init__(self, inflow: Inflow, scene: Scene, units: Units, solids: SolidSystem) -> None:
        aperture, self._inflow, self._spacing = inflow.aperture, inflow, units.spacing
        first = units.poses(aperture.pose)
        track = placed_track(inflow.poses, inflow.subframes, first, scene.intervals, units)
        self.track, self.mask = Carriage(track, inflow.carrier, solids.bodies), aperture.mask
        self.size = aperture.size / units.spacing
        self.points = np.pad(aperture.lattice(units.spacing) / units.spacing, ((0, 0), (0, 1)))
        self.pitch = len(self.points) * units.spacing**2 / aperture.area
        self.phases = self.points[:, :2] @ _R2_SEQUENCE % 1
        coat = _coat(units.mesh(inflow.mesh), solids.interiors)
        self.is_coat = coat is not None
        if coat is not None:
            self.points, self.pitch = transform(np.linalg.inv(first), coat), 1.0
            self.phases = np.zeros(len(coat))
        self.mouth = transform(first, self.points + (0, 0, 0.5 * (not self.is_coat)))
        self.access = solids.interiors.access(inflow.name, self.mouth)
        self.first_travel = inflow.poured / units.spacing / self.pitch % 1

    def speed(self, frame: int) -> float:
        return float(on_frame(self._inflow.speeds, frame) / self._spacing)

    def points_between(self, before: float, after: float) -> Floats:
        """Those (n, 3) that come out as the columns travel between these pitches, in its frame."""
        if self.is_coat:
            return self.points[: len(self.points) * (after >= 1 or before == 0 < after)]
        marks = self.phases + np.arange(int(after) + 1)[:, None]
        layer, column = np.nonzero((before <= marks) & (marks < after))
        return self.points[column] + np.outer(after - marks[layer, column], (0, 0, self.pitch))


def _coat(mesh: Mesh, interiors: Interiors) -> Floats | None:
    """A layer of points on a mesh that solids mostly fill, if its own faces are outside them."""
    probes = spread_points(mesh.bounds, _PROBES)
    is_solid = interiors.first_contain(probes)
    if not is_solid.any():
        return None
    is_own = Interior(mesh).contains(probes)
    if (is_solid & is_own).sum() <= WRAPPED_SHARE * is_own.sum():
        return None
    scaled = Mesh(mesh.vertices / COAT_PITCH, mesh.triangles)
    disks = poisson_disks(scaled, build_bvh(scaled))
    points, normals = disks[:, :3].astype(float) * COAT_PITCH, outward_normals(scaled, disks)[:, :3]
    gap = interiors.first_distance(points, COAT_GAP).clip(max=COAT_GAP)
    points += normals * (COAT_GAP - gap[:, None])
    is_free = ~interiors.first_contain(points)
    return points[is_free] if is_free.mean() > WRAPPING_SHARE else None
