"""A scene on disk, as one NumPy archive, with no pickle."""

import hashlib
import json
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ...solver import scene as parts
from ...solver.geometry.mesh import Mesh
from ...solver.scene import Scene
from ...solver.settings import BodySettings, DomainSettings, SolidSettings
from ..cache import LAYERS
from ..formats.files import DamagedError, opened, replacing, write_json

JOB = "job.npz"
_KINDS: dict[str, Any] = {name: getattr(parts, name) for name in parts.__all__} | {
    kind.__name__: kind for kind in (Mesh, DomainSettings, SolidSettings, BodySettings)
}
# What NumPy, zipfile and a dataclass raise at the wrong bytes.
ARCHIVE_ERRORS = (
    *(OSError, EOFError, BadZipFile, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def layer_names(settings: DomainSettings) -> dict[str, str]:
    """A layer's folder is named after its settings, so no path ever changes its content."""
    wanted = {"surface": settings.use_surface, "whitewater": settings.use_whitewater}
    values = {kind: np.array([*settings.of_stage(kind).values()], "<f8") for kind in wanted}
    digests = {kind: hashlib.sha256(each.tobytes()).hexdigest() for kind, each in values.items()}
    return {kind: f"{kind}-{digests[kind][:8]}" for kind in wanted if wanted[kind]}


def save_job(scene: Scene, folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if (kind := type(value).__name__) in _KINDS:
            return {"type": kind} | {each.name: getattr(value, each.name) for each in fields(value)}
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"type": "array", "name": name}

    structure = np.frombuffer(json.dumps(scene, default=plain).encode(), np.uint8)
    with replacing(folder / JOB) as file:
        np.savez(file, scene=structure, **arrays)
    save_layer_names(scene.settings, folder)


def save_layer_names(settings: DomainSettings, folder: Path) -> None:
    write_json(folder / LAYERS, list(layer_names(settings).values()))


def load_job(folder: Path) -> Scene:
    def revive(values: dict[str, Any]) -> Any:
        kind = values.pop("type")
        if kind == "array":
            return arrays[values["name"]][()]
        tuples = {name: tuple(each) for name, each in values.items() if isinstance(each, list)}
        return _KINDS[kind](**values | tuples)

    with suppress(*ARCHIVE_ERRORS), opened(folder / JOB) as file, np.load(file) as arrays:
        if isinstance(scene := json.loads(arrays["scene"].tobytes(), object_hook=revive), Scene):
            return scene
    raise DamagedError(f'"{folder.parent}" holds no readable job; bake or export the scene again')
