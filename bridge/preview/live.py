"""The views that follow the artist's edits: a scene's set-up, and Live."""

import time
from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np

from ...bake.devices.inquiry import check_machine
from ...bake.live.link import Link, Picture
from ...solver.errors import FlotsamError, Problem
from ...solver.scene import Scene
from ..data.objects import Context, Object, by_uid, with_role
from ..edits.concerns import DRAGGED_ROLES, LIVE, SET_UP
from ..edits.fingerprints import fingerprints_of
from ..extract import forces
from ..extract.outline import outline_scene
from ..keys.rigs import Pose, rotation_path
from ..reuse.plain_keys import set_keys
from ..session import paths
from .following import is_busy
from .reading import LiveEdits, present_scene
from .view import Dots, Placed, Sketch, View, coarsened, liquid_dots, quickened, spacing_for

_LOOK_SECONDS = 0.25  # A change counts once it has held from one look to the next.
_PATIENCE = 5  # In a heavy scene, the wait is so many times as long as a look.
_MOST_SHOWN = 400_000
_SOLID_COLORS = np.array([(0.75, 0.75, 0.75), (1.0, 0.55, 0.15)])  # An obstacle's, and a body's.


class _Linked(View):
    """A view that a worker feeds. It begins again after an edit, or waits if that is refused."""

    _concern = SET_UP

    def __init__(self, context: Context, domain: Object) -> None:
        super().__init__(domain)
        self.scene = self._read(context, domain)
        self._sketch = Sketch()
        self._begun = self._seen = fingerprints_of(context, domain, self._concern)
        self._next_look = 0.0
        self._is_refused = False
        self.link = Link(self._concern.is_live, paths.kernel_dir())
        self.link.begin(self.scene)

    def poll(self, context: Context, domain: Object) -> bool:
        is_new = time.monotonic() > self._next_look and self._look(context, domain)
        if (picture := self.link.take()) is None or self._is_refused:
            return is_new
        if "remark" in picture:
            self.caption = str(picture["remark"])
        else:
            self._show(context, picture)
        return True

    def sketch(self, context: Context) -> Sketch:
        return self._sketch

    def close(self) -> None:
        self.link.close()

    def _look(self, context: Context, domain: Object) -> bool:
        started = time.monotonic()
        seen = self._seen
        self._seen = fingerprints_of(context, domain, self._concern)
        now = time.monotonic()
        self._next_look = now + max(_LOOK_SECONDS, _PATIENCE * (now - started))
        if self._seen == self._begun or self._seen != seen or is_busy(context):
            return False
        try:
            self.scene = self._read(context, domain)
            self._is_refused = False
            self.link.begin(self.scene)
        except FlotsamError as error:
            self.caption = next(each.message for each in error.problems if each.is_fatal)
            self._sketch = Sketch()
            self._is_refused = True
        self._begun = self._seen = fingerprints_of(context, domain, self._concern)
        return True

    def _read(self, context: Context, domain: Object) -> Scene:
        raise NotImplementedError

    def _show(self, context: Context, picture: Picture) -> None:
        raise NotImplementedError


class SetUp(_Linked):
    def _read(self, context: Context, domain: Object) -> Scene:
        scene = present_scene(context, domain)
        # A tap that is shut for now still shows its arc.
        speeds = {each.name: each.speeds for each in outline_scene(context, domain).inflows}
        scene = replace(scene, inflows=[replace(e, speeds=speeds[e.name]) for e in scene.inflows])  # type: ignore[arg-type]
        spacing = float((scene.liquid_volume / _MOST_SHOWN) ** (1 / 3))
        self._is_coarser = spacing > scene.spacing
        return coarsened(scene, spacing)

    def _show(self, context: Context, picture: Picture) -> None:
        position = picture["position"]
        spacing = self.scene.spacing
        ids = np.arange(len(position))
        liquid = liquid_dots(self.scene, position, ids, np.zeros(len(ids)))
        solids = Dots(picture["samples"], _SOLID_COLORS[1 * picture["is_body"]], 0.3 * spacing)
        self._sketch = Sketch((liquid._replace(width=0.7 * spacing), solids), (), picture["arcs"])
        self.caption = f"Set-up: {len(position):,} particles, at a spacing of {spacing:.2g} m"
        self.caption += ", which is coarser than the bake's" * self._is_coarser


class Live(_Linked):
    _concern = LIVE

    def __init__(self, context: Context, domain: Object, use_record: bool = False) -> None:
        self.picture: Picture = {}  # the newest frame
        self._use_record = use_record
        self._arrivals = deque[tuple[float, int]](maxlen=24)
        self._recording: Recording | None = None
        self._sent: dict[str, Any] = {}
        super().__init__(context, domain)

    def poll(self, context: Context, domain: Object) -> bool:
        is_new = super().poll(context, domain)
        self._sent = self._edits.read(context, domain)
        self.link.edit(self._sent)
        return is_new

    def finish(self) -> list[Problem] | None:
        return self._recording.finish() if self._recording else None

    def _read(self, context: Context, domain: Object) -> Scene:
        scene = present_scene(context, domain)
        outline = outline_scene(context, domain)  # Its inflows are open.
        spacing = spacing_for(outline, domain.flotsam.domain.live_particles)
        scene = quickened(coarsened(scene, max(spacing, outline.spacing)))
        check_machine(scene, paths.resolved(""), len(scene.settings.frames))
        self._edits = LiveEdits(context)
        self._arrivals.clear()
        if self._use_record:
            self._recording = self._recording or Recording(scene.settings.frame_start)
            self._recording.go_on()
        return scene

    def _show(self, context: Context, picture: Picture) -> None:
        self.picture = picture
        scene = self.scene
        number = int(picture["number"])
        liquid = liquid_dots(
            scene, picture["position"], picture["id"], picture["speed"], picture.get("color")
        )
        sent = self._sent.get("obstacles", {})
        solids = [
            Placed(each.mesh, np.array(sent[each.name]["move"]), False)
            for each in scene.obstacles
            if "move" in sent.get(each.name, ()) and each.is_present[0]
        ]
        bodies = zip(scene.bodies, picture["moves"], strict=False)
        solids += [Placed(body.mesh, move, True) for body, move in bodies]
        self._sketch = Sketch((liquid,), tuple(solids))
        self._arrivals.append((time.monotonic(), number))
        seconds, frames = np.subtract(self._arrivals[-1], self._arrivals[0])
        rate = f", {frames / seconds:.0f} frames a second" if seconds else ""
        self.caption = f"Live: {len(picture['id']):,} particles{rate}"
        if self._recording:
            dragged = filter(self._edits.is_dragged, with_role(context, *DRAGGED_ROLES))
            moved = [*dragged, *forces.force_fields(context)]
            self.caption += f". Recording frame {self._recording.add(context, moved, number)}"


class Recording:
    """This turns drags during Live into keys. It holds each `session_uid`, to outlast an undo."""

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
        self._frame = self._first + number
        timeline = context.scene.frame_current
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
        remarks = list[Problem]()
        found = {by_uid(uid): keys for uid, keys in self._keys.items()}
        for obj in filter(None, found):
            keys = {frame: pose for frame, pose in found[obj].items() if rotation_path(obj) in pose}
            remarks += set_keys(obj, list(keys), list(keys.values())) if keys else []
        return remarks if any(found) else None
