"""Starting the threads that parallel passes run on."""

import importlib

import numba

# Numba would take TBB first, wherever it finds it, and Blender brings its own. The version of that
# changes with Blender's, and the speed has been measured on the other two. Numba's workqueue always
# loads, so TBB runs only if NUMBA_THREADING_LAYER asks for it, or if it was running already.
_LAYERS = ["omp", "workqueue", "tbb"]


def start_threads() -> None:
    """Call this before the first pass, and not at import, since OpenMP forbids a later fork."""
    numba.config.THREADING_LAYER_PRIORITY = _LAYERS
    numba.get_num_threads()  # Makes Numba pick its threading layer.
    if numba.threading_layer() == "workqueue":
        importlib.import_module(".thread_pool", __package__)
