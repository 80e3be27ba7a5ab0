"""What a shot's camera sees of the liquid on a frame, and so how finely that is stored.

All that is in the picture is kept, with a margin round it, and so is all that the water mirrors
into it. Beyond that the detail fades out over a band, so that no shadow or reflection pops.
"""

from dataclasses import replace

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.parts import Camera, on_frame
from ..formats.layers import DROP, FREE, WAKE, Surface, Whitewater
from .liquid import ramps

_MARGIN = 0.08  # This share of the picture's width is kept on each side of it.
_LEAST_MARGIN = 4.0  # Spacings. Close to the camera, that share would be next to nothing.
_FADED = 2.5  # So many margins out, all the detail is gone.
_COARSEST = 8.0  # Spacings: the size of the detail that is lost out of sight.
_FADING = 0.25  # The nodes shrink a point of whitewater over so many last seconds of its life.


class Sight:
    """The camera's view on the frame `index` of a mesh. The frames beside it count too.

    Motion blur reaches towards those. `up` (3,) is against gravity, and `spacing` is in metres.
    """

    def __init__(self, camera: Camera, index: int, mesh: Surface, up: Floats, spacing: float):
        self._spacing = spacing
        self._pixels = camera.pixels
        near = range(max(index - 1, 0), index + 2)
        views = [
            on_frame(camera.projections, k) @ np.linalg.inv(on_frame(camera.poses, k)) for k in near
        ]
        heights = mesh.vertices[mesh.kind == FREE] @ up
        if len(heights):
            mirror = np.eye(4)
            mirror[:3] += 2 * np.outer(up, [*-up, np.median(heights)])
            views += [each @ mirror for each in views]
        self._views = np.unique(views, axis=0)

    def blur(self, mesh: Surface) -> Floats:
        """Return the size (v,) of the detail that may be lost at each vertex, in spacings."""
        unseen, width = self._measured(mesh.vertices)
        pixel = width / (self._pixels * self._spacing)
        return np.minimum(pixel + _COARSEST * unseen, _COARSEST)

    def drops(self, mesh: Surface) -> Surface:
        """Shrink the drops as they leave the view, and leave out those that are gone."""
        if mesh.radius is None:
            return mesh
        count = np.count_nonzero(mesh.kind != DROP)
        left = np.append(np.ones(count), 1 - self._measured(mesh.vertices[count:])[0])
        return replace(mesh, radius=mesh.radius * left).with_drops_chosen(left > 0)

    def whitewater(self, points: Whitewater) -> Whitewater:
        """Do the same for whitewater. An open sea's wake stays, since its ocean draws that."""
        unseen = self._measured(points.position)[0] * (points.kind != WAKE)
        shrunk = (1 - unseen) * np.minimum(points.life, _FADING)
        life = np.where(unseen > 0, shrunk, points.life)
        return replace(points, life=life).chosen(unseen < 1)

    def _measured(self, points: Floats) -> tuple[Floats, Floats]:
        """Return how far each point (n, 3) is out of sight, from 0 to 1, and the picture's width.

        That width is in metres, at the point's distance. Each view's sides are the planes w ± x and
        w ± y of its matrix's rows (Gribb & Hartmann 2001).
        """
        margins = np.full(len(points), np.inf)
        narrowest = np.full(len(points), np.inf)
        for x, y, _, w in self._views:
            sides = np.array([w + x, w - x, w + y, w - y])
            sides /= np.linalg.norm(sides[:, :3], axis=1, keepdims=True)
            beyond = -(sides[:, :3] @ points.T + sides[:, 3:]).min(axis=0)
            width = 2 * (points @ w[:3] + w[3]).clip(0) / np.linalg.norm(x[:3])
            margin = np.maximum(_MARGIN * width, _LEAST_MARGIN * self._spacing)
            margins = np.minimum(margins, beyond / margin)
            narrowest = np.minimum(narrowest, width)
        return ramps(margins, 1, _FADED), narrowest
