"""Raw memory for the thread pool. An address is an int64, and so is the word that lies at one."""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

HAS_PAUSE = platform.machine().lower() in ("x86_64", "amd64")
_WORD = ir.IntType(64)
_ORDER = "seq_cst"


def _pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _WORD.as_pointer())


@intrinsic
def read(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load_atomic(_pointer(builder, values[0]), _ORDER, 8)

    return types.int64(types.int64), emit


@intrinsic
def write(_typing: Any, address: Any, value: Any) -> Any:
    """Write a word. Other threads are sure to see it only after an `exchange`."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        builder.store(values[1], _pointer(builder, values[0]))

    return types.void(types.int64, types.int64), emit


@intrinsic
def exchange(_typing: Any, address: Any, value: Any) -> Any:
    """Write a word, and return the one that was there."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("xchg", _pointer(builder, values[0]), values[1], _ORDER)

    return types.int64(types.int64, types.int64), emit


@intrinsic
def compare_and_swap(_typing: Any, address: Any, expected: Any, value: Any) -> Any:
    """Replace a word if it is the expected one, and return whether it was."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        outcome = builder.cmpxchg(_pointer(builder, values[0]), *values[1:], _ORDER)
        return builder.extract_value(outcome, 1)

    return types.boolean(types.int64, types.int64, types.int64), emit


@intrinsic
def pause(_typing: Any) -> Any:
    """In a loop that waits, this leaves the core to its other hardware thread."""

    def emit(_context: Any, builder: Any, _signature: Any, _values: Any) -> None:
        if HAS_PAUSE:
            kind = ir.FunctionType(ir.VoidType(), [])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause")
            builder.call(function, [])

    return types.void(), emit


@intrinsic
def on_stack(_typing: Any, count: Any) -> Any:
    """Return the address of words that last until the calling function returns."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.ptrtoint(builder.alloca(_WORD, values[0]), _WORD)

    return types.int64(types.int64), emit


@intrinsic(prefer_literal=True)
def symbol(_typing: Any, name: Any) -> Any:
    """Return a symbol's address. It is found as the code is loaded, so the code can be cached."""

    def emit(_context: Any, builder: Any, _signature: Any, _values: Any) -> Any:
        text = name.literal_value
        found = builder.module.globals.get(text) or ir.GlobalVariable(builder.module, _WORD, text)
        return builder.ptrtoint(found, _WORD)

    return types.int64(name), emit


@intrinsic
def call(_typing: Any, function: Any, arguments: Any) -> Any:
    """Call a C function with a tuple of words. The result is what it leaves in its register."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = cgutils.unpack_tuple(builder, values[1], len(arguments))
        kind = ir.FunctionType(_WORD, [_WORD] * len(words))
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), words)

    return types.int64(types.int64, types.Tuple([types.int64] * len(arguments))), emit
