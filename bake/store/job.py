"""A scene on disk, as one NumPy archive, with no pickle."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ...solver.definitions.arguments import kinds_within
from ...solver.scene import Body, Obstacle, Scene
from ...solver.settings import DomainSettings
from ..cache import LAYERS, WITHOUT_PARTICLES, open_bake
from ..formats.files import DamagedError, opened, replacing, write_json

JOB = "job.npz"
EARLIER_JOB = re.compile(r"job-(-?[0-9]+)\.npz")  # Its inherited frames begin at this number.
_REVISION = 4  # Raising this makes Remesh and Resume build all layers again.
_SECOND_REVISION = 3  # of the second release
# The first release had only these settings of the layers.
_FIRST_SETTINGS = {
    "surface": ("use_surface", "surface_detail", "surface_smoothing"),
    "whitewater": ("use_whitewater", "whitewater_amount", "whitewater_lifetime", "whitewater_cap"),
}
_KINDS = {kind.__name__: kind for kind in kinds_within(Scene)}
# NumPy, zipfile and a dataclass raise these at the wrong bytes.
_WRONG_CONTENT = ValueError, LookupError, TypeError, AttributeError
ARCHIVE_ERRORS = OSError, EOFError, BadZipFile, RuntimeError, *_WRONG_CONTENT


def part_amounts(scene: Scene) -> dict[str, float]:
    """Return each inflow's and solid's own amount of whitewater, by name."""
    solids: tuple[Obstacle | Body, ...] = (*scene.obstacles, *scene.bodies)
    amounts = {each.name: each.settings.whitewater_amount for each in solids}
    return {each.name: each.whitewater_amount for each in scene.inflows} | amounts


def layer_names(
    settings: DomainSettings,
    scene: Scene | None = None,
    camera: str | None = None,
    revision: int = _REVISION,
) -> dict[str, str]:
    """Name each layer's folder after all that shapes it, so that no path changes its content.

    Foam rides on the surface and whitens it, so with whitewater each depends on the other.
    `camera` is a camera's token, in place of that of the scene's.
    """
    values = [revision, *settings.of_stage("surface").values()]
    if settings.use_separate_surfaces and scene:
        values += scene.liquid_numbers
    if settings.use_whitewater:
        values += settings.of_stage("whitewater").values()
        amounts = enumerate(part_amounts(scene).values() if scene else ())
        values += [value for place, amount in amounts if amount != 1 for value in (place, amount)]
    if token := camera_token(scene) if camera is None else camera:
        values += [-1, zlib.crc32(token.encode())]
    return _named(settings, {"surface": values, "whitewater": values})


def camera_token(scene: Scene | None) -> str:
    if not (scene and (camera := scene.camera)):
        return ""
    arrays = camera.poses, camera.projections, np.array(camera.pixels)
    return camera.token or hashlib.sha256(b"".join(map(np.ndarray.tobytes, arrays))).hexdigest()


def bare_surface_name(scene: Scene) -> str:
    """Name a folder for the whole, exact mesh without foam, which whitewater can start from."""
    bare = replace(scene.settings, use_surface=True, use_whitewater=False)
    return layer_names(bare, scene, camera="bare")["surface"]


def released_layer_names(settings: DomainSettings, scene: Scene | None) -> list[dict[str, str]]:
    """Name the layers as each release did. Those still show these settings, without a camera."""
    return [_first_layer_names(settings), layer_names(settings, scene, "", _SECOND_REVISION)]


def _first_layer_names(settings: DomainSettings) -> dict[str, str]:
    """Name the layers as the first release did, if no later setting has been touched."""
    declared = DomainSettings.declarations()
    values = {}
    for kind, first in _FIRST_SETTINGS.items():
        own = settings.of_stage(kind).items()
        values[kind] = [each for name, each in own if name in first or each != declared[name][0]]
    return _named(settings, values)


def _named(settings: DomainSettings, values: dict[str, list[float]]) -> dict[str, str]:
    wanted = {"surface": settings.use_surface, "whitewater": settings.use_whitewater}
    digests = {k: hashlib.sha256(np.array(values[k], "<f8").tobytes()).hexdigest() for k in wanted}
    return {kind: f"{kind}-{digests[kind][:8]}" for kind in wanted if wanted[kind]}


def save_job(scene: Scene, folder: Path) -> None:
    write_job(scene, folder / JOB)
    save_layer_names(scene, folder)
    if not scene.settings.keep_particles and (cache := open_bake(folder)).keeps_particles:
        write_json(folder / WITHOUT_PARTICLES, cache.frames[-1:])


def write_job(scene: Scene, path: Path) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if (kind := type(value).__name__) in _KINDS:
            return {"type": kind} | {each.name: getattr(value, each.name) for each in fields(value)}
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"type": "array", "name": name}

    structure = np.frombuffer(json.dumps(scene, default=plain).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, scene=structure, **arrays)


def save_layer_names(scene: Scene, folder: Path) -> None:
    name_layers(folder, layer_names(scene.settings, scene).values())


def name_layers(folder: Path, names: Iterable[str]) -> None:
    write_json(folder / LAYERS, list(names))


def end_frame(folder: Path) -> int | None:
    """Read a job's last frame without its meshes. Return None if the job is damaged."""
    with suppress(*ARCHIVE_ERRORS), opened(folder / JOB) as file, np.load(file) as arrays:
        return int(json.loads(arrays["scene"].tobytes())["settings"]["frame_end"])
    return None


def load_job(folder: Path, name: str = JOB) -> Scene:
    def revive(values: dict[str, Any]) -> Any:
        kind = values.pop("type")
        if kind == "array":
            return arrays[values["name"]][()]
        if kind == "Scene":
            values.setdefault("is_first_release", True)
        tuples = {name: tuple(each) for name, each in values.items() if isinstance(each, list)}
        return _KINDS[kind](**values | tuples)

    with suppress(*ARCHIVE_ERRORS), opened(folder / name) as file, np.load(file) as arrays:
        if isinstance(scene := json.loads(arrays["scene"].tobytes(), object_hook=revive), Scene):
            return scene
    raise DamagedError(f'"{folder.parent}" holds no readable job; bake or export the scene again')
