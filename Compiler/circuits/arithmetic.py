"""Arithmetic on wires, lowest first, in two's complement. Operands of one operation have one length.

Each has two forms: of least AND gates for garbling, and of logarithmic depth for shares.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence

from Compiler.circuits.netlist import Netlist, Wires


def constant(value: int, length: int) -> Wires:
    return [value >> i & 1 for i in range(length)]


def extended(a: Wires, length: int) -> Wires:
    """With its sign repeated, or cut."""
    return (a + a[-1:] * length)[:length]


def xor(net: Netlist, a: Wires, b: Wires) -> Wires:
    return [net.xor(x, y) for x, y in zip(a, b, strict=True)]


def both(net: Netlist, a: Wires, b: Wires) -> Wires:
    return [net.both(x, y) for x, y in zip(a, b, strict=True)]


def flipped(net: Netlist, a: Wires, flip: int = 1) -> Wires:
    return [net.xor(x, flip) for x in a]


def kept_if(net: Netlist, condition: Wires, a: Wires) -> Wires:
    return both(net, condition * len(a), a)


def select(net: Netlist, condition: int, a: Wires, b: Wires) -> Wires:
    return xor(net, b, kept_if(net, [condition], xor(net, a, b)))


def _majority(net: Netlist, a: int, b: int, c: int) -> int:
    return net.xor(c, net.both(net.xor(a, c), net.xor(b, c)))


def running_carries(net: Netlist, generated: Wires, passed: Wires) -> Wires:
    """The carry out of each place, by a ripple or by Sklansky's network."""
    carries, through = list(generated), list(passed)
    if net.least_gates:
        for i in range(1, len(carries)):
            carries[i] = net.xor(carries[i], net.both(through[i], carries[i - 1]))
        return carries
    for level in range((len(carries) - 1).bit_length()):
        for i in range(len(carries)):
            if i >> level & 1:
                below = (i >> level << level) - 1
                carries[i] = net.xor(carries[i], net.both(through[i], carries[below]))
                through[i] = net.both(through[i], through[below])
    return carries


def last_carry(net: Netlist, generated: Wires, passed: Wires) -> Wires:
    return running_carries(net, generated, passed)[-1:]


def _carries(net: Netlist, a: Wires, b: Wires, carry: int) -> Wires:
    """Into each place, and out of the last."""
    carries = [carry]
    if net.least_gates:
        for x, y in zip(a, b, strict=True):
            carries.append(_majority(net, x, y, carries[-1]))
        return carries
    generated = [_majority(net, a[0], b[0], carry), *both(net, a[1:], b[1:])]
    return carries + running_carries(net, generated, xor(net, a, b))


def add(net: Netlist, a: Wires, b: Wires, carry: int = 0) -> Wires:
    return xor(net, xor(net, a, b), _carries(net, a, b, carry)[:-1])


def add_with_carries(net: Netlist, a: Wires, b: Wires, carry: Wires) -> Wires:
    return add(net, [*a, 0], [*b, 0], carry[0])


def subtract(net: Netlist, a: Wires, b: Wires) -> Wires:
    return add(net, a, flipped(net, b), 1)


def negated_if(net: Netlist, a: Wires, condition: int) -> Wires:
    return add(net, flipped(net, a, condition), [0] * len(a), condition)


def absolute(net: Netlist, a: Wires) -> Wires:
    return negated_if(net, a, a[-1])


def less(net: Netlist, a: Wires, b: Wires) -> Wires:
    """Flipping both signs makes the order that of unsigned numbers."""
    return _carries(net, [*flipped(net, a[:-1]), a[-1]], [*b[:-1], net.xor(b[-1], 1)], 0)[-1:]


def is_zero(net: Netlist, a: Wires) -> Wires:
    zeros = flipped(net, a)
    while len(zeros) > 1:
        half = len(zeros) // 2
        zeros = both(net, zeros[:half], zeros[half : 2 * half]) + zeros[2 * half :]
    return zeros


def equal(net: Netlist, a: Wires, b: Wires) -> Wires:
    return is_zero(net, xor(net, a, b))


