"""A running bake's progress bar."""

from typing import Any

from ..bake.worker.run import Run


def draw_progress(layout: Any, run: Run) -> None:
    text = "Compiling (first use only)" if run.stage == "Compiling" else run.stage
    if run.stage == "Baking" and run.frames:
        text = f"Frame {run.frames[-1]} of {run.wanted[-1]}"
        if run.seconds_left is not None:
            text += f", {_duration(run.seconds_left)} left"
    layout.progress(factor=run.share, text=text)


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
