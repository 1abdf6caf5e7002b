"""Finds registers that are used outside the block that made them, and gives each a value from the start."""

from __future__ import annotations

from collections.abc import Sequence

from Compiler import instructions as ops
from Compiler.exceptions import CompilerError
from Compiler.ir import FOR, UPDATE, Block, Function, Instruction, walk, walk_with_callees
from Compiler.trace import Trace
from Compiler.types.register import CLEAR_KINDS


class _Finder:
    def __init__(self, trace: Trace, function: Function, pinned: dict[int, Function]) -> None:
        self.trace, self.function, self.pinned = trace, function, pinned
        self.visible = set(function.parameters)
        self.expired: set[int] = set()
        self.visit(function.body)
        self.use(function.results, 0)

    def use(self, registers: Sequence[int], location: int) -> None:
        trace = self.trace
        for register in registers:
            if register in self.visible or register in trace.constants:
                continue
            if register not in self.expired:
                self.pinned[register] = trace.main  # shared with another function
            elif register not in self.pinned:
                self.pinned[register] = self.function
                if register not in trace.updated and location:
                    trace.program.warnings.append(
                        f"{trace.place(location)}: this uses a value made inside a run-time loop or branch. It is the "
                        "latest one made there, or zero; to carry a running value, use update() or a MemValue"
                    )

    def visit(self, block: Block) -> list[int]:
        made: list[int] = []
        visible = self.visible
        for instruction in block.code:
            if not visible.issuperset(instruction.sources):
                self.use(instruction.sources, instruction.location)
            if instruction.target is UPDATE:
                self.use(instruction.results, instruction.location)
            else:
                visible.update(instruction.results)
                made += instruction.results
            if instruction.op.code < 0 and instruction.target is not None:
                inner = self.visit(instruction.target) + (list(instruction.results) if instruction.op is FOR else [])
                visible.difference_update(inner)
                self.expired.update(inner)
        return made


def _zero(trace: Trace, register: int) -> list[Instruction]:
    kind, size = trace.kinds[register], trace.sizes[register]
    scalar = trace.register(kind, 1)
    zero = trace.constant(CLEAR_KINDS[kind], 0)
    return [
        Instruction(ops.COPY if kind == CLEAR_KINDS[kind] else ops.CONVERT, (scalar,), (zero,)),
        Instruction(ops.SLICE, (register,), (scalar,), (0, size, 0)),
    ]


def _refuse_sharing_if_recursive(trace: Trace, function: Function, shared: set[int]) -> None:
    """A shared register exists once, and a recursive function would need one for each call."""
    made = {result for step in walk(function.body) if step.target is not UPDATE for result in step.results}
    if shared.isdisjoint(made.union(function.parameters)):
        return
    for step in walk_with_callees(function.body.code):
        if step.target is function:
            raise CompilerError(
                f"{trace.place(step.location)}: another function uses a value of the recursive function "
                f"{function.name}; pass it as an argument"
            )


def pin_escaping(trace: Trace, functions: list[Function]) -> dict[int, Function]:
    """The escaping registers, each with the function whose frame holds it throughout."""
    pinned: dict[int, Function] = {}
    for function in functions:
        _Finder(trace, function, pinned)
    shared = {register for register, home in pinned.items() if home is trace.main}
    for function in functions:
        if shared and not function.is_gadget and function is not trace.main:
            _refuse_sharing_if_recursive(trace, function, shared)
        start = [step for register, home in pinned.items() if home is function for step in _zero(trace, register)]
        for place, parameter in enumerate(function.parameters):
            if parameter in pinned:
                function.parameters[place] = trace.register(trace.kinds[parameter], trace.sizes[parameter])
                start.append(Instruction(ops.COPY, (parameter,), (function.parameters[place],)))
        function.body.code[:0] = start
    return pinned
