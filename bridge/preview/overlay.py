"""Drawing a sketch over the 3D viewport, with the scene dimmed behind it."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ...solver.definitions.arrays import Floats
from ...solver.geometry.mesh import Mesh, area_vectors
from ..data.objects import Context, metres_per_unit
from .view import Dots, Placed, Sketch

_VEIL = (0.05, 0.055, 0.065, 0.55)
_ARCS = (1.0, 0.85, 0.2, 1.0)
_TANK = (0.7, 0.7, 0.7, 0.5)
_BODY, _OBSTACLE = (1.0, 0.55, 0.15, 1.0), (0.8, 0.8, 0.8, 0.25)
_HIDDEN = 0.3  # The opacity of liquid behind an obstacle, which may be a glass.
_LIGHT = np.array([0.3, -0.5, 0.8])
_matrix: Any = gpu.matrix
_shader: Any = gpu.shader.from_builtin
_FAR_CORNERS = [(-1, -1, 1), (3, -1, 1), (-1, 3, 1)]


class Overlay:
    """This draws sketches. Dots and meshes stay on the card for as long as they are drawn."""

    def __init__(self) -> None:
        self._batches: dict[tuple[int, float], tuple[object, Any]] = {}

    def draw(self, context: Context, sketch: Sketch, tank: Floats) -> None:
        self._earlier, self._batches = self._batches, {}
        state: Any = gpu.state
        state.blend_set("ALPHA")
        state.depth_mask_set(True)
        _veil()
        with _matrix.push_pop():
            _matrix.scale_uniform(1 / metres_per_unit(context))
            state.depth_mask_set(False)
            for dots in sketch.dots if any(not each.is_body for each in sketch.solids) else ():
                self._draw_dots(context, dots, _HIDDEN)
            state.depth_mask_set(True)
            state.depth_test_set("LESS_EQUAL")
            for solid in sorted(sketch.solids, key=lambda each: each.is_body):
                self._draw_solid(solid)
            for dots in sketch.dots:
                self._draw_dots(context, dots, 1.0)
            _draw_lines(context, sketch.lines, _ARCS)
            _draw_lines(context, tank, _TANK)
        state.depth_test_set("NONE")
        state.depth_mask_set(False)
        state.blend_set("NONE")

    def _draw_dots(self, context: Context, dots: Dots, opacity: float) -> None:
        if not len(dots.position):
            return
        view = context.region_data
        metres = metres_per_unit(context)
        width = dots.width / metres
        middle = dots.position[:: len(dots.position) // 64 + 1].mean(axis=0) / metres
        depth = np.array(view.perspective_matrix)[3] @ np.append(middle, 1)
        distance = max(depth, width * view.is_perspective)
        pixels = width * view.window_matrix[1][1] * context.region.height / 2 / distance
        shader = _shader("POINT_FLAT_COLOR")
        gpu.state.point_size_set(float(np.clip(pixels, 1.5, 32)))
        self._batch(dots, opacity, shader, "POINTS").draw(shader)

    def _draw_solid(self, solid: Placed) -> None:
        shader = _shader("SMOOTH_COLOR")
        with _matrix.push_pop():
            _matrix.multiply_matrix(Matrix(solid.move.tolist()))
            self._batch(solid.mesh, solid.is_body, shader, "TRIS").draw(shader)

    def _batch(self, drawn: Dots | Mesh, variant: float, shader: Any, kind: Any) -> Any:
        """Send dots or a mesh to the card. `variant` is their opacity, or 1 for a body's mesh."""
        if (key := (id(drawn), variant)) not in self._earlier:
            found = _faces(drawn, variant) if isinstance(drawn, Mesh) else _points(drawn, variant)
            arrays = {name: np.ascontiguousarray(each, "f4") for name, each in found.items()}
            self._earlier[key] = drawn, batch_for_shader(shader, kind, arrays)  # type: ignore[arg-type]
        self._batches[key] = self._earlier[key]
        return self._batches[key][1]


def draw_caption(context: Context, text: str) -> None:
    """Write a line of text at the middle of the viewport's lower edge."""
    scale = bpy.context.preferences.system.ui_scale  # type: ignore[union-attr]
    blf.size(0, 13 * scale)
    blf.color(0, 1, 1, 1, 1)
    blf.position(0, max((context.region.width - blf.dimensions(0, text)[0]) / 2, 10), 24 * scale, 0)
    blf.draw(0, text)


def _veil() -> None:
    """Dim the scene, and clear the depths so that nothing of it hides the sketch."""
    shader = _shader("UNIFORM_COLOR")
    with _matrix.push_pop(), _matrix.push_pop_projection():
        _matrix.load_identity()
        _matrix.load_projection_matrix(Matrix.Identity(4))
        gpu.state.depth_test_set("ALWAYS")
        shader.uniform_float("color", _VEIL)
        batch_for_shader(shader, "TRIS", {"pos": _FAR_CORNERS}).draw(shader)


def _draw_lines(context: Context, lines: Floats, color: tuple[float, ...]) -> None:
    if len(lines):
        shader = _shader("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", (context.region.width, context.region.height))
        shader.uniform_float("lineWidth", 1.5)
        shader.uniform_float("color", color)
        batch_for_shader(shader, "LINES", {"pos": lines.reshape(-1, 3).astype("f4")}).draw(shader)  # type: ignore[dict-item]


def _points(dots: Dots, opacity: float) -> dict[str, Floats]:
    color = np.pad(dots.color, ((0, 0), (0, 1)), constant_values=opacity)
    return {"pos": dots.position, "color": color}


def _faces(mesh: Mesh, is_body: float) -> dict[str, Floats]:
    areas = area_vectors(mesh.corners)
    lit = 0.45 + 0.55 * np.abs(areas @ _LIGHT) / np.linalg.norm(areas, axis=1).clip(1e-30)
    color = np.tile(_BODY if is_body else _OBSTACLE, (3 * len(lit), 1))
    color[:, :3] *= np.repeat(lit, 3)[:, None]
    return {"pos": mesh.corners.reshape(-1, 3), "color": color}
