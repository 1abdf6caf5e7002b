"""Shifts by an amount that is known only at run time, from 0 to the bit length k."""

from __future__ import annotations

from typing import Any

from Compiler import types as t
from Compiler.gadgets import bits, truncation
from Compiler.gadgets.gadget import gadget


def _amount_bits(amount: Any, k: int) -> Any:
    count = k.bit_length()
    return bits.low_bit_rows(amount.unsigned(count, "the exponent or shift"), max(k, count + 1), count)


@gadget
def power_of_two(exponent: Any, k: int) -> Any:
    rows = _amount_bits(exponent, k)
    return bits.product(t.sint.concat(1 + bit * ((1 << (1 << i)) - 1) for i, bit in enumerate(rows)))


@gadget
def shift_right(x: Any, amount: Any, k: int) -> Any:
    """Works out every shift from the bits of x, and selects one."""
    x = x.in_range(k, "the shifted number")
    shifts = [x]
    for bit in bits.low_bit_rows(x, k, k - 1):
        shifts.append(truncation.exact_quotient(shifts[-1] - bit, 1))
    if amount.is_secret:
        chosen = bits.one_hot(_amount_bits(amount, k))
        chosen = chosen[: k - 1].joined([chosen[k - 1 :].sum()])
    else:
        amount += t.regint(0) >> amount  # fails if it is negative
        chosen = t.regint.concat([*(amount == i for i in range(k - 1)), amount >= k - 1])
    return (t.sint.concat(shifts) * chosen).sum()
