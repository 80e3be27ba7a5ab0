"""Compiling everything ahead of need."""

import subprocess
import sys

import pytest

SCRIPT = """
import importlib, pkgutil, flotsam.solver, flotsam.bake.layers
from flotsam.bake.worker.compiling import compile_all
from numba.core.caching import NullCache
from numba.core.dispatcher import Dispatcher

compile_all()
for package in (flotsam.solver, flotsam.bake.layers):
    for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        for name, each in vars(importlib.import_module(found.name)).items():
            is_kernel = isinstance(each, Dispatcher) and not isinstance(each._cache, NullCache)
            if is_kernel and each.__module__ == found.name and not each.signatures:
                print(found.name, name)
"""


@pytest.mark.long
def test_no_kernel_is_left_for_a_bake_to_compile():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
