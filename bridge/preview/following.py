"""Keeping the viewport on the newest frame, while the artist leaves the timeline alone."""

import time

from ..data.objects import Context
from ..keys.unkeyed import has_unkeyed

_PATIENCE = 0.4  # Seconds between two moves, each of which loads a frame.


class Follower:
    def __init__(self, context: Context) -> None:
        self._frame = context.scene.frame_current
        self._due = 0.0
        self._scene = context.scene.session_uid
        self._poses: list[object] | None = _keyed_poses(context)
        if has_unkeyed(context.scene.frame_current_final):
            self._poses = None  # A change of frame would throw that pose away.

    def follow(self, context: Context, frames: range, is_last: bool = False) -> None:
        """Go to the newest frame. This pauses once the artist leaves that, until they return."""
        scene = context.scene
        if not frames or scene.session_uid != self._scene or is_busy(context):
            return
        newest = round(frames[-1] * scene.render.frame_map_new / scene.render.frame_map_old)
        if scene.frame_current != self._frame and scene.frame_current >= newest:
            self._frame = scene.frame_current
            self._poses = _keyed_poses(context)
        is_left_alone = scene.frame_current == self._frame and self._poses == _keyed_poses(context)
        if is_left_alone and newest != self._frame and (is_last or time.monotonic() > self._due):
            scene.frame_set(newest)
            self._frame = scene.frame_current
            self._poses = _keyed_poses(context)
            self._due = time.monotonic() + _PATIENCE


def is_busy(context: Context) -> bool:
    """Tell whether the animation plays, or the artist is in the middle of moving something."""
    windows = context.window_manager.windows
    running = (each.bl_idname for window in windows for each in window.modal_operators)
    is_playing = any(window.screen.is_animation_playing for window in windows)
    return is_playing or any(name.startswith(("TRANSFORM", "GIZMO")) for name in running)


def _keyed_poses(context: Context) -> list[object]:
    """List the animated objects' poses, as a change of frame would undo an edit to one of them."""
    keyed = (obj for obj in context.scene.objects if obj.animation_data)
    return [obj.matrix_basis.copy() for obj in keyed if not obj.flotsam.original.is_keyed]
