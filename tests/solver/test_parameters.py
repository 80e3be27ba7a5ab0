"""The numerical parameters lie in one file, and each says where it comes from."""

import ast
import re
from pathlib import Path

from flotsam.solver.definitions import parameters

ROOT = Path(__file__).parents[2]
PATH = Path(parameters.__file__)
NAMES = [name for name in vars(parameters) if name.isupper()]


def comments():
    """For each parameter, the lines above it."""
    lines, text = PATH.read_text(encoding="utf-8").splitlines(), {}
    for node in ast.parse(PATH.read_bytes()).body[1:]:
        comment = re.search(r"(?:^# .*\n)*\Z", "\n".join([*lines[: node.lineno - 1], ""]), re.M)[0]
        text |= dict.fromkeys(re.findall(r"\w+", ast.unparse(node.targets[0])), comment)
    return text


def test_each_says_where_it_comes_from_and_its_cases_exist():
    sources = [*ROOT.glob("benchmarks/validation/*.py"), *ROOT.glob("tests/solver/*.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    cases = {*re.findall(r"def (\w+)", text), *(p.stem for p in ROOT.glob("benchmarks/papers/*"))}
    assert list(comments()) == NAMES
    for name, comment in comments().items():
        (kind,) = re.findall(r"Derived:|Paper:|Calibrated:|Chosen\.", comment)
        named = set(re.findall(r"`(\w+)`", comment))
        assert named <= cases, name
        assert bool(named) == (kind == "Calibrated:"), name


def test_each_is_used():
    others = [path for path in ROOT.glob("solver/**/*.py") if path.name != PATH.name]
    others += ROOT.glob("solver/**/*.wgsl")
    words = {word for path in others for word in re.findall(r"\w+", path.read_text("utf-8"))}
    assert [name for name in NAMES if name not in words] == []
