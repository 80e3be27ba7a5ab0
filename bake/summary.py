"""A bake's figures in words, for the panel and the command line."""

import statistics

from .cache import Cache


def significant(value: float, digits: int) -> float:
    """Round a value to so many significant digits."""
    return float(f"{value:.{digits}g}")


def describe_frame(stats: dict[str, float]) -> dict[str, str]:
    return {
        "Time a Frame": f"{stats['solve_s']:.2f} s",
        "Steps": f"{stats['steps']:.0f}",
        "Compression": f"{100 * stats['compression']:.3f} %",
        "Particles": f"{stats['particles']:,.0f}",
        "Litres": f"{significant(stats['litres'], 4):,.10g}",
        "Emitted": f"{stats['emitted']:,.0f}",
        "Removed": f"{stats['removed']:,.0f}",
    }


def describe_bake(cache: Cache, frames: range) -> dict[str, str]:
    """Give the means of time, steps and compression over some frames, and the last one's counts."""
    every = [cache.stats(frame) for frame in frames[1:] or frames]
    names = ("solve_s", "steps", "compression")
    means = {name: statistics.fmean(each[name] for each in every) for name in names}
    return describe_frame(every[-1] | means)
