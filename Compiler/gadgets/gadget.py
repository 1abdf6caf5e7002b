from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from Compiler.instructions import MAP
from Compiler.ir import Function
from Compiler.trace import Trace, current
from Compiler.types.register import TYPES, Register, common_size


def gadget(body: Callable[..., Register]) -> Callable[..., Any]:
    """Traces `body` once for each set of static arguments, into a function that runs on any number of lanes.

    The run-time arguments come first. Inside, each is a scalar, and a vector's elements are rows, such as bit
    positions. A result of r rows comes back as r vectors, end to end.
    """

    @wraps(body)
    def call(*arguments: Any) -> Any:
        trace = current()
        kinds, sources, size = "", [], 1
        for argument in arguments:
            if not isinstance(argument, Register):
                break
            kinds += argument.kind
            sources.append(argument.reg)
            size = size if argument.size == size else common_size(size, argument.size)
        static = arguments[len(sources) :]
        key = (body, kinds, static, trace.program.security)
        function, result = trace.traced.get(key) or trace.traced.setdefault(key, _traced(trace, body, kinds, static))
        return result.register_type.emit(MAP, size * result.size, sources, (), function)

    return call


def _traced(
    trace: Trace, body: Callable[..., Register], kinds: str, static: tuple[Any, ...]
) -> tuple[Function, Register]:
    numbers = ", ".join(str(argument) for argument in static if not isinstance(argument, str))
    function = Function(f"{body.__name__}({numbers})", is_gadget=True)
    function.parameters = [trace.register(kind, 1) for kind in kinds]
    with trace.inside(function):
        lanes = [TYPES[kind].at(reg, 1) for kind, reg in zip(kinds, function.parameters, strict=True)]
        result = body(*lanes, *static)
    function.results = [result.reg]
    return function, result
