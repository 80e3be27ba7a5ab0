"""The thread pool that stands in for Numba's workqueue."""

import os
import subprocess
import sys

import numpy as np
from jobs import busy_scene
from scenes import run

SCRIPT = """
import sys, threading, time, numba, numpy as np
from jobs import busy_scene
from scenes import run

results = [run(busy_scene(5))[-1].position]
time.sleep(0.1)  # The helpers fall asleep.
numba.set_num_threads(2)
results.append(run(busy_scene(5))[-1].position)
# Numba's own workqueue would end the process here.
beside = threading.Thread(target=lambda: results.append(run(busy_scene(5))[-1].position))
beside.start()
results.append(run(busy_scene(5))[-1].position)
beside.join()
np.save(sys.argv[1], results)
"""


def test_it_gives_the_same_bits_on_more_threads_than_cores_and_beside_itself(tmp_path):
    settings = {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "5"}
    settings["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", SCRIPT, tmp_path / "results.npy"]
    subprocess.run(command, check=True, env=os.environ | settings, timeout=300)
    assert np.array_equal(np.load(command[-1]), [run(busy_scene(5))[-1].position] * 4)
