"""Refusing a scene that needs what its method or its device lacks, by the table of stages."""

from collections.abc import Iterator

from .. import stages
from ..errors import Problem
from ..settings import METHODS
from .description import Description


def check_support(scene: Description, device: str = "") -> Iterator[Problem]:
    """Check the scene for a device, which by default is that of its settings."""
    name = scene.tank.name
    method = scene.settings.method
    device = device or scene.settings.device
    labels = {f"features.{folder}": each.label for folder, each in scene.features.items()}
    usable = [
        each.name
        for each in METHODS
        if all(stages.has_method(folder, each.name) for folder in labels)
        and not any(folder.startswith("methods.") for folder in _lacking(each.name, device))
    ]
    pick = f"pick {' or '.join(usable)}"
    for folder, label in labels.items():
        if not stages.has_method(folder, method):
            yield Problem(name, f'Domain "{name}" has {label}, which {method} lacks; {pick}')
    for folder in sorted(_lacking(method, device)):
        cure = f"set the Device to {'CPU' if device == 'GPU' else 'GPU'}"
        if folder in labels:
            fault = f"has {labels[folder]}, which the {device} lacks"
            yield Problem(name, f'Domain "{name}" {fault}; {cure}')
        elif folder.startswith("methods."):
            fault = f"uses {method}, which the {device} lacks"
            yield Problem(name, f'Domain "{name}" {fault}; {pick}, or {cure}')


def _lacking(method: str, device: str) -> set[str]:
    """Return the folders that have a stage for a method, and no code for a device."""
    needed = (e for e in stages.STAGES if method in e.methods and e.only_on in ("", device))
    return {each.folder for each in needed if not stages.has_device(each.folder, device)}
