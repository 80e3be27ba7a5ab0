"""Whether the hot passes compile to whole vectors on other processors. The code is not run."""

import re

import llvmlite.binding as llvm
import numba
from report import table
from scenes import reference_dam, run
from timing import kernels

PASSES = (
    "search.search_chunk",
    "projection.sweep_runs",
    "density_constraints.iterate_runs",
    "prediction.predict_runs",
)
# The triple, the processor, and its arithmetic on whole vectors and on single floats.
TARGETS = {
    "AVX2": ("x86_64-linux-gnu", "haswell", r"ps\s.*%ymm", r"ss\s"),
    "NEON": ("arm64-apple-macosx", "apple-m1", r"(\.4s\s|\s.*\.4s)", r"\s+s\d"),
}
ARITHMETIC = r"\t(v|f)(add|sub|mul|div|sqrt|fn?m(add|sub)\d+|ml[as]|n?madd|n?msub)"


def counts(code, triple, processor, vector, scalar):
    module = llvm.parse_assembly(re.sub(r'"target-(cpu|features)"="[^"]*"', "", code))
    module.triple = triple
    for function in module.functions:
        if not (function.is_declaration or function.name.startswith("_ZN7flotsam")):
            function.linkage = "available_externally"  # Numba's own wrappers are left out.
    machine = llvm.Target.from_triple(triple).create_target_machine(processor)
    assembly = machine.emit_assembly(module)
    return " / ".join(str(len(re.findall(ARITHMETIC + e, assembly))) for e in (vector, scalar))


def row(name):
    kernel = kernels()[name]
    # Afresh, since the cache keeps no intermediate code, and without the threads' wrapper.
    options = {"fastmath": kernel.targetoptions["fastmath"], "error_model": "numpy"}
    fresh = numba.njit(**options)(kernel.py_func)
    fresh.compile(kernel.signatures[0])
    code = fresh.inspect_llvm(kernel.signatures[0])
    return f"`{name}`", *(counts(code, *target) for target in TARGETS.values())


def main():
    for method in ("DFSPH", "PBF"):
        run(reference_dam(0.1, 2, method=method))
    for caller in (
        "search.search",
        "projection.sweep",
        "prediction.predict_all",
        "density_constraints.iterate",
    ):
        kernels()[caller].recompile()  # A cached caller never loads its callee.
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    table("Arithmetic instructions, vector / scalar", ["pass", *TARGETS], map(row, PASSES))
