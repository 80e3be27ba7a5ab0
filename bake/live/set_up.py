"""A scene as the solver first sees it."""

from itertools import pairwise

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.devices.cpu.backend import CpuBackend
from ...solver.features.inflows.driver import Inflows
from ...solver.features.inflows.emitters import Emitter
from ...solver.geometry.mesh import transform
from ...solver.geometry.rotations import pose_of
from ...solver.scene import Scene
from ...solver.stepping.stepper import Stepper
from .link import Picture

_ARCS = 12  # round the rim of an inflow
_ARC_STEP = 1.5  # Spacings.
_ARC_STEPS = 2000  # An arc has at most so many.
_MOST_OPENINGS = 50  # So many of an inflow's openings get an arc each.


def picture_of(scene: Scene) -> Picture:
    """Return the unsettled particles, the solids' samples, and the arcs' segments (n, 2, 3)."""
    stepper = Stepper(scene, CpuBackend)
    units = stepper.units
    solids = stepper.solids
    liquid = stepper.first_particles(settle=lambda mass, _: mass, relax=lambda each: each)
    samples = solids.boundaries.samples
    poses = solids.poses
    points = [
        transform(pose_of(poses.centre[k], poses.rotation[k]), samples.points[first:end, :3])
        for k, (first, end) in enumerate(pairwise(samples.first))
    ]
    points = [each[: len(each) * bool(poses.is_present[k])] for k, each in enumerate(points)]
    is_body = np.arange(len(points)) >= solids.boundaries.bodies.start
    emitters = inflows.emitters if (inflows := stepper.driver(Inflows)) else []
    arcs = np.vstack([np.empty((0, 2, 3)), *(_arcs(each, stepper) for each in emitters)])
    found = {"position": liquid.position[:, :3], "samples": np.vstack(points), "arcs": arcs}
    in_world = {name: transform(units.to_world, each).astype("f4") for name, each in found.items()}
    return in_world | {"is_body": np.repeat(is_body, [*map(len, points)])}


def _arcs(emitter: Emitter, stepper: Stepper) -> Floats:
    """Trace drops from an inflow's rim and openings, until they meet a solid or the tank."""
    units = stepper.units
    lines = [np.empty((0, 2, 3))]
    if emitter.is_coat or not emitter.speed(0):
        return lines[0]
    angles = np.arange(_ARCS) * 2 * np.pi / _ARCS
    pose = emitter.mount.pose(0, 0.0)
    rim = np.unique((emitter.points[:, :2] @ (np.cos(angles), np.sin(angles))).argmax(axis=0))
    firsts = np.unique(emitter.openings, return_index=True)[1]
    if len(firsts) > 1:
        rim = np.union1d(rim, firsts[:: 1 + len(firsts) // _MOST_OPENINGS])
    at = emitter.mouth_at(pose)[rim]
    velocity = emitter.directions[rim] @ pose[:3, :3].T * emitter.speed(0)
    while len(at) and len(lines) < _ARC_STEPS:
        dt = _ARC_STEP / np.sqrt((velocity**2).sum(axis=1).max() + units.gravity.g * _ARC_STEP)
        way = (velocity + units.gravity.vector * dt / 2) * dt
        velocity = velocity + units.gravity.vector * dt
        lines.append(np.stack([at, at + way], axis=1))
        goes_on = ~stepper.solids.interiors.meet_solids(at, way, 0)[0]
        at = at + way
        goes_on &= ((at > units.reach[0]) & (at < units.reach[1])).all(axis=1)
        at, velocity = at[goes_on], velocity[goes_on]
    return np.vstack(lines)
