"""`flotsam demo`: an example, from an empty file to pictures."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from tqdm import tqdm

from ..bake.formats.files import reporting_unwritable
from ..bake.worker.headless import progress_bar
from ..bridge.session.baking import Bake
from ..solver.errors import FlotsamError
from . import EXAMPLES, add_example, looks
from .daylight import use_cycles

_SIZE = (960, 540)


def run_demo(name: str, out: Path, movie: bool, device: str | None = None) -> None:
    scene = bake_example(name, out, device)
    for frame in tqdm(EXAMPLES[name].stills, "Rendering", unit="picture"):
        render_still(scene, frame, out / f"{name}_{frame:03}.png")
    if movie:
        _render_movie(scene, out / f"{name}.mp4")
    print(f"The scene, its cache and its pictures are in {out}")


def bake_example(name: str, out: Path, device: str | None = None) -> Any:
    """Build an example in an empty file, bake it, save it, and return the scene to render."""
    if name not in EXAMPLES:
        raise FlotsamError(f'There is no example "{name}"; pick one of {", ".join(EXAMPLES)}')
    blend = out / f"{name}.blend"
    context = bpy.context
    with reporting_unwritable(out, "folder"):
        out.mkdir(parents=True, exist_ok=True)
        blend.touch()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    domain = add_example(context, name)
    settings = domain.flotsam.domain
    settings.cache_dir = f"//{name}_cache"
    settings.device = device or settings.device
    frames = range(settings.frame_start, settings.frame_end + 1)
    scene: Any = context.scene
    set_up_render(scene, frames, EXAMPLES[name].world)
    _save(blend)

    with progress_bar() as show:
        Bake(context, domain).wait(show)
    scene.frame_set(EXAMPLES[name].stills[0])
    _save(blend)
    return scene


def set_up_render(scene: Any, frames: range, world: Callable[[], Any] = looks.sky) -> None:
    scene.frame_start, scene.frame_end = frames[0], frames[-1]
    scene.world = world()
    use_cycles(scene)
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.render.motion_blur_shutter = 0.15
    scene.view_settings.look = "AgX - Medium High Contrast"
    cycles = scene.cycles
    cycles.samples = 16
    cycles.use_denoising = True
    cycles.denoising_prefilter = "FAST"
    cycles.caustics_reflective = False
    cycles.diffuse_bounces = 2


def render_still(scene: Any, frame: int, path: Path) -> None:
    scene.frame_set(frame)
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path))


def _render_movie(scene: Any, path: Path) -> None:
    render = scene.render
    if hasattr(render.image_settings, "media_type"):  # From Blender 5.0.
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    # Blender reads braces and # in this path as templates, but not in the folder behind //.
    render.filepath = f"//{path.name}"
    render.use_persistent_data = True
    print("Rendering the animation")
    bpy.ops.render.render(animation=True)


def _save(blend: Path) -> None:
    preferences: Any = bpy.context.preferences
    preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=True)
