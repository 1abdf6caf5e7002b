"""Run-time loops. Each gives the result of running its iterations in order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from Compiler import types as t
from Compiler import util
from Compiler.exceptions import CompilerError
from Compiler.ir import BREAK_UNLESS, FOR, FOREVER, WIDEST_WINDOW
from Compiler.library.branches import single_truth
from Compiler.library.scopes import Decorator, decorator, traced_block
from Compiler.trace import current
from Compiler.types.number import plain
from Compiler.types.register import word_operand

Body = Callable[..., Any]


def _bound(value: Any) -> Any:
    value = plain(value)
    if getattr(value, "size", 1) != 1:
        raise CompilerError(f"a loop's bound must be one value, not a vector of {value.size}")
    return value if isinstance(value, int) else t.regint.at(word_operand(value, "a loop's bound"), 1)[:]


def repeat(count: Any, window: int, body: Body, run: Callable[[Any], Any]) -> None:
    """Traces `run(number)` as a loop of `count` iterations, `window` at once. `run` calls the user's `body`."""
    if isinstance(count, int) and count <= 0:
        return
    number = current().register("i", 1)
    with traced_block(body, True, FOR, (number,), (word_operand(count),), window):
        run(t.regint.at(number, 1))


def over_range(
    body: Body, window: int, start: Any, stop: Any = None, step: Any = None, run: Body | None = None
) -> None:
    """A loop over `range(start, stop, step)`, or over a grid if `start` is a list of lengths."""
    run = run or body
    if isinstance(start, list | tuple):
        lengths = [util.max(_bound(length), 0) for length in start]
        strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]

        def on_grid(number: Any) -> None:
            # With remainders as differences, the optimiser sees that a row-major address is the number itself.
            indices = []
            for stride in strides[:-1]:
                indices.append(number // stride)
                number = number - indices[-1] * stride
            run(*indices, number + 0)

        repeat(math.prod(lengths), window, body, on_grid)
        return
    start, stop = (0, _bound(start)) if stop is None else (_bound(start), _bound(stop))
    step = 1 if step is None else _bound(step)
    if isinstance(step, int) and step == 0:
        raise CompilerError("a loop's step must not be zero")
    count = stop - start if isinstance(step, int) and step == 1 else -((start - stop) // step)
    repeat(count, window, body, lambda number: run(number * step + start))


def range_loop(loop_body: Body, start: Any, stop: Any = None, step: Any = None) -> None:
    """A body that returns a public value ends the loop when that is zero."""

    def run(*indices: Any) -> None:
        goes_on = plain(loop_body(*indices))
        if isinstance(goes_on, int | t.regint | t.cint):
            _close_and_leave_unless(single_truth(goes_on))

    over_range(loop_body, 1, start, stop, step, run)


def for_range(start: Any, stop: Any = None, step: Any = None) -> Decorator:
    """Runs the decorated function for each index of `range(start, stop, step)`, one after another."""
    return decorator("for_range", lambda body: range_loop(body, start, stop, step))


def for_range_opt(start: Any, stop: Any = None, step: Any = None, budget: int | None = None) -> Decorator:
    """The same, but iterations share their rounds wherever they do not depend on each other."""
    return decorator("for_range_opt", lambda body: over_range(body, WIDEST_WINDOW, start, stop, step))


def for_range_parallel(n_parallel: int | None, n_loops: Any) -> Decorator:
    """The same, with at most `n_parallel` iterations at once."""
    window = max(1, min(n_parallel or WIDEST_WINDOW, WIDEST_WINDOW))
    return decorator("for_range_parallel", lambda body: over_range(body, window, n_loops))


def foreach_enumerate(a: Sequence[Any]) -> Decorator:
    """Runs the decorated function with each index of a Python list and the integer, or integers, there."""

    def apply(body: Body) -> None:
        if len(a):
            table = t.Matrix.create_from([row if isinstance(row, Sequence) else [row] for row in a])
            over_range(body, 1, len(a), run=lambda i: body(i, *table[i]))

    return decorator("foreach_enumerate", apply)


def _leave_unless(holds: Any) -> None:
    trace = current()
    loops = [scope for scope in trace.scopes if scope.is_loop]
    if not loops:
        raise CompilerError("break_loop stands outside any loop")
    loops[-1].write_back()
    trace.emit(BREAK_UNLESS, (), (holds.reg,))


def _close_and_leave_unless(holds: Any) -> None:
    current().scopes[-1].close()
    _leave_unless(holds)


def break_loop() -> None:
    """Leaves the innermost loop."""
    _leave_unless(t.regint.constant(0))


def do_while(loop_fn: Body, g: None = None) -> None:
    """Runs the decorated function until it returns zero."""
    with traced_block(loop_fn, True, FOREVER):
        _close_and_leave_unless(single_truth(loop_fn()))


def while_loop(loop_body: Body, condition: Any, arg: Any = None, g: None = None) -> None:
    """With `arg`, both functions take it, and the body returns its next value."""
    if not callable(condition):
        raise CompilerError("the condition of a while loop must be a function, such as lambda: i < 10")
    state = [] if arg is None else [t.regint(arg)]
    with traced_block(loop_body, True, FOREVER):
        _leave_unless(single_truth(condition(*state)))
        following = loop_body(*state)
        if state and following is not None:
            state[0].update(following)


def while_do(condition: Any, *args: Any) -> Decorator:
    """Runs the decorated function while the function `condition` gives anything but zero."""
    return decorator("while_do", lambda body: while_loop(body, condition, *args))
