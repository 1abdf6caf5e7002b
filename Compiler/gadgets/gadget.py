from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from Compiler.instructions import MAP
from Compiler.ir import Function
from Compiler.trace import Trace, current
from Compiler.types.register import Register, common_size


def gadget(body: Callable[..., Register]) -> Callable[..., Any]:
    """Traces `body` once for each set of static arguments, into a function that runs on any number of lanes.

    The run-time arguments come first. Inside, each is a scalar, and a vector's elements are rows, such as bit
    positions. A result of r rows comes back as r vectors, end to end.
    """

    @wraps(body)
    def call(*arguments: Any) -> Any:
        trace = current()
        values = [argument for argument in arguments if isinstance(argument, Register)]
        static = arguments[len(values) :]
        key = (body, "".join([value.kind for value in values]), static, trace.program.security)
        function, result = trace.traced.get(key) or trace.traced.setdefault(key, _traced(trace, body, values, static))
        size = common_size(*[value.size for value in values]) * result.size
        return result.register_type.emit(MAP, size, [value.reg for value in values], (), function)

    return call


def _traced(
    trace: Trace, body: Callable[..., Register], values: list[Register], static: tuple[Any, ...]
) -> tuple[Function, Register]:
    numbers = ", ".join(str(argument) for argument in static if not isinstance(argument, str))
    function = Function(f"{body.__name__}({numbers})", is_gadget=True)
    function.parameters = [trace.register(value.kind, 1) for value in values]
    with trace.inside(function):
        lanes = [value.register_type.at(reg, 1) for value, reg in zip(values, function.parameters, strict=True)]
        result = body(*lanes, *static)
    function.results = [result.reg]
    return function, result
