"""Every formula gives the same through Numba and through a shader, and the printer's refusals."""

import math
import re
from itertools import count
from typing import Any, NamedTuple

import numba
import numpy as np
import pytest
import wgpu
from flotsam.solver.devices.gpu.device.device import open_device
from flotsam.solver.devices.gpu.device.library import declarations, formulas
from flotsam.solver.devices.gpu.device.linker import used_by
from flotsam.solver.devices.gpu.device.printer import FormulaError, Printer, name_of, parts_of
from flotsam.solver.numerics.simd import access, vectors
from flotsam.solver.numerics.simd.compiler import formula, helper
from flotsam.solver.numerics.simd.vectors import Lanes, Vec, dot, length, vec

CASES, TOLERANCE = 2000, 1e-5


def between(low, high):
    return lambda rng, shape: rng.uniform(low, high, shape)


lengths = between(0.1, 10)


def positive_definite(rng, shape):
    root = rng.normal(size=shape)
    return root @ root.swapaxes(1, 2) + np.eye(3)


def moments(rng, shape):
    """A kernel's moment, from that of a thread to one above the bulk's."""
    return positive_definite(rng, shape) * rng.uniform(0.02, 0.5, (CASES, 1, 1))


def walls(rng, shape):
    """A `Wall` near a point: flat or curved, and whole or at its rim."""
    values = rng.uniform(0.1, 0.9, shape)
    up = rng.normal(size=(CASES, 3))
    values[:, 4] = up = up / np.linalg.norm(up, axis=1, keepdims=True)
    values[:, 3] = up * values[:, 5, :1] + rng.normal(0, 0.02, up.shape)
    values[:, 6] *= 3e-5
    return values


# Any other input has either sign and a size from 0.01 to 10, or is 0. A key is a formula's name,
# with a parameter's or a member's after it. Each function gives (cases, numbers or vectors, 3).
DOMAINS = {
    "symmetric_inverse.m": positive_definite,
    "wall_share.wall": walls,
    **dict.fromkeys(("corner_share.a", "corner_share.b", "corner_share.c"), walls),
    **dict.fromkeys(("wall_pair.x", "tank_share.point"), between(-0.6, 0.6)),
    **dict.fromkeys(("wall_pair.half", "tank_share.half"), between(0.6, 1.6)),
    **dict.fromkeys(("linear_fit.sums.moment", "correction_less_identity.moment"), moments),
    "correction_less_identity.of_wall": moments,
    **dict.fromkeys(("power_falloff.unit", "field_falloff.law.metres"), lengths),
    **dict.fromkeys(
        ("velocity_in_field.law.metres", "velocity_in_field.law.size"), between(0.1, 9)
    ),
    "velocity_in_field.spacing": between(0.01, 1),
    "absorber_lane.half_width": lengths,
    "filled_share.area": lengths,
    "change_over_cell.masses": lengths,
    "curl_of.pitch": lengths,
    "confinement.limits": lengths,
}


def leaves_of(kind, path):
    """The numbers and vectors in a value, each with the WGSL that selects it."""
    if parts := parts_of(kind):
        return [leaf for key, part in parts.items() for leaf in leaves_of(part, path + key)]
    return [(path, kind)]


def random_inputs(name, given, rng):
    """(cases, leaves, 3). A number is the first of its three."""
    columns = []
    for parameter, whole in given.items():
        for path, kind in leaves_of(whole, f"{name}.{parameter}"):
            values = rng.uniform(-1, 1, (CASES, 3)) * 10 ** rng.uniform(-1.5, 1, (CASES, 1))
            if kind is int:
                values = rng.integers(0, 8, (CASES, 3))
            columns.append(
                (path, values * (rng.random((CASES, 1)) > (0.5 if kind is bool else 0.03)))
            )
    inputs = np.stack([values for _, values in columns], axis=1).astype(float)
    for key, draw in DOMAINS.items():
        if key.split(".")[0] == name:
            own = [bool(re.match(rf"{re.escape(key)}(?!\w)", path)) for path, _ in columns]
            inputs[:, own] = draw(rng, (CASES, sum(own), 3))
            assert any(own), key
    return np.ascontiguousarray(inputs, np.float32)


def built(kind, leaf, whole, rows):
    """The code that makes a value from the next rows of the inputs."""
    if parts := parts_of(kind):
        return f"{whole(kind)}({', '.join(built(e, leaf, whole, rows) for e in parts.values())})"
    return leaf[kind].format(next(rows))


