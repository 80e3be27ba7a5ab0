"""Each numerical parameter says where it comes from, and is used."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATHS = sorted(ROOT.glob("solver/**/parameters.py"))
# These keep their parameters themselves, since no back end reads them.
HOSTS = [
    "geometry/sampling.py",
    "rigid/rapier_shapes.py",
    "rigid/rapier_world.py",
    "stepping/filling/settling.py",
]
EACH_FILE = pytest.mark.parametrize(
    "path", PATHS + [ROOT / "solver" / each for each in HOSTS], ids=lambda path: path.parent.name
)


def comments(path):
    """For each parameter, the lines above it."""
    lines, text = path.read_text(encoding="utf-8").splitlines(), {}
    for node in (
        each for each in ast.parse(path.read_bytes()).body if isinstance(each, ast.Assign)
    ):
        comment = re.search(r"(?:^# .*\n)*\Z", "\n".join([*lines[: node.lineno - 1], ""]), re.M)[0]
        text |= dict.fromkeys(re.findall(r"\w+", ast.unparse(node.targets[0])), comment)
    assert text
    return {name: comment for name, comment in text.items() if not name.startswith("_")}


@EACH_FILE
def test_each_says_where_it_comes_from_and_its_cases_exist(path):
    sources = [*ROOT.glob("benchmarks/validation/*.py"), *ROOT.glob("tests/solver/*.py")]
    text = "".join(each.read_text(encoding="utf-8") for each in sources)
    cases = {*re.findall(r"def (\w+)", text), *(p.stem for p in ROOT.glob("benchmarks/papers/*"))}
    for name, comment in comments(path).items():
        (kind,) = re.findall(r"Derived:|Paper:|Calibrated:|Chosen\.", comment)
        named = set(re.findall(r"`(\w+)`", comment))
        assert named <= cases, name
        assert bool(named) == (kind == "Calibrated:"), name


def test_each_is_used_and_has_a_name_of_its_own():
    """The shaders see them all in one namespace."""
    names = [name for path in PATHS for name in comments(path)]
    others = {*ROOT.glob("solver/**/*.py"), *ROOT.glob("solver/**/*.wgsl")} - {*PATHS}
    words = {word for path in others for word in re.findall(r"\w+", path.read_text("utf-8"))}
    assert [name for name in names if name not in words or names.count(name) > 1] == []
