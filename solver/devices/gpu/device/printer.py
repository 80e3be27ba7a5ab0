"""Printing a `formula` as a WGSL function, so that both devices work from one source.

Types are inferred as Python's annotations. A tuple of floats becomes a vector, and one of three
`Vec`s a matrix. Any other tuple becomes a struct whose members are x, y, z and w.
"""

import ast
import inspect
import math
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from types import GenericAlias
from typing import Any, NamedTuple, get_args, get_origin

import numpy as np

from ....numerics.simd import vectors
from ....numerics.simd.matrices import Matrix
from ....numerics.simd.vectors import Lanes, Vec

_TYPES: dict[Any, str] = {float: "f32", int: "i32", bool: "bool", Vec: "vec3f", Matrix: "mat3x3f"}
_MEMBERS = "xyzw"
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.And: "&&", ast.Or: "||"}
_TESTS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_CASTS = {float: float, np.float32: float, np.float64: float, int: int, bool: bool}
# These take any number of values of one type, and return that type.
_EXTREMES = {min: "min", max: "max", vectors.minimum: "min", vectors.maximum: "max"}
_NAMED_ALIKE = math.sqrt, math.exp, math.log, math.tanh, math.acos, np.floor, vectors.saturate
_WRAPPED = "{0} - 2 * PI * round({0} / (2 * PI))"  # WGSL promises no accuracy for larger angles.
# Each of these has its WGSL, the types that it takes, and the type that it returns.
_BUILT_IN: dict[Any, tuple[str, list[Any], Any]] = {
    **{each: (each.__name__ + "({0})", [float], float) for each in _NAMED_ALIKE},
    math.sin: (f"sin({_WRAPPED})", [float], float),
    math.cos: (f"cos({_WRAPPED})", [float], float),
    math.atan2: ("atan2({0}, {1})", [float, float], float),
    math.hypot: ("length(vec2f({0}, {1}))", [float, float], float),
    math.copysign: ("select(abs({0}), -abs({0}), bitcast<i32>({1}) < 0)", [float, float], float),
    math.floor: ("i32(floor({0}))", [float], int),
    np.rint: ("round({0})", [float], float),
    vectors.root: ("sqrt({0})", [float], float),
    vectors.vec: ("vec3f({0}, {1}, {2})", [float] * 3, Vec),
    vectors.single: ("{0}", [Vec], Vec),
    vectors.double: ("{0}", [Vec], Vec),
    vectors.dot: ("dot({0}, {1})", [Vec, Vec], float),
    vectors.cross: ("cross({0}, {1})", [Vec, Vec], Vec),
    vectors.length: ("length({0})", [Vec], float),
}


class FormulaError(TypeError):
    """A formula uses something that cannot be printed."""


class Value(NamedTuple):
    text: str  # a WGSL expression
    kind: Any  # its type, as an annotation


def name_of(function: Any) -> str:
    return str(function.__name__).lstrip("_")


def parts_of(kind: Any) -> dict[str, Any]:
    """Return the types in a tuple, each under the WGSL that selects it."""
    if hasattr(kind, "_fields"):
        return {f".{name}": _plain(each) for name, each in kind.__annotations__.items()}
    parts = get_args(kind) if get_origin(kind) is tuple else ()
    keys = ("[0]", "[1]", "[2]") if kind == Matrix else (f".{name}" for name in _MEMBERS)
    return dict(zip(keys, parts, strict=False)) if 2 <= len(parts) <= len(_MEMBERS) else {}


def _plain(kind: Any) -> Any:
    """Replace `Lanes` with float, since a shader takes one pair at a time."""
    if get_origin(kind) is tuple:
        return GenericAlias(tuple, tuple(map(_plain, get_args(kind))))
    return float if kind == Lanes else kind


