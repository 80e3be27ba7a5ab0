"""Reading the domain's camera, which says how finely the surface and the whitewater are stored."""

import numpy as np

from ...solver.definitions.arrays import Floats
from ...solver.errors import FlotsamError, Problem
from ...solver.parts import Camera
from ..data.objects import Context, Object, metres_per_unit, revealed, temporarily, warning
from ..data.recording import Recorder, by_frame
from ..display import playback
from ..edits.block_reader import checksum
from ..edits.blocks import described, read_by
from ..edits.concerns import BAKE
from ..keys.unkeyed import timeline_kept
from . import paths

_PICTURE = ("resolution_x", "resolution_y", "pixel_aspect_x", "pixel_aspect_y")


def camera_token(context: Context, domain: Object) -> str:
    """Return what changes with any edit of the camera or of the picture's size, without playing."""
    if not (obj := _camera_of(domain)):
        return ""
    if _follows_a_body(obj) and not domain.flotsam.domain.keep_particles:
        return ""  # It can never be used.
    picture = [*(getattr(context.scene.render, name) for name in _PICTURE), _pixels(context)]
    bake = paths.bake_name(domain) if _follows_a_body(obj) else ""
    return f"{checksum([described(obj, BAKE), picture, bake]):08x}"


def camera_for_bake(
    context: Context, domain: Object, frames: range
) -> tuple[Camera | None, list[Problem]]:
    """Read the camera for a bake that has yet to move the bodies, or say why it is not used."""
    obj = domain.flotsam.domain.camera_object
    if obj and not _camera_of(domain):
        return None, [warning(obj, "is panoramic, so all of the liquid is stored in full")]
    if obj and _follows_a_body(obj):
        fault = "follows a body, so a bake stores all of the liquid in full"
        return None, [warning(obj, f"{fault}; only Remesh uses it, which needs Keep Particles")]
    remarks = []
    if obj and context.scene.camera not in (None, obj):
        fault = "is not the scene's camera, and what it cannot see is left out"
        remarks.append(warning(obj, f"{fault}; render with it, or clear the domain's Camera"))
    return read_camera(context, domain, frames), remarks


def read_camera(context: Context, domain: Object, frames: range) -> Camera | None:
    """Play the frames, if the camera moves or zooms, and leave the scene as it was."""
    if not (obj := _camera_of(domain)):
        return None
    render = context.scene.render
    with (
        timeline_kept(context),
        temporarily([render], "frame_map_new", render.frame_map_old),
        revealed(context, [obj] if obj.name in context.view_layer.objects else []),
        temporarily(playback.outputs(domain), "hide_viewport", True),
    ):
        context.scene.frame_set(frames.start)
        recorder = Recorder(context, frames)
        views = recorder.watch(obj, lambda: _view_of(context, obj))
        recorder.play()
    poses, projections = (by_frame(list(each)) for each in zip(*views, strict=True))
    return Camera(
        name=obj.name_full,
        poses=poses,
        projections=projections,
        pixels=_pixels(context),
        token=camera_token(context, domain),
    )


def _pixels(context: Context) -> int:
    """Count the pixels across the picture. A share under 100 % is taken to be for trials."""
    render = context.scene.render
    return int(render.resolution_x * max(render.resolution_percentage, 100) // 100)


def _camera_of(domain: Object) -> Object | None:
    """Return the domain's camera, unless it sees all round."""
    if not (obj := domain.flotsam.domain.camera_object):
        return None
    if obj.type != "CAMERA":
        raise FlotsamError(f'"{obj.name_full}" is not a camera; pick one, or none', obj.name_full)
    return obj if obj.data.type in ("PERSP", "ORTHO") else None


def _follows_a_body(obj: Object) -> bool:
    return any(each.flotsam.role == "BODY" for each in read_by(obj))


def _view_of(context: Context, obj: Object) -> tuple[Floats, Floats]:
    """Return the camera's pose and its projection now, in metres. Blender ignores its scale."""
    depsgraph = context.evaluated_depsgraph_get()
    metres = metres_per_unit(context)
    shown = obj.evaluated_get(depsgraph)
    pose = np.array(shown.matrix_world.normalized())
    pose[:3, 3] *= metres
    x, y, wide, high = (getattr(context.scene.render, name) for name in _PICTURE)
    projection = shown.calc_matrix_camera(depsgraph, x=x, y=y, scale_x=wide, scale_y=high)
    return pose, np.array(projection) @ np.diag([1 / metres] * 3 + [1])
