"""Dropping the low bits of a signed integer of k bits (Catrina and de Hoogh, SCN 2010)."""

from __future__ import annotations

from typing import Any

from Compiler import types as t
from Compiler.gadgets import bits
from Compiler.gadgets.gadget import gadget
from Compiler.gadgets.masks import hiding, open_low_bits


def remainder(x: Any, k: int, m: int) -> Any:
    """x modulo 2^m, for m < k."""
    masked = open_low_bits(x, k, m)
    return masked.opened - masked.mask + bits.less(masked.opened_bits, masked.mask_bits) * (1 << m)


def exact_quotient(x: Any, m: int) -> Any:
    """x / 2^m, which must be whole."""
    return x * t.cint.constant(1, shift=m)


def floor(x: Any, k: int, m: int) -> Any:
    return exact_quotient(x - remainder(x, k, m), m)


def rounded(x: Any, k: int, m: int, nearest: bool) -> Any:
    """x / 2^m to nearest with ties upwards, or else up with the probability of its fraction, in one round."""
    k = max(k, m + 1)
    if nearest:
        return floor(x + (1 << m - 1), k + 1, m)
    masked = open_low_bits(x, k, m)
    return exact_quotient(x - masked.opened + masked.mask, m)


@gadget
def low_bits(x: Any, k: int, m: int) -> Any:
    return remainder(x.in_range(k, "the reduced number"), k, m)


@gadget
def round_down(x: Any, k: int, m: int) -> Any:
    return floor(x.in_range(k, "the shifted number"), k, m)


@gadget
def truncate(x: Any, k: int, m: int, nearest: bool, worst: int, what: str, fraction: int) -> Any:
    return rounded(x.in_range(k, what, fraction), hiding(k, worst), m, nearest)


def rescale(
    x: Any, k: int, m: int, nearest: bool, worst: int = 0, what: str = "the rounded number", fraction: int = 0
) -> Any:
    """x should have `k` bits, and the mask hides it even at `worst`. `what` and `fraction` word emulation's error."""
    return truncate(x, k, m, bool(nearest), worst, what, fraction) if m else t.sint(x)
