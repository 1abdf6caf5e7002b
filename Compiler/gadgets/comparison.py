"""Comparing signed integers of k bits, of which at least one is secret (Catrina and de Hoogh, SCN 2010)."""

from __future__ import annotations

from typing import Any

from Compiler.gadgets import bits, mixed, truncation
from Compiler.gadgets.gadget import gadget
from Compiler.gadgets.masks import open_low_bits


def is_negative(x: Any, k: int) -> Any:
    return mixed.is_negative(x, k) if mixed.suits(k) else -truncation.floor(x, k, k - 1)


def _difference(a: Any, b: Any, k: int, fraction: int, each_must_fit: bool) -> Any:
    if each_must_fit:
        return a.in_range(k, "the compared number", fraction) - b.in_range(k, "the compared number", fraction)
    return (a - b).in_range(k + 1, "the difference of the compared numbers", fraction)


@gadget
def less(a: Any, b: Any, k: int, fraction: int, each_must_fit: bool) -> Any:
    return is_negative(_difference(a, b, k, fraction, each_must_fit), k + 1)


@gadget
def equal(a: Any, b: Any, k: int, fraction: int, each_must_fit: bool) -> Any:
    # Two numbers of k bits are equal if they are so modulo 2^k; a difference of k + 1 bits takes one more.
    m = k if each_must_fit else k + 1
    masked = open_low_bits(_difference(a, b, k, fraction, each_must_fit), m + 1, m, needs_mask=False)
    if masked.mask_bits.kind == "B":
        return mixed.equal(masked.opened_bits, masked.mask_bits)
    return bits.product(bits.same(masked.opened_bits, masked.mask_bits))
