"""The liquid's surface, by splashsurf. No other module imports it."""

from typing import Any

import numpy as np
import pysplashsurf

from ..solver.frame import Frame
from ..solver.geometry.mesh import transform
from ..solver.scene import Scene
from .cache import Surface

# At a free surface the smoothed density falls through this value at the liquid's true edge.
_LEVEL = 0.6
_SMOOTHINGS = 15
_WALL_GAP = 0.3  # Spacings. A film of air along the tank would render as a mirror.


def build_surface(frame: Frame, scene: Scene) -> Surface:
    """Mesh a frame in the tank's axes and in spacings, where float32 is always fine enough."""
    to_world = scene.tank.pose @ np.diag([scene.spacing] * 3 + [1.0])
    # Arrays in any other order give garbage, silently.
    points = np.ascontiguousarray(transform(np.linalg.inv(to_world), frame.position), np.float32)
    result: Any
    result, _ = pysplashsurf.reconstruction_pipeline(
        points,
        attributes_to_interpolate={"velocity": np.ascontiguousarray(frame.velocity, np.float32)},
        particle_radius=0.5,
        smoothing_length=2.0,
        cube_size=1.0,
        iso_surface_threshold=_LEVEL,
        mesh_smoothing_iters=_SMOOTHINGS,
    )
    half = scene.tank.size / (2 * scene.spacing)
    local = result.mesh.vertices
    local = np.where(np.abs(local) > half - _WALL_GAP, np.copysign(half, local), local)
    vertices = transform(to_world, local).astype(np.float32)
    triangles = np.asarray(result.mesh.triangles, np.int32)
    return Surface(vertices, triangles, np.array(result.point_attributes["velocity"]))