class Printer:
    """Prints one formula. `structs` collects the declarations of the tuples that it uses."""

    def __init__(self, function: Any) -> None:
        self.structs: set[str] = set()
        self._function = function = function.py_func
        self._node: Any = ast.parse(inspect.getsource(function)).body[0]
        self._definition: Any = self._node
        self.given, self.result = self._signature(function)
        self._variables = dict(self.given)

    def function(self) -> str:
        """Return the WGSL. Variables get a suffix, lest one be a keyword or hide a buffer."""
        given = ", ".join(f"{name}_in: {self.type(kind)}" for name, kind in self.given.items())
        head = f"fn {name_of(self._function)}({given}) -> {self.type(self.result)}"
        statements = self._definition.body[bool(ast.get_docstring(self._definition)) :]
        body = self._block(statements)
        variables = "".join(
            f"var {name}_v: {self.type(kind)}{f' = {name}_in' * (name in self.given)};\n"
            for name, kind in self._variables.items()
        )
        return f"{head} {{\n{variables}{body}}}"

    def type(self, kind: Any) -> str:
        if kind in _TYPES:
            return _TYPES[kind]
        parts = {key[1:]: self.type(each) for key, each in parts_of(kind).items()}
        if not parts:
            raise self._refusal(f"the type {kind}")
        is_named = hasattr(kind, "_fields")
        if not is_named and set(parts.values()) == {"f32"}:
            return f"vec{len(parts)}f"
        name = name_of(kind) if is_named else "_".join(["Tuple", *parts.values()])
        self.structs.add(f"struct {name} {{ {', '.join(map(': '.join, parts.items()))} }}")
        return name

    def condition(self, test: ast.expr) -> str:
        return self._as(bool, self._value(test))

    def _refusal(self, what: str) -> FormulaError:
        code = self._function.__code__
        place = f"{code.co_filename}:{code.co_firstlineno + self._node.lineno - 1}"
        return FormulaError(f"{place}: the formula {code.co_name} cannot use {what}")

    def _signature(self, function: Any) -> tuple[dict[str, Any], Any]:
        signature = inspect.signature(function)
        given = {name: _plain(each.annotation) for name, each in signature.parameters.items()}
        if signature.empty in (*given.values(), signature.return_annotation):
            raise self._refusal("a parameter or a result with no annotation")
        return given, _plain(signature.return_annotation)

    def _block(self, statements: list[ast.stmt]) -> str:
        return "".join(f"{line}\n" for each in statements for line in self._statement(each))

    def _statement(self, node: ast.stmt) -> Iterator[str]:
        self._node = node
        match node:
            case ast.Return(ast.expr() as value):
                yield f"return {self._as(self.result, self._value(value))};"
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield from self._assign(target, self._value(value))
            case ast.AugAssign(target, operator, value):
                yield from self._assign(target, self._value(ast.BinOp(target, operator, value)))
            case ast.If(test, body, otherwise):
                yield f"if {self.condition(test)} {{\n{self._block(body)}}}"
                yield f"else {{\n{self._block(otherwise)}}}" if otherwise else ""
            case ast.For(
                ast.Name(name), ast.Call(ast.Name("range"), [_] | [_, _] as ends), body, []
            ):
                first, end = ["0", *(self._as(int, self._value(each)) for each in ends)][-2:]
                (count,) = self._assign(ast.Name(name), Value("turn", int))
                yield f"{{ let end = {end}; for (var turn = {first}; turn < end; turn++) {{"
                yield f"{count}\n{self._block(body)}}} }}"
            case ast.Break() | ast.Continue():
                yield f"{ast.unparse(node)};"
            case _:
                raise self._refusal(f"`{ast.unparse(node).splitlines()[0]}`")

    def _assign(self, target: ast.expr, value: Value) -> Iterator[str]:
        match target, parts_of(value.kind):
            case ast.Name("_"), _:
                yield ""
            case ast.Name(name), _:
                yield f"{name}_v = {self._as(self._variables.setdefault(name, value.kind), value)};"
            case ast.Tuple(targets), parts if len(parts) == len(targets):
                whole = f"whole{target.col_offset}"
                yield f"{{ let {whole} = {value.text};"
                for each, (key, kind) in zip(targets, parts.items(), strict=True):
                    yield from self._assign(each, Value(whole + key, kind))
                yield "}"
            case _:
                raise self._refusal(f"an assignment to `{ast.unparse(target)}`")

    def _as(self, kind: Any, value: Value) -> str:
        """Convert a value as Python would by itself, or a number to a `Vec` of three such."""
        if value.kind == kind:
            return value.text
        if value.kind in (bool, int, float) and kind in (bool, float, Vec):
            return f"vec3f({self._as(float, value)})" if kind == Vec else self._cast(kind, value)
        if value.kind is bool and kind is int:
            return self._cast(int, value)
        raise self._refusal(f"{self.type(value.kind)} in place of {self.type(kind)}")

    def _cast(self, kind: Any, value: Value) -> str:
        return f"{self.type(kind)}({value.text})"

    def _alike(self, values: list[Value], least: Any = int) -> tuple[list[str], Any]:
        """Convert values to the widest of their types."""
        kinds = [least, *(each.kind for each in values)]
        kind = next(each for each in (Vec, float, int, bool) if each in kinds)
        return [self._as(kind, each) for each in values], kind

    def _global(self, node: ast.expr) -> Any:
        """Evaluate an expression that has no variable in it. Returns None for any other."""
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        try:
            if not names & {*self._function.__code__.co_varnames}:
                return eval(ast.unparse(node), self._function.__globals__)
        except (TypeError, NotImplementedError):  # Only compiled code can call this.
            pass
        return None

    def _constant(self, constant: Any) -> Value:
        if isinstance(constant, tuple) and not hasattr(constant, "_fields"):
            return self._tuple([self._constant(each) for each in constant])
        if isinstance(constant, bool | int | np.integer):
            return Value(f"({str(constant).lower()})", bool if isinstance(constant, bool) else int)
        if not isinstance(constant, float | np.floating) or not abs(float(constant)) < 3e38:
            raise self._refusal(f"the constant {constant!r}")
        return Value(f"({float(constant)!r}f)", float)

    def _tuple(self, values: list[Value]) -> Value:
        kind = GenericAlias(tuple, tuple(each.kind for each in values))
        return Value(f"{self.type(kind)}({', '.join(each.text for each in values)})", kind)

    def _value(self, node: ast.expr) -> Value:
        calls = (self._global(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
        is_plain = not any(hasattr(each, "py_func") or hasattr(each, "_fields") for each in calls)
        if is_plain and (constant := self._global(node)) is not None:
            return self._constant(constant)
        match node:
            case ast.Name(name) if name in self._variables:
                return Value(f"{name}_v", self._variables[name])
            case ast.Tuple(parts):
                return self._tuple([self._value(each) for each in parts])
            case ast.Attribute(owner, name):
                text, kind = self._value(owner)
                members = (
                    dict.fromkeys((".x", ".y", ".z"), float) if kind == Vec else parts_of(kind)
                )
                if f".{name}" in members:
                    return Value(f"{text}.{name}", members[f".{name}"])
            case ast.Subscript(owner, index) if isinstance(at := self._global(index), int):
                text, kind = self._value(owner)
                for key, part in list(parts_of(kind).items())[at:][:1]:
                    return Value(text + key, part)
            case ast.UnaryOp(ast.Not(), operand):
                return Value(f"(!{self.condition(operand)})", bool)
            case ast.UnaryOp(ast.USub(), operand):
                (text,), kind = self._alike([self._value(operand)])
                return Value(f"(-{text})", kind)
            case ast.BinOp(base, ast.Pow(), exponent):
                if (power := self._global(exponent)) in (2, 3, 4):  # `pow` takes no negative base.
                    (text,), kind = self._alike([self._value(base)])
                    return Value(f"({' * '.join([text] * int(power))})", kind)
                texts, kind = self._alike([self._value(base), self._value(exponent)], float)
                return Value(f"pow({', '.join(texts)})", kind)
            case ast.BinOp(left, ast.Mod(), right):  # WGSL's takes the sign of the dividend.
                (a, b), kind = self._alike([self._value(left), self._value(right)])
                return Value(f"(({a} % {b} + {b}) % {b})", kind)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                least = float if isinstance(operator, ast.Div) else int
                (a, b), kind = self._alike([self._value(left), self._value(right)], least)
                return Value(f"({a} {_OPERATORS[type(operator)]} {b})", kind)
            case ast.BoolOp(operator, operands):
                values = [self._value(each) for each in operands]
                if all(each.kind is bool for each in values):
                    sign = f" {_OPERATORS[type(operator)]} "
                    return Value(f"({sign.join(each.text for each in values)})", bool)
            case ast.Compare(first, operators, others) if {*map(type, operators)} <= {*_TESTS}:
                texts, kind = self._alike([self._value(each) for each in (first, *others)])
                pairs = zip(pairwise(texts), operators, strict=True)
                tests = (f"({a} {_TESTS[type(each)]} {b})" for (a, b), each in pairs)
                if kind != Vec:
                    return Value(f"({' && '.join(tests)})", bool)
            case ast.IfExp(test, chosen, otherwise):
                (a, b), kind = self._alike([self._value(otherwise), self._value(chosen)], bool)
                return Value(f"select({a}, {b}, {self.condition(test)})", kind)
            case ast.Call(callee, arguments, []) if callable(function := self._global(callee)):
                return self._call(function, [self._value(each) for each in arguments])
        raise self._refusal(f"`{ast.unparse(node)}`")

    def _call(self, function: Any, values: list[Value]) -> Value:
        if function in _CASTS:
            return Value(self._cast(_CASTS[function], *values), _CASTS[function])
        if function in _EXTREMES or function is abs:
            texts, kind = self._alike(values)
            text = reduce(f"{_EXTREMES.get(function)}({{}}, {{}})".format, texts)
            return Value(f"abs({text})" if function is abs else text, kind)
        call = f"{name_of(function)}({', '.join(['{}'] * len(values))})"
        if function in _BUILT_IN:
            call, kinds, result = _BUILT_IN[function]
        elif hasattr(function, "_fields"):
            kinds, result = list(parts_of(function).values()), function
            self.type(result)
        elif hasattr(function, "is_printed"):
            given, result = self._signature(function.py_func)
            kinds = list(given.values())
        else:
            raise self._refusal(f"{function.__name__}, which is no formula")
        if len(values) != len(kinds):
            raise self._refusal(f"{function.__name__} with {len(values)} arguments")
        return Value(call.format(*map(self._as, kinds, values)), result)
