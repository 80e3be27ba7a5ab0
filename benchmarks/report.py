"""Tables for the terminal and the docs, and plots in docs/images."""

from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


@contextmanager
def plot(name, columns=1, rows=1, size=(4.2, 3.0)):
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), dpi=80, layout="constrained")
    yield figure.subplots(rows, columns)
    figure.savefig(IMAGES / f"{name}.png")
