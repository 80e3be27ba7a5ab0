"""The front of a collapsing column, against Martin & Moyce (1952)."""

import numpy as np
from flotsam.solver.geometry.shapes import box
from flotsam.solver.scene import Liquid, Scene, Tank
from flotsam.solver.settings import DomainSettings
from report import plot, table
from scenes import METHODS, G, front, run

WIDTH, ACROSS, FPS = 0.05715, 20, 100


def front_by_time(settings):
    spacing = WIDTH / ACROSS
    scene = Scene(
        Tank.between((0, 0, 0), (17 * WIDTH, WIDTH / 2, 2.5 * WIDTH)),
        (Liquid("Column", box((0, 0, 0), (WIDTH, WIDTH / 2, 2 * WIDTH))),),
        settings=DomainSettings(spacing=spacing, frame_end=52, **settings),
        fps=FPS,
    )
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
