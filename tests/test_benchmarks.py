"""The benchmarks and the tools start, and the validation tells a new miss from a known one."""

import subprocess
import sys
from pathlib import Path

import pytest
from expected import KNOWN_MISSES, verdict
from measures import Figure

ROOT = Path(__file__).parents[1]
# As Python runs a script, its own folder comes first in the path.
IMPORT_ALL = """
import os, runpy, sys
from pathlib import Path
for top in map(Path, sys.argv[1:]):
    for script in sorted(top.rglob("*.py"), key=lambda path: path.parent):
        if script.name != "windows_steps.py":  # It acts as it is imported, and only under Wine.
            sys.path[:0] = str(script.parent), str(top)
            package = script.parent.name if script.parent != top else None
            runpy.run_path(str(script), run_name=".".join(filter(None, [package, "imported"])))
            del sys.path[:2]
os._exit(0)  # The bpy module may hang as Python ends.
"""
KNOWN_GAP, _ = KNOWN_MISSES["DFSPH", "restarts", "The same, the greatest"]
# The validation's command, with one case that gives the figure in its arguments.
VALIDATE = """
import runpy, sys
folder, name, value = sys.argv[1:]
sys.path[:0] = folder, folder + "/.."
import directing, measures
def restarts(settings):
    yield measures.Figure(name, float(value), 0.5)
directing.CASES = [restarts]
sys.argv[1:] = ["--only", "restarts"]
runpy.run_path(folder, run_name="__main__")
"""


def test_every_benchmark_and_tool_can_be_imported():
    command = [sys.executable, "-c", IMPORT_ALL, ROOT / "benchmarks", ROOT / "tools"]
    subprocess.run(command, check=True, timeout=600)


@pytest.mark.parametrize(
    ("method", "value", "fails", "word"),
    [
        ("DFSPH", 3.6, False, "known miss"),
        ("DFSPH", 0.4, False, "passes now"),
        ("DFSPH", 1.49 * KNOWN_GAP, False, "known miss"),
        ("DFSPH", -1.51 * KNOWN_GAP, True, "WORSE"),
        ("DFSPH", float("nan"), True, "WORSE"),
        ("PBF", 3.6, True, "NEW MISS"),
        ("PBF", 0.4, False, ""),
    ],
)
def test_only_a_new_miss_or_a_worse_one_fails(method, value, fails, word):
    found, note = verdict(method, "restarts", Figure("The same, the greatest", value, 0.5))
    assert found == fails
    assert note.startswith(word)


@pytest.mark.parametrize("is_known", [True, False])
def test_the_command_shows_either_miss_and_fails_on_the_new_one(is_known):
    name = next(name for _, case, name in KNOWN_MISSES if case == "restarts")
    arguments = ROOT / "benchmarks" / "validation", name if is_known else "Another", "3.6"
    ended = subprocess.run([sys.executable, "-c", VALIDATE, *arguments], capture_output=True)
    assert b"| 0.5 | **3.6** |" in ended.stdout
    assert ended.returncode == (not is_known)
