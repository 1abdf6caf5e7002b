"""Lists the inputs that a program is sure to read, so that a party can check its file before any costly work."""

from __future__ import annotations

from collections import defaultdict

from Compiler import instructions as ops
from Compiler.bytecode import PlannedInput
from Compiler.ir import Block, Function, walk_with_callees
from Compiler.passes import cost
from Compiler.passes.addresses import Forms
from Compiler.trace import Trace

LONGEST_PLAN = 1 << 14  # for one party; what follows is checked as it is read

Plan = defaultdict[int, list[PlannedInput]]


class _Planner:
    def __init__(self, trace: Trace, forms: Forms) -> None:
        self.trace, self.forms = trace, forms
        self.closed: set[int | None] = set()  # parties whose later inputs are uncertain; None stands for all
        self.calling: set[Function] = set()
        self.reading: dict[Function, bool] = {}

    def _reads(self, function: Function) -> bool:
        if function not in self.reading:
            self.reading[function] = any(step.op is ops.READ for step in walk_with_callees(function.body.code))
        return self.reading[function]

    def _append(self, plan: Plan, entry: PlannedInput) -> None:
        entries = plan[entry.party]
        if entries and entries[-1]._replace(count=entry.count) == entry:
            entries[-1] = entry._replace(count=min(entries[-1].count + entry.count, cost.LARGEST))
        else:
            entries.append(entry)

    def _repeat(self, plan: Plan, once: Plan, times: int) -> None:
        for party, entries in once.items():
            if party in self.closed or None in self.closed:
                repeats = min(times, 1)  # only the first iteration's start is certain
            elif len(entries) == 1:
                entries, repeats = [entries[0]._replace(count=entries[0].count * times)], 1  # noqa: PLW2901
            else:
                repeats = min(times, max(1, (LONGEST_PLAN - len(plan[party])) // len(entries)))
                if repeats < times:
                    self.closed.add(party)
            for entry in entries * repeats:
                self._append(plan, entry._replace(count=min(entry.count, cost.LARGEST)))

    def of_block(self, block: Block) -> Plan:
        plan: Plan = defaultdict(list)
        for instruction in block.code:
            op, target = instruction.op, instruction.target
            if op is ops.READ:
                party = self.forms.constant(instruction.sources[0])
                if party is None or not -1 <= party < self.trace.program.fewest_parties:
                    self.closed.add(None)
                elif self.closed.isdisjoint((party, None)):
                    count, *number_format = instruction.immediates
                    kind = self.trace.kinds[instruction.results[0]]
                    self._append(plan, PlannedInput(party, kind, tuple(number_format), count, instruction.location))
            elif op is ops.CALL and not self._reads(target):
                continue
            elif op is ops.CALL and target not in self.calling:
                self.calling.add(target)
                self._repeat(plan, self.of_block(target.body), 1)
                self.calling.remove(target)
            elif isinstance(target, Block) and (times := cost.iterations(instruction, self.forms)) is not None:
                self._repeat(plan, self.of_block(target), times)
            elif op is ops.CALL or isinstance(target, Block):
                reads = (step for step in walk_with_callees([instruction]) if step.op is ops.READ)
                self.closed.update(self.forms.constant(step.sources[0]) for step in reads)
        return plan


def of(trace: Trace, forms: Forms) -> list[PlannedInput]:
    plan = _Planner(trace, forms).of_block(trace.main.body)
    return [entry for party in sorted(plan) for entry in plan[party]]
