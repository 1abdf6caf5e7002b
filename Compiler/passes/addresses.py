"""regint values as linear forms over those that the compiler cannot see through, to tell addresses apart."""

from __future__ import annotations

from collections.abc import Set
from typing import NamedTuple

from Compiler import instructions as ops
from Compiler.ir import FOR, Function, Instruction, walk
from Compiler.trace import Trace

_LARGEST, _MOST_TERMS = 1 << 40, 16  # far from where a regint wraps


class Form(NamedTuple):
    """constant + the sum of coefficient * register; of a vector, each element has this form."""

    constant: int
    terms: dict[int, int]
    limits: dict[int, int]  # registers known to lie from 0 up to a limit

    def plus(self, other: Form, factor: int = 1) -> Form:
        terms = dict(self.terms)
        for register, coefficient in other.terms.items():
            terms[register] = terms.get(register, 0) + factor * coefficient
        terms = {register: coefficient for register, coefficient in terms.items() if coefficient}
        return Form(self.constant + factor * other.constant, terms, self.limits | other.limits)


_ZERO = Form(0, {}, {})


class Forms:
    def __init__(self, trace: Trace, functions: list[Function], mutable: Set[int]) -> None:
        self._trace, self._mutable = trace, mutable
        self._forms: dict[int, Form] = {}
        for function in functions:
            for instruction in () if function.is_gadget else walk(function.body):
                if len(instruction.results) == 1 and trace.kinds[result := instruction.results[0]] == "i":
                    form = self._derive(instruction)
                    if (
                        form
                        and len(form.terms) <= _MOST_TERMS
                        and max(map(abs, (form.constant, *form.terms.values()))) < _LARGEST
                    ):
                        self._forms[result] = form

    def of(self, register: int) -> Form | None:
        """None for a register that changes."""
        if register in self._mutable:
            return None
        values, _ = self._trace.constants.get(register, ((), 0))
        if len(values) == 1 and abs(values[0]) < _LARGEST:
            return Form(values[0], {}, {})
        return self._forms.get(register) or Form(0, {register: 1}, {})

    def constant(self, register: int) -> int | None:
        form = self.of(register)
        return None if form is None or form.terms else form.constant

    def _derive(self, instruction: Instruction) -> Form | None:
        op, result = instruction.op, instruction.results[0]
        if op is FOR:
            count = self.constant(instruction.sources[0])
            return Form(0, {result: 1}, {} if count is None else {result: count})
        if op not in (ops.COPY, ops.SLICE, ops.ADD, ops.SUBTRACT, ops.SCALE, ops.FLOOR_DIVIDE, ops.INDEX, ops.SEQUENCE):
            return None
        a, b = self.of(instruction.sources[0]), self.of(instruction.sources[-1])
        if op is ops.INDEX and a:
            return self._indexed(a, b, instruction)
        if not (a and b):
            return None
        if op in (ops.COPY, ops.SLICE):
            return a if self._trace.sizes[instruction.sources[0]] == 1 else None
        if op in (ops.ADD, ops.SUBTRACT):
            return a.plus(b, 1 if op is ops.ADD else -1)
        if op is ops.SCALE and not a.terms:
            return _ZERO.plus(b, a.constant)
        if b.terms:
            return None
        if op is ops.SCALE:
            return _ZERO.plus(a, b.constant)
        if op is ops.FLOOR_DIVIDE:
            return None if a.terms or not b.constant else Form(a.constant // b.constant, {}, {})
        count, repeat, wrap = instruction.immediates
        return a.plus(Form(0, {result: 1}, {result: min(wrap, -(-count // repeat))}), b.constant)

    @staticmethod
    def _indexed(base: Form, index: Form | None, instruction: Instruction) -> Form | None:
        limit, stride = instruction.immediates
        if index is None:
            return None
        if index.constant == 0 and list(index.terms.values()) == [1]:
            index = Form(0, index.terms, dict.fromkeys(index.terms, limit) | index.limits)
        return base.plus(index, stride)
