"""A scene on disk: JSON for its structure and NumPy's archive for its arrays, with no pickle."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..solver.geometry.mesh import Mesh
from ..solver.scene import Body, Liquid, Obstacle, Scene, Tank
from ..solver.settings import BodySettings, DomainSettings, SolidSettings

JOB_FILES = _STRUCTURE, _ARRAYS = ("job.json", "job.npz")
_PARTS = (Scene, Tank, Liquid, Obstacle, Body, Mesh, DomainSettings, SolidSettings, BodySettings)
_BY_NAME: dict[str, Any] = {kind.__name__: kind for kind in _PARTS}


def save_job(scene: Scene, folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, _PARTS):
            parts = {each.name: getattr(value, each.name) for each in fields(value)}
            return {"type": type(value).__name__, **parts}
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"type": "array", "name": name}

    (folder / _STRUCTURE).write_text(json.dumps(scene, default=plain, indent=1), encoding="utf-8")
    np.savez(folder / _ARRAYS, **arrays)


def load_job(folder: Path) -> Scene:
    with np.load(folder / _ARRAYS) as arrays:

        def revive(parts: dict[str, Any]) -> Any:
            kind = parts.pop("type")
            if kind == "array":
                return arrays[parts["name"]][()]
            tuples = {name: tuple(each) for name, each in parts.items() if isinstance(each, list)}
            return _BY_NAME[kind](**parts | tuples)

        return cast(Scene, json.loads((folder / _STRUCTURE).read_bytes(), object_hook=revive))