def on_cpu(function, printer):
    """Compile it for one case. What is annotated as `Lanes` is passed as eight lanes."""
    names = {**vars(access), **vars(vectors), "function": function, "first_lanes": first_lanes}

    def whole(kind):
        names[kind.__name__] = kind
        return kind.__name__ if hasattr(kind, "_fields") else ""

    leaf = {Vec: "load(a, {})", float: "load(a, {}).x"}
    leaf |= {int: "np.int64(load(a, {}).x)", bool: "load(a, {}).x != 0"}
    rows, annotations = count(), function.py_func.__annotations__
    arguments = [
        built(kind, leaf, whole, rows) + " + zero_lanes()" * (annotations[name] == Lanes)
        for name, kind in printer.given.items()
    ]
    lines = ["def run(a, b):", f"result = function({', '.join(arguments)})"]

    def keep(kind, text):
        for index, part in enumerate(parts_of(kind).values()):
            keep(part, f"{text}[{index}]")
        if not parts_of(kind):
            value = text if kind == Vec else f"vec({text}, 0, 0)"
            lines.append(f"store(b, {len(lines) - 2}, first_lanes({value}))")

    keep(printer.result, "result")
    exec("\n    ".join(lines), names)
    run = numba.njit(names["run"], _nrt=False, error_model="numpy")

    def outputs_of(inputs):
        outputs = np.zeros((CASES, len(lines) - 2, 3))
        for case in range(CASES):
            run(inputs[case], outputs[case])
        return outputs

    return outputs_of


@numba.extending.intrinsic
def first_lanes(_, value):
    """A `Vec` of `Lanes` as its first lane. A plain one stays as it is."""
    if isinstance(value.part, numba.types.Float):
        return value(value), lambda _, __, ___, values: values[0]

    def lower(context, builder, _, values):
        first = context.get_constant(numba.int32, 0)
        parts = numba.core.cgutils.unpack_tuple(builder, values[0], 3)
        parts = [builder.extract_element(each, first) for each in parts]
        return numba.core.cgutils.make_anonymous_struct(builder, parts)

    return type(value)(numba.float32)(value), lower


class Watcher(Printer):
    """Also notes which way each condition goes."""

    def __init__(self, function):
        super().__init__(function)
        self.conditions = []

    def condition(self, test):
        self.conditions.append(test.lineno)
        return f"watched({1 << len(self.conditions) - 1}u, {super().condition(test)})"


SHADER = """
@group(0) @binding(0) var<storage> test_inputs: array<vec3f>;
@group(0) @binding(1) var<storage, read_write> test_outputs: array<vec4f>;
var<private> ways: vec2u;
fn watched(bit: u32, is_true: bool) -> bool {{
    ways[u32(is_true)] |= bit;
    return is_true;
}}
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {{
    let a = id.x * {inputs};
    let b = id.x * ({outputs} + 1);
    let result = {call};
    {stores}
    test_outputs[b + {outputs}] = vec4f(vec2f(ways), 0, 0);
}}
"""


