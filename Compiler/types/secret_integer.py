"""Secret integers modulo the prime."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from Compiler import gadgets, shuffling
from Compiler import types as t
from Compiler.exceptions import CompilerError
from Compiler.trace import current
from Compiler.types.number import not_yet, plain
from Compiler.types.register import Register
from Compiler.types.secret import Secret


def _length(bit_length: int | None) -> int:
    return bit_length or current().program.bit_length


def _comparison(name: str, equality: bool = False, swapped: bool = False, negated: bool = False) -> Callable[..., Any]:
    def compare(self: sint, other: Any, bit_length: int | None = None, sync: bool | None = None) -> Any:
        other, bits = plain(other), _length(bit_length)
        operands = self.operands(other)
        if operands is None:
            return self.as_fixed(name, other)
        if isinstance(other, int):
            bits = max(bits, (other if other >= 0 else ~other).bit_length() + 1)
        current().program.note_comparison(bits)
        a, b = operands[:0:-1] if swapped else operands[1:]
        # With a length of its own, a comparison may be of unsigned numbers: only their difference must fit.
        test = gadgets.comparison.equal if equality else gadgets.comparison.less
        result = test(a, b, bits, 0, bit_length is None)
        return sintbit.from_raw(1 - result if negated else result)

    return compare


class sint(Secret):
    """A secret integer. `+`, `-` and `*` are exact modulo the prime, and `/` gives an sfix.

    Comparisons, shifts, `abs`, `%` and integer division take signed integers within a bit length, by default
    `program.bit_length`. Beyond it their result is undefined, and they may leak their operands.
    """

    kind = "s"

    @classmethod
    def _convert(cls, value: Any) -> Register:
        if isinstance(value, t.sfix):
            return value.v.round(value.k, value.f, value.round_nearest)
        return super()._convert(t.cint(value) if isinstance(value, t.cfix) else value)

    get_dabit = get_edabit = not_yet("mixing with binary circuits")

    @classmethod
    def get_random_int(cls, bits: int, size: int | None = None) -> Any:
        """Uniform from 0 to 2^bits - 1."""
        current().program.require_prime_bits(bits + 1)
        return gadgets.masks.random_integer(t.regint(0, size=size), bits) if bits else sint(0, size=size)

    __lt__ = less_than = _comparison("__lt__")
    __gt__ = greater_than = _comparison("__gt__", swapped=True)
    __le__ = less_equal = _comparison("__le__", swapped=True, negated=True)
    __ge__ = greater_equal = _comparison("__ge__", negated=True)
    __eq__ = equal = _comparison("__eq__", equality=True)
    __ne__ = not_equal = _comparison("__ne__", equality=True, negated=True)
    __hash__ = object.__hash__

    def __truediv__(self, other: Any) -> Any:
        other = plain(other)
        if isinstance(other, t.sint | t.cint | t.regint):
            # The scales cancel, so integers as large as the representation can be divided.
            return t.sfix.from_raw(self) / (t.sfix if other.is_secret else t.cfix).with_precision(
                other, t.sfix.f, t.sfix.k
            )
        return t.sfix(self).__truediv__(other)

    def __rtruediv__(self, other: Any) -> Any:
        other = plain(other)
        return sint(other) / self if isinstance(other, int | t.cint | t.regint) else other / t.sfix(self)

    def int_div(self, other: Any, bit_length: int | None = None) -> Any:
        """The quotient, rounded down."""
        other = plain(other)
        if isinstance(other, int) and other == 0:
            raise CompilerError("division by zero")
        if isinstance(other, int) and other > 0 and other.bit_count() == 1:
            return self.right_shift(other.bit_length() - 1, _length(bit_length) + 1)
        divisor = other if isinstance(other, sint) else t.cint.conv(other)
        return gadgets.division.floor_divide(self, divisor, _length(bit_length) + 1)

    def int_mod(self, other: Any, bit_length: int | None = None) -> Any:
        """The remainder, with the sign of `other`."""
        return self - self.int_div(other, bit_length) * other

    def private_division(
        self, divisor: Any, active: None = None, dividend_length: int | None = None, divisor_length: int | None = None
    ) -> Any:
        """The quotient by a divisor that is public or that one party holds."""
        bits = max(_length(dividend_length), _length(divisor_length))
        return self.int_div(sint(divisor) if isinstance(divisor, t.personal) else divisor, bits)

    __floordiv__ = int_div

    def __rfloordiv__(self, other: Any) -> Any:
        return sint(other).int_div(self)

    def __mod__(self, modulus: Any) -> Any:
        modulus = plain(modulus)
        if isinstance(modulus, int) and modulus > 0 and modulus.bit_count() == 1:
            return self.mod2m(modulus.bit_length() - 1)
        return self.int_mod(modulus)

    def __rmod__(self, other: Any) -> Any:
        return sint(other).int_mod(self)

    def mod2m(self, m: Any, bit_length: int | None = None, signed: bool = True) -> Any:
        """The remainder modulo 2^m, which is never negative."""
        m, bits = plain(m), _length(bit_length) + (not signed)
        if not isinstance(m, int):
            return self - (self.right_shift(m, bits) << m)
        return gadgets.truncation.low_bits(self, max(bits, m + 1), m) if m else self * 0

    def pow2(self, bit_length: int | None = None) -> Any:
        """Two to this power, which is from 0 to the bit length."""
        return gadgets.shifts.power_of_two(self, _length(bit_length))

    def __rpow__(self, base: Any) -> Any:
        return self.pow2() if base == 2 else t.cint(base) ** self

    def left_shift(self, other: Any, bit_length: int | None = None) -> Any:
        other = plain(other)
        if isinstance(other, int) and other < 0:
            raise CompilerError("a shift by a negative amount")
        return self * (1 << other if isinstance(other, int) else other.pow2(bit_length))

    def right_shift(self, other: Any, bit_length: int | None = None, signed: bool = True) -> Any:
        """Rounds down."""
        other, bits = plain(other), _length(bit_length) + (not signed)
        if not isinstance(other, int):
            return gadgets.shifts.shift_right(self, other if isinstance(other, sint) else t.regint.conv(other), bits)
        if other < 0:
            raise CompilerError("a shift by a negative amount")
        shift = min(other, bits - 1)
        return gadgets.truncation.round_down(self, bits, shift) if shift else sint(self)

    __lshift__, __rshift__ = left_shift, right_shift

    def raw_right_shift(self, length: int) -> Any:
        return self.round(_length(None), length)

    def __rlshift__(self, other: Any) -> Any:
        return self.pow2() * other

    def __rrshift__(self, other: Any) -> Any:
        return sint(other) >> self

    def round(self, k: int, m: Any, nearest: bool = False, signed: bool = True) -> Any:
        """A `k`-bit integer over 2^m: to nearest, else at random to a neighbour, or for a run-time `m` down."""
        m = plain(m)
        if not isinstance(m, int):
            return self.right_shift(m, k, signed)
        return gadgets.truncation.rescale(self, k + (not signed), m, nearest)

    def TruncPr(self, k: int, m: int, signed: bool = True) -> Any:
        return self.round(k, m, False, signed)

    def TruncMul(self, other: Any, k: int, m: int, nearest: bool = False) -> Any:
        return (self * other).round(k, m, nearest)

    def bit_decompose(self, bit_length: int | None = None, maybe_mixed: bool = False) -> list[Any]:
        """The low bits in two's complement, lowest first."""
        if bit_length == 0:
            return []
        count = _length(bit_length)
        rows = gadgets.bits.decompose(self, max(count, _length(None)) + 1, count)
        return sintbit.from_raw(rows).parts(count)

    get_secure_shuffle = staticmethod(shuffling.SecretPermutation)

    def secure_shuffle(self, unit_size: int = 1) -> Any:
        """The elements, in runs of `unit_size`, in an order that no party knows."""
        return self.secure_permute(shuffling.SecretPermutation(self.size // unit_size), unit_size)

    def secure_permute(self, shuffle: shuffling.SecretPermutation, unit_size: int = 1, reverse: bool = False) -> Any:
        return shuffle.apply(self, unit_size, reverse)

    def inverse_permutation(self) -> Any:
        """Of a secret permutation of 0 to n - 1."""
        return shuffling.Placement(self).move(sint(t.regint.inc(self.size)))


class sintbit(sint):
    """An sint that is 0 or 1, such as a comparison's result. It has `&`, `|`, `^` and `~`."""

    __and__ = __rand__ = sint.bit_and
    __or__ = __ror__ = sint.bit_or
    __xor__ = __rxor__ = sint.bit_xor
    __invert__ = sint.bit_not
