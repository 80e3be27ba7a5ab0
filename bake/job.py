"""A scene and a checkpoint on disk, each as one NumPy archive, with no pickle."""

import hashlib
import json
from dataclasses import fields
from pathlib import Path
from typing import Any, cast
from zipfile import BadZipFile

import numpy as np

from ..solver import scene as parts
from ..solver.errors import FlotsamError
from ..solver.geometry.mesh import Mesh
from ..solver.scene import Scene
from ..solver.settings import BodySettings, DomainSettings, SolidSettings
from .cache import LAYERS
from .files import replacing, write_json

JOB, CHECKPOINT = "job.npz", "state.npz"
_KINDS: dict[str, Any] = {name: getattr(parts, name) for name in parts.__all__} | {
    kind.__name__: kind for kind in (Mesh, DomainSettings, SolidSettings, BodySettings)
}
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, BadZipFile)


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
    write_json(folder / LAYERS, list(layer_names(scene.settings).values()))


def load_job(folder: Path) -> Scene:
    def revive(values: dict[str, Any]) -> Any:
        kind = values.pop("type")
        if kind == "array":
            return arrays[values["name"]][()]
        tuples = {name: tuple(each) for name, each in values.items() if isinstance(each, list)}
        return _KINDS[kind](**values | tuples)

    try:
        with np.load(folder / JOB) as arrays:
            return cast(Scene, json.loads(arrays["scene"].tobytes(), object_hook=revive))
    except _UNREADABLE:
        message = f'"{folder.parent}" holds no readable job; bake or export the scene again'
        raise FlotsamError(message) from None


def save_checkpoint(state: dict[str, Any], folder: Path) -> None:
    with replacing(folder / CHECKPOINT) as file:
        np.savez(file, **state)


def load_checkpoint(folder: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged. The frames can then be simulated again, bit for bit."""
    try:
        with np.load(folder / CHECKPOINT) as arrays:
            return dict(arrays)
    except _UNREADABLE:
        return None