def sum_columns(net: Netlist, columns: Sequence[Wires]) -> Wires:
    """The sum of the wires, each weighed by its column. Full adders take the shallowest three first."""
    first, second, carries = [], [], Wires()
    for column in columns:
        heap = sorted((net.depths[wire], wire) for wire in (*column, *carries) if wire)
        carries = []
        if not net.least_gates and len(heap) % 2:
            heap.insert(0, (0, 0))  # a half adder, or else the last carry would ripple on
        while len(heap) > 2:
            a, b, c = (heapq.heappop(heap)[1] for _ in range(3))
            carries.append(_majority(net, a, b, c))
            total = net.xor(net.xor(a, b), c)
            heapq.heappush(heap, (net.depths[total], total))
        a, b, *_ = *(wire for _, wire in heap), 0, 0
        first.append(a)
        second.append(b)
    return add(net, first, second)


def count_ones(net: Netlist, a: Wires) -> Wires:
    """With a zero for a sign."""
    return [*sum_columns(net, [a, *[[]] * (len(a).bit_length() - 1)]), 0]


def _product_columns(net: Netlist, a: Wires, b: Wires, length: int) -> list[Wires]:
    return [[net.both(a[j], b[i - j]) for j in range(i + 1)] for i in range(length)]


def multiply(net: Netlist, a: Wires, b: Wires) -> Wires:
    return sum_columns(net, _product_columns(net, a, b, len(a)))


def multiply_fixed(net: Netlist, a: Wires, b: Wires, fraction: int) -> Wires:
    """a * b / 2^fraction, to nearest."""
    length = len(a) + fraction
    columns = _product_columns(net, extended(a, length), extended(b, length), length)
    if fraction:
        columns[fraction - 1].append(1)
    return sum_columns(net, columns)[fraction:]


def multiply_constant(net: Netlist, a: Wires, factor: int, fraction: int) -> Wires:
    """a * factor / 2^fraction, to nearest."""
    length = len(a) + fraction
    signed = negated_if(net, extended(a, len(a) + 1), int(factor < 0))
    columns = _product_columns(net, extended(signed, length), constant(abs(factor), length), length)
    if fraction:
        columns[fraction - 1].append(1)
    return sum_columns(net, columns)[fraction:]


def _divide_unsigned(net: Netlist, a: Wires, b: Wires) -> tuple[Wires, Wires]:
    quotient, remainder = Wires(), [0] * len(b)
    for bit in reversed(a):
        shifted = [bit, *remainder, 0]
        difference = subtract(net, shifted, [*b, 0, 0])
        quotient.append(net.xor(difference[-1], 1))
        remainder = select(net, difference[-1], shifted[:-2], difference[:-2])
    return quotient[::-1], remainder


def floor_divide(net: Netlist, a: Wires, b: Wires) -> Wires:
    quotient, remainder = _divide_unsigned(net, absolute(net, a), absolute(net, b))
    is_negative = net.xor(a[-1], b[-1])
    is_exact = net.both(is_negative, is_zero(net, remainder)[0])
    return add(net, flipped(net, quotient, is_negative), [0] * len(a), is_exact)


def divide_fixed(net: Netlist, a: Wires, b: Wires, fraction: int) -> Wires:
    """a * 2^fraction / b, towards zero."""
    quotient, _ = _divide_unsigned(net, [0] * fraction + absolute(net, a), absolute(net, b))
    return negated_if(net, quotient[: len(a)], net.xor(a[-1], b[-1]))


def shift(net: Netlist, a: Wires, amount: Wires, is_left: bool) -> Wires:
    """By an amount that is not negative. To the right it keeps the sign."""
    length, fill = len(a), 0 if is_left else a[-1]
    steps = (length - 1).bit_length()
    for i, bit in enumerate(amount[:steps]):
        moved = ([0] * (1 << i) + a)[:length] if is_left else extended(a[1 << i :], length)
        a = select(net, bit, moved, a)
    return select(net, is_zero(net, amount[steps:])[0], a, [fill] * length) if amount[steps:] else a
