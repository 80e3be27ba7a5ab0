"""Numba's threading layers, and the thread pool that stands in for its workqueue."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from jobs import busy_scene
from scenes import run

# Blender's module loads Blender's own TBB, which Numba then finds, as it does on Windows.
SCRIPT = """
import sys, threading, time, bpy, numba, numpy as np
from jobs import busy_scene
from scenes import run

results = [run(busy_scene(5))[-1].position]
assert numba.threading_layer() == sys.argv[1]
time.sleep(0.1)  # The helpers fall asleep.
numba.set_num_threads(2)
results.append(run(busy_scene(5))[-1].position)
# Numba's own workqueue would end the process here.
beside = threading.Thread(target=lambda: results.append(run(busy_scene(5))[-1].position))
beside.start()
results.append(run(busy_scene(5))[-1].position)
beside.join()
np.save(sys.argv[2], results)
"""
CHOICE = """
import sys, bpy, numba
from jobs import busy_scene
from scenes import run

numba.np.ufunc.parallel._check_tbb_version_compatible()
import numba.np.ufunc.tbbpool  # So TBB is there to be had.
if sys.argv[1] == "workqueue":
    sys.modules["numba.np.ufunc.omppool"] = None
run(busy_scene(2))
assert numba.threading_layer() == sys.argv[1], numba.threading_layer()
"""
# Numba's wheels for macOS have only the workqueue.
needs_layers = pytest.mark.skipif(sys.platform == "darwin", reason="It needs OpenMP and TBB")


def run_script(script, *arguments, **settings):
    # The folders that bpy has added would hide the module itself.
    paths = (each for each in sys.path if "bpy" not in Path(each).parts)
    settings = os.environ | settings | {"PYTHONPATH": os.pathsep.join(paths)}
    subprocess.run(
        [sys.executable, "-c", script, *arguments], check=True, env=settings, timeout=600
    )


@pytest.mark.parametrize(
    "layer",
    [
        "workqueue",
        pytest.param("tbb", marks=[needs_layers, pytest.mark.long]),
        pytest.param("omp", marks=[needs_layers, pytest.mark.long]),
    ],
)
def test_a_layer_gives_the_same_bits_on_more_threads_than_cores_and_beside_itself(layer, tmp_path):
    results = tmp_path / "results.npy"
    run_script(SCRIPT, layer, results, NUMBA_THREADING_LAYER=layer, NUMBA_NUM_THREADS="5")
    assert np.array_equal(np.load(results), [run(busy_scene(5))[-1].position] * 4)


@needs_layers
@pytest.mark.parametrize("layer", ["omp", pytest.param("workqueue", marks=pytest.mark.long)])
def test_blenders_tbb_is_passed_over_even_without_openmp(layer):
    run_script(CHOICE, layer, NUMBA_THREADING_LAYER="default")
