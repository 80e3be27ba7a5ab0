"""A script written against a release keeps working: none of the names that it offered may go.

fixtures/released-names.txt is what `offered` gave in each release. Lines are only ever added.
"""

import dataclasses
import importlib
import inspect
from pathlib import Path

import bpy
from flotsam.cli.commands import _parser

PARTS = (
    "Body DiffuseParticles Field Fluid Guide Inflow Joint Liquid Obstacle Ocean Outflow RigidBody"
    " Start Subframes Tank"
)
# By module, what the docs name or hand out.
PYTHON = {
    "flotsam": "Cache FlotsamError register unregister",
    "flotsam.bake.cache": "Points Surface Whitewater",
    "flotsam.solver.frame": "Frame",
    "flotsam.solver.geometry.mesh": "Mesh",
    "flotsam.solver.geometry.shapes": "box",
    "flotsam.solver.parts": PARTS,
    "flotsam.solver.scene": f"{PARTS} Scene",
    "flotsam.solver.settings": "BodySettings DomainSettings SolidSettings",
    "flotsam.solver.simulation": "Simulation",
}
METHODS = {
    "Cache": "frames particles surface whitewater moves stats",
    "Simulation": "frames run",
    "Tank": "between",
}
# The docs name these properties, though no panel shows them.
HIDDEN = {
    "Object.flotsam.domain.preview_dir",
    "bpy.ops.flotsam.free.use_wait_for_save",
    "bpy.ops.flotsam.start_from_frame.frame",
}


def arguments(name, function):
    """Each with its place. The required ones are counted, so that a new one shows too."""
    found = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    yield f"{name} requires {sum(each.default is each.empty for each in found)}"
    for place, each in enumerate(found):
        where = "by name" if each.kind is each.KEYWORD_ONLY else place
        yield f"{name} argument {where} {each.name}"


def of_python():
    for module, names in PYTHON.items():
        for name in names.split():
            value, path = getattr(importlib.import_module(module), name), f"{module}.{name}"
            yield from arguments(path, value)
            if dataclasses.is_dataclass(value):
                yield from (f"{path}.{each.name}" for each in dataclasses.fields(value))
            for method in METHODS.get(name, "").split():
                yield f"{path}.{method}"
                if callable(function := getattr(value, method)):
                    yield from arguments(f"{path}.{method}", function)


def of_struct(path, struct):
    for each in struct.properties:
        name = f"{path}.{each.identifier}"
        if each.is_runtime and (name in HIDDEN or not each.is_hidden):
            yield f"{name} {each.type}"
            for item in getattr(each, "enum_items", ()):
                yield f"{name} {item.identifier} {item.value}"
            if each.type == "POINTER" and each.fixed_type.identifier.startswith("Flotsam"):
                yield from of_struct(name, each.fixed_type)


def of_commands():
    (commands,) = (each.choices for each in _parser()._actions if each.choices)
    for name, parser in commands.items():
        for action in parser._actions:
            yield f"flotsam {name} {' '.join(action.option_strings) or action.dest}"


def offered():
    names = {*of_python(), *of_commands()}
    names |= {
        *of_struct("Object.flotsam", bpy.types.Object.bl_rna.properties["flotsam"].fixed_type)
    }
    preferences = bpy.context.preferences.addons["flotsam"].preferences
    names |= {*of_struct("preferences", preferences.bl_rna)}
    for name in dir(bpy.ops.flotsam):
        path = f"bpy.ops.flotsam.{name}"
        names |= {path, *of_struct(path, getattr(bpy.ops.flotsam, name).get_rna_type())}
    return names


def test_no_released_name_has_gone(blender):
    released = Path(__file__).with_name("fixtures") / "released-names.txt"
    assert set(released.read_text(encoding="utf-8").splitlines()) - offered() == set()
