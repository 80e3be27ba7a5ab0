"""The front of a collapsing column, against Martin & Moyce (1952)."""

import numpy as np
from report import plot, table
from scenes import METHODS, G, column, front, run

WIDTH, ACROSS, FPS = 0.05715, 20, 100


def front_by_time(settings):
    spacing = WIDTH / ACROSS
    tank, water = (17 * WIDTH, WIDTH / 2, 2.5 * WIDTH), (WIDTH, WIDTH / 2, 2 * WIDTH)
    scene = column(tank, water, spacing, 52, fps=FPS, **settings)
    reach = np.array([front(frame) + spacing / 2 for frame in run(scene)]) / WIDTH
    return np.arange(len(reach)) / FPS * (2 * G / WIDTH) ** 0.5, reach


def main(data):
    path, rows = data / "martin_moyce_1952_a2p25in.csv", []
    times, measured = np.loadtxt(path, delimiter=",", skiprows=1).T
    with plot("front") as axes:
        axes.plot(times, measured, "ko", label="Martin & Moyce 1952")
        for name, settings in METHODS.items():
            time, reach = front_by_time(settings)
            error, delay = min(
                (np.mean((np.interp(times - delay, time, reach) / measured - 1) ** 2) ** 0.5, delay)
                for delay in np.linspace(0, 0.3, 7)
            )
            rows.append([name, f"{error:.1%}", f"{delay:.2f}"])
            axes.plot(time + delay, reach, label=name)
        axes.set(xlabel="T", ylabel="Z")
        axes.legend(fontsize="small")
    table("The front", ["method", "RMS error", "gate delay, T"], rows)
