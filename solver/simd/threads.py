"""Starting the threads that parallel passes run on."""

import importlib

import numba


def start_threads() -> None:
    """Before the first pass. At import would be too early, as OpenMP forbids a later fork."""
    numba.get_num_threads()  # Makes Numba pick its threading layer.
    if numba.threading_layer() == "workqueue":
        importlib.import_module(".thread_pool", __package__)
