"""The docs say what the code does."""

import re
from pathlib import Path

import numpy as np
import pytest
import settings_reference

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def scripts_in(page):
    return re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8")
    )


def test_the_settings_reference_is_current(blender):
    assert settings_reference.PAGE.read_text(encoding="utf-8") == settings_reference.page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_script_without_blender_carries_its_crate_away():
    script, names = scripts_in("scripting.md")[0], {}
    exec(script, names)
    assert len([line for line in script.splitlines() if line]) <= 10
    assert names["frame"].moves[0][0, 3] > 0.1


def test_the_script_in_blender_bakes_and_reads_its_cache(blender):
    exec(scripts_in("scripting.md")[1], names := {})
    assert names["cache"].frames == list(range(1, 13))
    assert np.ptp(names["points"].position, axis=0).min() > 1
