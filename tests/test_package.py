"""The package's shape."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from build_extension import sources
from flotsam.cli.commands import main
from flotsam.version import VERSION

ROOT = Path(__file__).parents[1]
BLENDERS = {"bpy", "bmesh", "mathutils", "bpy_extras"}
# Each folder or module may import itself and those before it. The longest name that fits counts.
ORDER = """
version
solver.errors solver.definitions solver.features.__init__ solver.stages solver.numerics
solver.geometry solver.settings solver.parts solver.model solver.scene solver.pre_roll solver.frame
solver.solids solver.rigid solver.devices solver.stepping solver.features solver.methods
solver.devices.cpu.backend solver.devices.gpu.backend solver.stepping.stepper
solver.simulation solver.live
bake.formats bake.cache bake.summary bake.scales bake.estimates bake.store bake.timing
bake.processes bake.devices
bake.layers bake.worker bake.live
bridge.data bridge.keys bridge.settings.declared
bridge.display.nodes bridge.display.shading.foam bridge.sea.shading
bridge.display bridge.sea bridge.display.playback bridge.settings bridge.setup bridge.sea.quick
bridge.extract bridge.edits bridge.session bridge.reuse bridge.preview
examples operators panels registration cli __init__ __main__
""".split()  # noqa: SIM905
FOLDERS = sorted(
    path.parent
    for top in ROOT.glob("[!.]*/__init__.py")
    for path in top.parent.rglob("__init__.py")
)
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for folder in (ROOT, *FOLDERS)
    for path in folder.glob("*.py")
}


def imports_of(module):
    """The package's own modules, and the top names of others, that it imports as it runs."""
    own, others = set(), set()
    tree = ast.parse(MODULES[module].read_bytes())
    tree.body = [each for each in tree.body if not ast.unparse(each).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            others |= {each.name.split(".")[0] for each in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            others.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = [*module.split(".")[: -node.level], *filter(None, [node.module])]
            for name in (each.name for each in node.names):
                tried = ([*base, name], [*base, name, "__init__"], base, [*base, "__init__"])
                own.add(next(each for each in map(".".join, tried) if each in MODULES))
    return own, others


def rank(module):
    if re.fullmatch(r"solver\.features\.\w+\.parts", module):  # A scene's arguments name these.
        return ORDER.index("solver.parts")
    return ORDER.index(
        max((each for each in ORDER if f"{module}.".startswith(f"{each}.")), key=len)
    )


def test_imports_are_relative_and_go_one_way():
    for module in MODULES:
        own, others = imports_of(module)
        if own or others:
            assert [each for each in own if rank(each) > rank(module)] == [], module
            assert "flotsam" not in others, module
            assert not others & BLENDERS or rank(module) >= rank("bridge.data"), module


def test_imports_have_no_cycle():
    graph = {module: imports_of(module)[0] for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_what_drives_a_back_end_does_not_reach_into_one():
    hosts = [each for each in MODULES if each.endswith((".driver", ".stepper"))]
    for module in [*hosts, "solver.simulation"]:
        own, others = imports_of(module)
        inner = {each for each in own if re.search(r"\.(cpu|gpu|simd)\b", each)}
        backends = {"solver.devices.cpu.backend", "solver.devices.gpu.backend"}
        assert inner == (backends if module == "solver.simulation" else set()), module
        assert "numba" not in others


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.relative_to(ROOT).as_posix())
def test_a_folder_says_what_belongs_in_it(folder):
    assert ast.get_docstring(ast.parse((folder / "__init__.py").read_bytes()))


def test_enabling_the_add_on_loads_no_numba_or_wgpu_and_python_still_exits():
    script = """
import sys, flotsam
assert "bpy" not in sys.modules
flotsam.register(); flotsam.unregister(); flotsam.register()
assert not {"numba", "wgpu"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_a_script_that_bakes_and_saves_exits(tmp_path):
    script = """
import sys, bpy, flotsam
flotsam.register()
bpy.ops.flotsam.quick_liquid()
settings = bpy.context.object.flotsam.domain
settings.spacing, settings.frame_end = 0.2, 2
for _ in range(2):
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
    bpy.ops.flotsam.bake()
"""
    command = [sys.executable, "-c", script, tmp_path / "shot.blend"]
    subprocess.run(command, check=True, timeout=900)  # It may have to compile.


def test_every_package_ships():
    """The wheel and the zips are filled by the same patterns."""
    shaders = {path for folder in FOLDERS for path in folder.rglob("*.wgsl")}
    settings = {ROOT / "pyproject.toml", ROOT / "blender_manifest.toml"}
    assert {ROOT / each for each in sources()} == {*MODULES.values(), *shaders, *settings}


def test_the_changelog_begins_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^## (\S+)", changelog)[0] == VERSION


def test_the_demo_lists_the_examples_for_an_unknown_name(capsys, tmp_path):
    assert main(["demo", "nothing", "--out", str(tmp_path)]) == 1
    assert "pick one of crates, cubes" in capsys.readouterr().err


def test_panels_import_no_operator():
    panels = (each for each in MODULES if each.startswith("panels."))
    imported = {each.split(".")[0] for module in panels for each in imports_of(module)[0]}
    assert "bridge" in imported
    assert "operators" not in imported
