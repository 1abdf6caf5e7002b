"""Registers of single bits, in which `+` is XOR and `*` is AND. The language's binary types are made of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Self

from Compiler import instructions as ops
from Compiler.circuits import arithmetic
from Compiler.circuits.netlist import Circuit, Netlist, Wires
from Compiler.trace import current
from Compiler.types.register import Register


class BitVector(Register):
    """The shorter of two operands repeats."""

    @classmethod
    def of(cls, value: int, length: int) -> Self:
        bits = ClearBits.literal(value, length)
        return cls.emit(ops.CONVERT if cls.is_secret else ops.COPY, length, (bits.reg,))

    def _with(self, op: Any, other: Any) -> Any:
        other = ClearBits.literal(other, 1) if isinstance(other, int) else other
        if op is ops.SCALE and self.is_secret and other.is_secret:
            return compute(arithmetic.both, [(self, 1), (other, 1)])
        result_type = SecretBits if self.is_secret or other.is_secret else ClearBits
        return result_type.emit(op, max(self.size, other.size), (self.reg, other.reg))

    def __add__(self, other: Any) -> Any:
        return self._with(ops.ADD, other)

    def __mul__(self, other: Any) -> Any:
        return self._with(ops.SCALE, other)


class ClearBits(BitVector):
    kind = "b"

    @classmethod
    def literal(cls, value: int, length: int) -> ClearBits:
        """An operand that is shared with other uses."""
        return cls.at(current().bit_constant(value, length), length)


class SecretBits(BitVector):
    kind = "B"
    is_secret = True


def run_circuit(circuit: Circuit, operands: Sequence[Register], garbled: bool = False) -> Any:
    """Each operand holds one or more elements for its input, and the result as many."""
    kind = "B" if any(operand.is_secret for operand in operands) else "b"
    lanes = max(operand.size // length for operand, length in zip(operands, circuit.inputs, strict=True))
    sources = [operand.in_kind(kind).reg for operand in operands]
    result_type = SecretBits if kind == "B" else ClearBits
    return result_type.emit(ops.CIRCUIT, lanes * len(circuit.outputs), sources, (0, int(garbled)), circuit)


@lru_cache(maxsize=1024)
def _built(build: Callable[..., Wires], shapes: tuple[Any, ...], static: tuple[Any, ...], least_gates: bool) -> Circuit:
    net = Netlist(least_gates)
    operands = [net.input(n) if value is None else arithmetic.constant(value, n) for value, n in shapes]
    inputs = [wires for wires, (value, _) in zip(operands, shapes, strict=True) if value is None]
    return net.finish(f"{build.__name__}({shapes[0][1]})", inputs, [build(net, *operands, *static)])


def compute(
    build: Callable[..., Wires], operands: Sequence[tuple[Any, int]], *static: Any, garbled: bool = False
) -> Any:
    """Runs the circuit that `build` makes. An operand is a register or a Python integer, with its length."""
    shapes = tuple((value if isinstance(value, int) else None, length) for value, length in operands)
    circuit = _built(build, shapes, static, garbled or current().program.saves_and_gates)
    return run_circuit(circuit, [value for value, _ in operands if not isinstance(value, int)], garbled)
