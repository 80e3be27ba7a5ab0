"""The docs say what the code does."""

import re
from pathlib import Path

import bpy
import numpy as np
import pytest
import settings_reference

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
SOURCE_FOLDERS = [each.name for each in ROOT.glob("[a-z]*") if any(each.glob("*.py"))]


def anchors_in(page):
    """Return the anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def scripts_in(page):
    return re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8")
    )


def test_the_settings_reference_is_current(blender):
    assert settings_reference.PAGE.read_text(encoding="utf-8") == settings_reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (name or page.name)
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append((name, anchor))
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_source_paths_exist(page):
    """A path counts if it begins at a top folder. A placeholder in it is written in capitals.

    The magnets' folder is the one that the recipe for a force makes.
    """
    pattern = rf"(?<![\w/.])(?:{'|'.join(SOURCE_FOLDERS)})/[\w/.*-]*"
    paths = {each.rstrip("./") for each in re.findall(pattern, page.read_text(encoding="utf-8"))}
    paths = {each for each in paths if not each.startswith("solver/features/magnets/")}
    assert sorted(each for each in paths if each.islower() and not any(ROOT.glob(each))) == []


def test_the_script_without_blender_carries_its_crate_away():
    script, names = scripts_in("scripting.md")[0], {}
    exec(script, names)
    assert len([line for line in script.splitlines() if line]) <= 10
    assert names["frame"].moves[0][0, 3] > 0.1


def test_the_script_in_blender_bakes_and_reads_its_cache(blender):
    exec(scripts_in("scripting.md")[1], names := {})
    assert names["cache"].frames == list(range(1, 13))
    assert np.ptp(names["points"].position, axis=0).min() > 1


def test_the_boat_script_sends_a_floating_hull_on_its_way(blender, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bpy.ops.object.light_add()  # The script starts from a new file's lamp and cube.
    blender.object.name = "Light"
    bpy.ops.mesh.primitive_cube_add()
    set_up, bake, _render = scripts_in("scripting.md")[2:]
    exec(set_up, names := {})
    names["settings"].frame_end = 4
    exec(bake, names)
    blender.scene.frame_set(4)
    x, _, z = names["hull"].matrix_world.translation
    assert x == pytest.approx(12 * 3 / 95, rel=0.2)
    assert abs(z) < names["settings"].spacing
    assert blender.scene.camera.matrix_world.translation.x == pytest.approx(10 + x)
    assert list(tmp_path.glob("flotsam_cache/**/surface-*/4.ply"))
