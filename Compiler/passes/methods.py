"""Chooses, for each comparison, truncation and the like, between field bits, edaBits and garbling.

Each gadget is traced by every method, and priced by its counts, its lanes and how often it is waited for.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

from Compiler import instructions as ops
from Compiler.ir import Block, Function, walk
from Compiler.passes import cost, dead_code, schedule
from Compiler.passes.addresses import Forms
from Compiler.trace import Trace

METHODS = "edabit", "garbled"


@dataclass(frozen=True)
class Prices:
    """Seconds under one protocol, among some parties on some network."""

    setup: float
    bit_setup: float  # once, if there are secret bits at all
    product: float
    part: float  # a bit of each party, in both domains
    and_gate: float
    garbled_gate: float
    round: float
    parties: int

    def of(self, tally: cost.Tally) -> float:
        dabit = self.part + (self.parties - 1) * self.product
        total = sum(tally["s", material] for material in ("triples", "squares", "bits")) * self.product
        total += tally["s", "dabits"] * dabit + tally["B", "mask_bits"] * self.part
        total += tally["B", "and_gates"] * self.and_gate
        total += tally["B", "garbled_gates"] and tally["B", "garbled_gates"] * self.garbled_gate
        for (bits, strict), count in cost.edabits_in(tally).items():
            carries = strict * (self.parties - 1).bit_length()
            total += count * (bits * (self.part + (self.parties - 1) * self.and_gate) + carries * dabit)
        return total


class _Uses:
    """Of each gadget: its lanes, and the number of times that the program waits for it."""

    def __init__(self, trace: Trace, forms: Forms) -> None:
        self.trace, self.forms = trace, forms
        self.lanes: Counter[Function] = Counter()
        self.waits: Counter[Function] = Counter()
        runs = {trace.main: (1, 1)}
        for function in [trace.main, *reversed(trace.functions)]:
            if function in runs:
                self._visit(function.body, *runs[function], runs)

    def _visit(self, block: Block, times: int, waves: int, runs: dict[Function, tuple[int, int]]) -> None:
        sizes, steps, starts = self.trace.sizes, dict[int, int](), defaultdict(set)
        for instruction in block.code:
            start, target = max([steps.get(source, 0) for source in instruction.sources], default=0), instruction.target
            if instruction.op is ops.MAP:
                self.lanes[target] += times * sizes[instruction.results[0]] // sizes[target.results[0]]
                starts[target].add(start)
                start += 1
            elif instruction.op is ops.CALL:
                before = runs.get(target, (0, 0))
                runs[target] = before[0] + times, before[1] + waves
            elif isinstance(target, Block):
                count = cost.iterations(instruction, self.forms) or 1
                self._visit(target, times * count, waves * -(-count // target.window), runs)
            if start:
                steps.update(dict.fromkeys(instruction.results, start))
        self.waits.update({gadget: waves * len(times_seen) for gadget, times_seen in starts.items()})


def _depth(function: Function) -> int:
    ready: dict[int, int] = {}
    for instruction in walk(function.body):
        start = max([ready.get(source, 0) for source in instruction.sources], default=0)
        rounds = _depth(instruction.target) if instruction.op is ops.MAP else schedule.latency(instruction)
        ready.update(dict.fromkeys(instruction.results, start + rounds))
    return max(ready.values(), default=0)


def choose(trace: Trace, forms: Forms) -> None:
    uses, prime_bits = _Uses(trace, forms), trace.program.prime_bits
    variants = {
        gadget: [gadget, *map(trace.open_choices[gadget], METHODS)]
        for gadget in uses.lanes
        if gadget in trace.open_choices
    }
    if not variants:
        return
    dead_code.remove([function for function in trace.functions if function.is_gadget])
    counter = cost.Counter(trace, forms)
    has_bits = any(kind == "B" for kind, _ in counter.total)

    def plan(prices: Prices) -> tuple[float, dict[Function, Function]]:
        choices, saving = {}, 0.0 if has_bits else -prices.bit_setup
        for gadget, ways in variants.items():
            seconds = [
                uses.lanes[gadget] * prices.of(counter.of_function(way))
                + uses.waits[gadget] * _depth(way) * prices.round
                for way in ways
            ]
            choices[gadget] = ways[seconds.index(min(seconds))]
            saving += seconds[0] - min(seconds)
        return prices.setup + prices.of(counter.total) - max(saving, 0), choices if saving > 0 else {}

    _, choices = min(map(plan, trace.program.options.prices), key=lambda planned: planned[0])
    if not choices:
        trace.program.prime_bits = prime_bits  # the other methods asked for more
        return
    for function in trace.main, *trace.functions:
        for instruction in () if function.is_gadget else walk(function.body):
            if instruction.op is ops.MAP:
                instruction.target = choices.get(instruction.target, instruction.target)
