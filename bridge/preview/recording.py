"""Turning what is dragged during Live into keys."""

from ...solver.errors import Problem
from ..data.objects import Context, Object, by_uid
from ..keys.rigs import Pose, rotation_path
from ..reuse.plain_keys import set_keys


class Recording:
    """Gathers the poses of objects. It knows them by `session_uid`, which outlasts an undo."""

    def __init__(self, first_frame: int) -> None:
        self._first = self._frame = first_frame
        self._timeline: int | None = None
        self._last: dict[int, tuple[int, Pose]] = {}
        self._keys: dict[int, dict[int, Pose]] = {}

    def go_on(self) -> None:
        """Go on from the last keyed frame, when Live has begun again and counts from 0."""
        self._first = self._frame

    def add(self, context: Context, objects: list[Object], number: int) -> int:
        """Record the objects on Live's frame of this number, and return the frame that is keyed."""
        self._frame, timeline = self._first + number, context.scene.frame_current
        for obj in objects:
            pose = {path: tuple(getattr(obj, path)) for path in ("location", rotation_path(obj))}
            frame, last = self._last.get(obj.session_uid, (self._frame, pose))
            # What the timeline moves is animated already.
            if pose != last and timeline == self._timeline:
                keys = self._keys.setdefault(obj.session_uid, {})
                keys |= {frame: last, self._frame: pose}
            self._last[obj.session_uid] = self._frame, pose
        self._timeline = timeline
        return self._frame

    def finish(self) -> list[Problem] | None:
        """Set the keys and return any remarks, or None if nothing was dragged."""
        remarks, found = list[Problem](), {by_uid(uid): keys for uid, keys in self._keys.items()}
        for obj in filter(None, found):
            keys = {frame: pose for frame, pose in found[obj].items() if rotation_path(obj) in pose}
            remarks += set_keys(obj, list(keys), list(keys.values())) if keys else []
        return remarks if any(found) else None