def on_gpu(function, printer, inputs):
    """Returns the outputs, and for each case the bits of the conditions that failed and held."""
    name = name_of(function)
    own = printer.function() if function.is_printed else declarations()[name]
    leaf = {Vec: "test_inputs[a + {}]", float: "test_inputs[a + {}].x"}
    leaf |= {int: "i32(test_inputs[a + {}].x)", bool: "test_inputs[a + {}].x != 0"}
    rows, leaves = count(), leaves_of(printer.result, "result")
    arguments = [built(kind, leaf, printer.type, rows) for kind in printer.given.values()]
    stores = "".join(
        f"test_outputs[b + {k}] = vec4f({path if kind == Vec else f'f32({path}), 0, 0'}, 0);"
        for k, (path, kind) in enumerate(leaves)
    )
    call = f"{name}({', '.join(arguments)})"
    main = SHADER.format(inputs=inputs.shape[1], outputs=len(leaves), call=call, stores=stores)
    code = "\n".join({*printer.structs, *(used_by(own) | {name: own}).values(), main})
    device, usage = open_device().handle, wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC
    buffers = [
        device.create_buffer_with_data(data=np.pad(inputs, [(0, 0), (0, 0), (0, 1)]), usage=usage),
        device.create_buffer(size=16 * CASES * (len(leaves) + 1), usage=usage),
    ]
    module = device.create_shader_module(code=code)
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    entries = [{"binding": k, "resource": {"buffer": each}} for k, each in enumerate(buffers)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    encoder = device.create_command_encoder()
    compute = encoder.begin_compute_pass()
    compute.set_pipeline(pipeline)
    compute.set_bind_group(0, group)
    compute.dispatch_workgroups(CASES)
    compute.end()
    device.queue.submit([encoder.finish()])
    found = np.frombuffer(device.queue.read_buffer(buffers[1]), np.float32).reshape(CASES, -1, 4)
    return found[:, :-1, :3], found[:, -1, :2].astype(int)


def assert_alike(function):
    """An output's size is its own, or else the upper quartile's, since a sum may cancel.

    A case counts if its result is finite, and is not at the mercy of its inputs' last bits.
    """
    rng, printer = np.random.default_rng(1), Watcher(function)
    inputs, cpu = random_inputs(name_of(function), printer.given, rng), on_cpu(function, printer)
    expected = cpu(inputs)
    counts = np.isfinite(expected).all(axis=(1, 2))
    size = np.abs(expected).max(axis=2, keepdims=True)
    size = np.maximum(
        size,
        [[np.quantile(each[each > 0], 0.75)] if each.any() else [0] for each in size[counts].T[0]],
    )
    for _ in range(4):
        nudge = 1 + 2.0**-22 * rng.choice([-1, 1], inputs.shape) * (inputs % 1 != 0)
        moved = np.abs(cpu((inputs * nudge).astype(np.float32)) - expected)
        counts &= (moved <= TOLERANCE * size).all(axis=(1, 2))
    assert counts.mean() > 0.5, "too few cases count; give it a domain"
    found, ways = on_gpu(function, printer, inputs)
    wrong = counts & ~(np.abs(found - expected) <= TOLERANCE * size).all(axis=(1, 2))
    case = wrong.argmax()
    assert not wrong.any(), f"{wrong.sum()} differ: {inputs[case]}\n{expected[case]}\n{found[case]}"
    both = np.bitwise_and.reduce(np.bitwise_or.reduce(ways[counts]))
    one_way = [line for k, line in enumerate(printer.conditions) if not both >> k & 1]
    assert one_way == [], "the conditions on these lines go only one way; give it a domain"


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("function", [*formulas()], ids=name_of)
def test_both_devices_agree(function):
    assert_alike(function)


def test_each_domain_is_a_formulas():
    assert {key.split(".")[0] for key in DOMAINS} <= set(map(name_of, formulas()))


class Pair(NamedTuple):
    weight: float
    arm: Vec


RAMP = (0.25, 2.0)


@formula
def syntax(position: Pair, loop: int, target: bool) -> tuple[float, Pair, int]:
    """Its names are a buffer's and reserved words."""
    weight, arm = position
    low, high = RAMP
    for k in range(1, loop):
        if k == 2:
            continue
        loop -= 1
        weight += k / 2 + 1 / 2
        if weight > 6:
            break
    low, high = high, low
    if not target and 0 < weight <= RAMP[1]:
        return (
            weight**3 + math.sin(9 * weight),
            Pair(dot(vec(1.0, 0, 0), arm), -arm),
            (loop - 9) % 4,
        )
    sign = math.copysign(low, arm.x + 0.01) if loop > 1 or target else abs(weight) ** 0.7
    return sign + max(arm.x, arm.y, high), Pair(weight, 1 - arm * length(arm)), math.floor(arm.z)


def test_the_printer_keeps_pythons_meaning():
    assert_alike(syntax)


def test_a_shader_that_differs_is_noticed(monkeypatch):
    inverse = next(each for each in formulas() if name_of(each) == "symmetric_inverse")
    wrong = declarations()["symmetric_inverse"].replace("last_pivot)", "last_pivot * 1.0001)")
    monkeypatch.setitem(declarations(), "symmetric_inverse", wrong)
    with pytest.raises(AssertionError, match="differ"):
        assert_alike(inverse)


def test_a_branch_that_no_case_takes_is_noticed(monkeypatch):
    monkeypatch.setitem(DOMAINS, "syntax.loop", between(0, 2))
    with pytest.raises(AssertionError, match="only one way"):
        assert_alike(syntax)


@helper
def plain(x: float) -> float:
    return x


def loops(x: float) -> float:
    while x > 1:
        x /= 2
    return x


def calls_a_helper(x: float) -> float:
    return plain(x)


def changes_type(x: int) -> float:
    x = 0.5
    return 2 * x


def indexes(x: Vec, k: int) -> float:
    return x[k]


def is_infinite(x: float) -> float:
    return min(x, math.inf)


def chooses_a_number(x: float) -> float:
    return x or 1.0


def lacks_a_type(x) -> float:
    return x


def takes_anything(x: Any) -> float:
    return x


@pytest.mark.parametrize(
    ("function", "line", "what"),
    [
        (loops, 1, "`while x > 1:`"),
        (calls_a_helper, 1, "plain, which is no formula"),
        (changes_type, 1, "f32 in place of i32"),
        (indexes, 1, "`x[k]`"),
        (is_infinite, 1, "the constant inf"),
        (chooses_a_number, 1, "`x or 1.0`"),
        (lacks_a_type, 0, "a parameter or a result with no annotation"),
        (takes_anything, 0, "the type typing.Any"),
    ],
)
def test_a_refusal_names_the_file_the_line_and_the_cause(function, line, what):
    with pytest.raises(FormulaError) as refusal:
        Printer(formula(function)).function()
    place = f"{__file__}:{function.__code__.co_firstlineno + line}"
    assert str(refusal.value) == f"{place}: the formula {function.__name__} cannot use {what}"
