"""A circuit, and the building of one. A wire is a number, and wires 0 and 1 are those constants."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from Compiler.exceptions import CompilerError

FIRST_INPUT = 2
MAX_WIRES = 1 << 26

Wires = list[int]


@dataclass(frozen=True, eq=False)
class Circuit:
    """The inputs' wires follow the constants, and then each gate makes one."""

    name: str
    inputs: Sequence[int]  # their lengths
    gates: array[int]  # for each: twice its first wire, plus 1 for AND; and its second wire
    outputs: Sequence[int]  # wires
    output_lengths: Sequence[int] = ()

    def each_gate(self) -> Iterator[tuple[int, int]]:
        return zip(self.gates[::2], self.gates[1::2], strict=True)

    @cached_property
    def and_gates(self) -> int:
        return sum(first & 1 for first in self.gates[::2])

    @cached_property
    def depth(self) -> int:
        """In AND gates."""
        depths = [0] * (FIRST_INPUT + sum(self.inputs))
        for first, second in self.each_gate():
            depths.append(max(depths[first >> 1], depths[second]) + (first & 1))
        return max(depths)


class Netlist:
    """Gates on constants cost nothing. With `least_gates`, arithmetic saves AND gates, and else depth."""

    def __init__(self, least_gates: bool) -> None:
        self.least_gates = least_gates
        self.depths = [0, 0]
        self._gates: list[tuple[int, int] | None] = [None, None]

    def input(self, length: int) -> Wires:
        self._gates += [None] * length
        self.depths += [0] * length
        return list(range(len(self._gates) - length, len(self._gates)))

    def _gate(self, a: int, b: int, is_and: int) -> int:
        depths = self.depths
        if len(depths) == MAX_WIRES:
            raise CompilerError(f"a circuit has more than {MAX_WIRES:,} wires")
        self._gates.append((2 * a + is_and, b))
        depths.append(max(depths[a], depths[b]) + is_and)
        return len(depths) - 1

    def xor(self, a: int, b: int) -> int:
        return a ^ b if a == b or not (a and b) else self._gate(a, b, 0)

    def both(self, a: int, b: int) -> int:
        if a < FIRST_INPUT or b < FIRST_INPUT:
            return a * b
        return a if a == b else self._gate(a, b, 1)

    def inline(self, circuit: Circuit, inputs: Sequence[int]) -> Wires:
        wires, operations = [0, 1, *inputs], (self.xor, self.both)
        for first, second in circuit.each_gate():
            wires.append(operations[first & 1](wires[first >> 1], wires[second]))
        return [wires[output] for output in circuit.outputs]

    def finish(self, name: str, inputs: Sequence[Wires], outputs: Sequence[Wires]) -> Circuit:
        """Without the gates that no output needs."""
        results = list(chain.from_iterable(outputs))
        is_needed = bytearray(len(self._gates))
        for wire in results:
            is_needed[wire] = 1
        for wire in range(len(self._gates) - 1, -1, -1):
            if is_needed[wire] and (gate := self._gates[wire]):
                is_needed[gate[0] >> 1] = is_needed[gate[1]] = 1
        numbers = {wire: number for number, wire in enumerate(chain((0, 1), *inputs))}
        gates = array("I")
        for wire, gate in enumerate(self._gates):
            if gate and is_needed[wire]:
                gates.extend((2 * numbers[gate[0] >> 1] + (gate[0] & 1), numbers[gate[1]]))
                numbers[wire] = len(numbers)
        return Circuit(name, [*map(len, inputs)], gates, [numbers[wire] for wire in results], [*map(len, outputs)])
