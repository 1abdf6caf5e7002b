"""Secret permutations (Keller and Scholl, Asiacrypt 2014, section 4.3).

Each party routes a random permutation of its own through a Benes network and shares the switch settings; the
networks run one after another. Any setting of bits is a permutation, so checking that they are bits is enough.
"""

from __future__ import annotations

from typing import Any

from Compiler import instructions as ops
from Compiler import library
from Compiler import types as t
from Compiler.exceptions import CompilerError
from Compiler.trace import current
from Compiler.types.register import word_operand


def _layers(wires: int) -> list[tuple[int, int]]:
    """Each layer's distance and number of switches: it joins each wire i without that bit to wire i + distance."""
    distances = [1 << level for level in range((wires - 1).bit_length())]
    return [(d, wires // (2 * d) * d + max(0, wires % (2 * d) - d)) for d in distances + distances[-2::-1]]


def switch_count(wires: int) -> int:
    return sum(count for _, count in _layers(wires))


def own_switches(party: Any, wires: int) -> Any:
    """At `party`, the settings for a fresh permutation."""
    return t.cint.emit(ops.SWITCHES, switch_count(wires), (word_operand(party),), (wires,))


class SecretPermutation:
    """A uniform permutation of `n` places that no coalition short of all parties knows."""

    def __init__(self, n: int) -> None:
        self.wires = n
        if n < 2:
            return
        parties = range(current().program.number_of_parties())
        switches = t.sint.concat(t.sint(t.personal(party, own_switches(party, n))) for party in parties)
        not_bits = (switches * (switches - 1)).reveal() != 0
        library.abort_if(not_bits, "a party's contribution to a shuffle is not a permutation")
        self.switches = t.Container.holding(switches, [len(parties), switch_count(n)])

    def apply(self, vector: Any, unit_size: int = 1, reverse: bool = False) -> Any:
        """Permutes runs of `unit_size` elements."""
        if not isinstance(vector, t.sint):
            raise CompilerError("only sint and sfix can be permuted secretly")
        if vector.size != self.wires * unit_size:
            raise CompilerError(f"a permutation of {self.wires} places cannot move {vector.size // unit_size}")
        if self.wires < 2:
            return t.sint(vector)
        rows = t.Container.holding(t.sint(vector), [self.wires, unit_size])
        layers, first = [], 0
        for distance, count in _layers(self.wires):
            layers.append((distance, count, first))
            first += count

        @library.for_range(len(self.switches))
        def _(turn: Any) -> None:
            settings = self.switches[len(self.switches) - 1 - turn if reverse else turn]
            for distance, count, start in reversed(layers) if reverse else layers:
                upper = t.regint.inc(count, 0, 2 * distance, distance) + t.regint.inc(count, 0, 1, 1, distance)
                swaps = settings.get_vector(start, count)[t.regint.inc(count * unit_size, 0, 1, unit_size)]
                a, b = swaps.cond_swap(rows.get_slice_vector(upper), rows.get_slice_vector(upper + distance))
                rows.assign_slice_vector(upper, a)
                rows.assign_slice_vector(upper + distance, b)

        result = rows.get_vector()
        rows.delete()
        return result


class Placement:
    """Moves rows to secret places, by shuffling the places and then revealing them (Hamada et al., 2014)."""

    def __init__(self, places: Any) -> None:
        self.count = places.size
        self.shuffle = SecretPermutation(self.count)
        self.shown = t.regint(self.shuffle.apply(places).reveal())
        taken = t.regint.Array(self.count).assign_all(0)
        taken.assign_slice_vector(self.shown, 1)
        library.runtime_error_if(taken.sum() != self.count, f"the keys are not a permutation of 0 to {self.count - 1}")
        taken.delete()

    def move(self, vector: Any, reverse: bool = False) -> Any:
        """Row i goes to place `places[i]`, or with `reverse` comes from there."""
        width = vector.size // self.count
        rows = t.Container.holding(vector if reverse else self.shuffle.apply(vector, width), [self.count, width])
        rows.permute(self.shown, reverse)
        result = rows.get_vector()
        rows.delete()
        return self.shuffle.apply(result, width, reverse=True) if reverse else result
