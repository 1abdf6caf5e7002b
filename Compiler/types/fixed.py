"""Fixed-point numbers: a signed integer `v` of `k` bits stands for v / 2^f."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real
from typing import Any, ClassVar, Self

from Compiler import gadgets, shuffling
from Compiler import instructions as ops
from Compiler import types as t
from Compiler.exceptions import CompilerError
from Compiler.trace import current
from Compiler.types.clear import audience, cint
from Compiler.types.number import Number, plain
from Compiler.types.register import Register
from Compiler.types.secret import Inputs
from Compiler.types.secret_integer import sint, sintbit

DEFAULT_F, DEFAULT_K = 16, 31


def exact(literal: Any) -> Fraction:
    """A float as it was written, so that it rounds as the same text in an input file does."""
    if isinstance(literal, Rational):
        return Fraction(literal)
    if not math.isfinite(literal):
        raise CompilerError(f"{literal} is not a finite number")
    return Fraction(repr(float(literal)))


@lru_cache(maxsize=1024, typed=True)
def scaled(literal: Any, f: int) -> int:
    """literal * 2^f, to nearest with ties upwards."""
    return literal << f if isinstance(literal, int) else math.floor(exact(literal) * (1 << f) + Fraction(1, 2))


def _comparison(equality: bool = False, swapped: bool = False, negated: bool = False) -> Callable[..., Any]:
    def compare(self: Fixed, other: Any, sync: bool = True) -> Any:
        pair = self._aligned(other)
        if pair is None:
            return NotImplemented
        a, b = pair[::-1] if swapped else pair
        if not (a.is_secret or b.is_secret):
            result = a.v == b.v if equality else a.v < b.v
            return 1 - result if negated else result
        result = (gadgets.comparison.equal if equality else gadgets.comparison.less)(a.v, b.v, max(a.k, b.k), a.f, True)
        return sintbit.from_raw(1 - result if negated else result)

    return compare


class Fixed(Number):
    """The class holds the precision of new values, and each value keeps its own."""

    f, k = DEFAULT_F, DEFAULT_K
    round_nearest: ClassVar[bool] = False
    v: Any

    def __init__(self, _v: Any = None, k: int | None = None, f: int | None = None, size: int | None = None) -> None:
        self.f, self.k = self.f if f is None else f, self.k if k is None else k
        self.v = self.register_type(self._represent(0 if _v is None else plain(_v)), size=size)
        self.size = self.v.size

    def __repr__(self) -> str:
        return repr(self.v).replace(type(self.v).__name__, type(self).__name__)

    @classmethod
    def set_precision(cls, f: int, k: int | None = None) -> None:
        """`f` bits after the point, and `k` in all with the sign; by default twice `f`."""
        k = 2 * f if k is None else k
        if not 0 <= f < k < 256:
            raise CompilerError(f"a precision needs 0 <= f < k < 256, not f = {f} and k = {k}")
        cls.f, cls.k = f, k

    @classmethod
    def set_precision_from_args(cls, program: Any, adapt_ring: bool = False) -> None:
        """Takes arguments such as `f20`, `k41` and `nearest`."""
        found = {match[1]: int(match[2]) for word in program.args if (match := re.fullmatch(r"([fk])(\d+)", word))}
        if "f" in found:
            sfix.set_precision(found["f"], found.get("k"))
            cfix.set_precision(found["f"], found.get("k"))
        sfix.round_nearest |= "nearest" in program.args

    @classmethod
    def with_precision(cls, raw: Any, f: int, k: int) -> Self:
        value = object.__new__(cls)
        value.v = raw if type(raw) is cls.register_type else cls.register_type(raw)
        value.f, value.k, value.size = f, k, value.v.size
        return value

    @classmethod
    def _new(cls, raw: Any, k: int | None = None, f: int | None = None) -> Self:
        """The number that the integer `raw` represents."""
        return cls.with_precision(cls.register_type(raw), cls.f if f is None else f, cls.k if k is None else k)

    @classmethod
    def from_raw(cls, raw: Register) -> Self:
        return cls.with_precision(raw, cls.f, cls.k)

    def with_raw(self, raw: Register) -> Self:
        return self.with_precision(raw, self.f, self.k)

    @property
    def raw(self) -> Register:
        return self.v

    def like(self, value: Any) -> Self:
        if type(value) is type(self) and value.f == self.f:
            return value
        return type(self)(value, self.k, self.f)

    def _represent(self, value: Any) -> Any:
        """The integer or integers that stand for `value` at this precision."""
        if isinstance(value, Fixed):
            if value.is_secret and not self.is_secret:
                raise CompilerError("cannot make a cfix from an sfix; reveal it first")
            return value.v * (1 << self.f - value.f) if self.f >= value.f else value._dropped(value.f - self.f)
        if isinstance(value, Register):
            return (value if value.is_secret else cint.conv(value)) * (1 << self.f)
        if isinstance(value, Real):
            number = scaled(value, self.f)  # type: ignore[arg-type]
            if not -(1 << self.k - 1) <= number < 1 << self.k - 1:
                bound = 2 ** (self.k - self.f - 1)
                name = type(self).__name__
                raise CompilerError(
                    f"{value} is outside the range [-{bound}, {bound}) of {name}, which {name}.set_precision widens"
                )
            return number
        if isinstance(value, t.personal):
            return t.personal(value.player, cfix(value.value, self.k, self.f).v)
        if isinstance(value, t.Container):
            return self._represent(value.get_vector())
        if isinstance(value, Iterable) and not isinstance(value, str):
            return [self._represent(plain(item)) for item in value]
        raise CompilerError(f"cannot make a {type(self).__name__} from a {type(value).__name__}")

    @property
    def bound(self) -> int:
        """The largest magnitude of `v`, if the numbers that it came from were in range."""
        return 1 << self.k - 1

    def _dropped(self, count: int, what: str = "the number") -> Any:
        """`v`, rounded to lose its lowest `count` bits."""
        worst = (self.bound - 1).bit_length() + 1
        if self.is_secret:
            return gadgets.truncation.rescale(self.v, self.k, count, self.round_nearest, worst, what, self.f)
        current().program.require_prime_bits(worst + 2)
        return (self.v + (1 << count >> 1)) >> count

    def _literal(self, number: Any) -> cfix:
        known, key = current().traced, (cfix, number, self.f, self.k)
        if key not in known:
            known[key] = cfix.with_precision(cint.constant(self._represent(number)), self.f, self.k)
        return known[key]

    def _aligned(self, other: Any) -> tuple[Fixed, Fixed] | None:
        """Both operands at one precision: a secret's over a clear one's, and else the finer."""
        if not isinstance(other, Fixed):
            other = plain(other)
            if type(other) in (int, float) or isinstance(other, Real):
                return self, self._literal(other)
            if isinstance(other, Register):
                return self, (sfix if other.is_secret else cfix)(other, self.k, self.f)
            if not isinstance(other, Fixed):
                return None
        if self.f == other.f:
            return self, other
        model = max(self, other, key=lambda side: (side.is_secret, side.f))
        a, b = (_fixed(model._represent(side), model.f, model.k) for side in (self, other))
        return a, b

    def _linear(self, other: Any, operation: Callable[[Any, Any], Any]) -> Any:
        pair = self._aligned(other)
        if pair is None:
            return NotImplemented
        a, b = pair
        return _fixed(operation(a.v, b.v), a.f, max(a.k, b.k))

    def __add__(self, other: Any) -> Any:
        return self._linear(other, lambda a, b: a + b)

    def __sub__(self, other: Any) -> Any:
        return self._linear(other, lambda a, b: a - b)

    def __rsub__(self, other: Any) -> Any:
        return self._linear(other, lambda a, b: b - a)

    def mul_no_reduce(self, other: Any, res_params: None = None) -> Any:
        other = plain(other)
        if isinstance(other, Real) and other % 1 == 0:
            other = math.floor(other)  # type: ignore[call-overload]
        if isinstance(other, int | Register):
            return _fixed(self.v * other, self.f, self.k)
        if isinstance(other, Real):
            # As many digits as cost no larger prime, so that a small factor keeps its accuracy.
            return self._times(
                exact(other), max(self.f, min(self.k - 1, gadgets.masks.ROOM - self.k - int(abs(other)).bit_length()))
            )
        return self.product(other, self.v * other.v) if isinstance(other, Fixed) else NotImplemented

    def product(self, other: Fixed, raw: Any, terms: int = 1) -> Any:
        """The product, or sum of `terms` products, with `other` that `raw` represents before rounding."""
        model = max(self, other, key=lambda side: (side.is_secret, side.f, side.k))
        return _unrounded(raw, self.f + other.f, self.bound * other.bound * terms, (model.f, model.k))

    def _times(self, factor: Fraction, digits: int) -> Any:
        numerator = scaled(factor, digits)
        spare = min(digits, (numerator & -numerator).bit_length() - 1) if numerator else digits
        numerator >>= spare
        return _unrounded(self.v * numerator, self.f + digits - spare, self.bound * abs(numerator), (self.f, self.k))

    def __mul__(self, other: Any) -> Any:
        product = self.mul_no_reduce(other)
        return product if product is NotImplemented else product.reduce_after_mul()

    def __truediv__(self, other: Any) -> Any:
        other = plain(other)
        if not isinstance(other, Number) and isinstance(other, Real):
            if other == 0:
                raise CompilerError("division by zero")
            return self._times(1 / exact(other), self.k - 1).reduce_after_mul()
        if isinstance(other, Register):
            return self._divided(other if other.is_secret else cint.conv(other), 0, self.k)
        pair = self._aligned(other)
        return NotImplemented if pair is None else pair[0]._divided(pair[1].v, pair[0].f, max(pair[0].k, pair[1].k))

    def _divided(self, divisor: Any, divisor_f: int, k: int) -> Any:
        if divisor.is_secret or self.is_secret:
            quotient = gadgets.division.divide(self.v, divisor, k, divisor_f, sfix.round_nearest, self.f)
        else:
            current().program.require_prime_bits(k + divisor_f + 3)
            quotient = (self.v * (2 << divisor_f) + divisor) // (divisor * 2)
        return _fixed(quotient, self.f, k)

    def __rtruediv__(self, other: Any) -> Any:
        pair = self._aligned(other)
        return NotImplemented if pair is None else pair[1] / pair[0]

    def compute_reciprocal(self) -> Any:
        return 1 / self

    __lt__ = less_than = _comparison()
    __gt__ = greater_than = _comparison(swapped=True)
    __le__ = less_equal = _comparison(swapped=True, negated=True)
    __ge__ = greater_equal = _comparison(negated=True)
    __eq__ = equal = _comparison(equality=True)
    __ne__ = not_equal = _comparison(equality=True, negated=True)
    __hash__ = object.__hash__

    def bit_decompose(self, n_bits: int | None = None) -> Any:
        """The bits of the representation, lowest first."""
        return self.v.bit_decompose(n_bits or self.k)


def _fixed(raw: Any, f: int, k: int) -> Any:
    return (sfix if raw.is_secret else cfix).with_precision(raw, f, k)


def _unrounded(raw: Any, f: int, bound: int, rounds_to: tuple[int, int]) -> Any:
    value = (UnroundedSecret if raw.is_secret else UnroundedClear).with_precision(
        raw, f, rounds_to[1] + f - rounds_to[0]
    )
    value.bound, value.rounds_to = bound, rounds_to
    return value


class cfix(Fixed):
    """A public fixed-point number. Products and quotients round to nearest, and comparisons give a regint."""

    register_type = cint

    @classmethod
    def from_int(cls, other: Any) -> cfix:
        return cls(other)

    def reveal(self) -> cfix:
        return self

    def print_plain(self) -> None:
        current().emit(ops.PRINT, (), (t.regint.constant(1).reg, audience(None), self.v.reg), (0, self.f, 0))

    output = print_plain

    def binary_output(self, player: Any = None) -> None:
        """Appends doubles to `Player-Data/Binary-Output-P<party>-0`, at one party or at all."""
        current().emit(ops.WRITE, (), (audience(player), self.v.reg), (self.f,))


class sfix(Fixed, Inputs):
    """A secret fixed-point number, by default from -16384 up to 16384 in steps of 2^-16.

    Products and quotients round at random to a neighbouring step, or to the nearest with `sfix.round_nearest`.
    Outside the range the results of `*`, `/` and comparisons are undefined, and they may leak their operands.
    """

    is_secret = True
    register_type = int_type = sint
    clear_type = cfix

    @classmethod
    def from_sint(cls, other: Any, k: int | None = None, f: int | None = None) -> sfix:
        return cls(other, k, f)

    @classmethod
    def get_input_from(
        cls, player: Any, binary: bool = False, n_bytes: int | None = None, size: int | None = None
    ) -> sfix:
        """The party's next `size` inputs, from its text file, or from its binary one as floats or doubles."""
        if n_bytes not in (None, 4, 8):
            raise CompilerError(f"a binary fixed-point input has 4 or 8 bytes, not {n_bytes}")
        return cls.from_raw(sint(t.personal.read(player, cint, size, (n_bytes or 4) if binary else 0, cls.f, cls.k)))

    @classmethod
    def get_random(
        cls,
        lower: float,
        upper: float,
        symmetric: bool = True,
        public_randomness: bool = False,
        size: int | None = None,
    ) -> sfix:
        """Uniform between the bounds."""
        low, high = math.ceil(exact(lower) * 2**cls.f), math.floor(exact(upper) * 2**cls.f)
        if high < low:
            raise CompilerError(f"no sfix lies between {lower} and {upper}")
        # Spare bits spread the draws evenly over a span that is no power of two.
        bits = (high - low).bit_length() + 8
        if public_randomness:
            bits = min(bits, 63)
            return cls._new((cint(t.regint.get_random(bits, size)) * (high - low + 1) >> bits) + low)
        draw = sint.get_random_int(bits, size) * (high - low + 1)
        return cls.from_raw(draw.right_shift(bits, 2 * bits) + low)

    def _shown(self) -> Any:
        return self.v.in_range(self.k, "the revealed number", self.f)

    def reveal(self) -> cfix:
        return cfix.with_precision(self._shown().reveal(), self.f, self.k)

    def reveal_to(self, player: Any) -> t.personal:
        return t.personal(player, cfix.with_precision(self._shown().reveal_to(player).value, self.f, self.k))

    def secure_shuffle(self, unit_size: int = 1) -> sfix:
        return self.with_raw(self.v.secure_shuffle(unit_size))

    def secure_permute(self, shuffle: shuffling.SecretPermutation, unit_size: int = 1, reverse: bool = False) -> sfix:
        return self.with_raw(self.v.secure_permute(shuffle, unit_size, reverse))


class Unrounded(Fixed):
    """A product or a sum of products at double precision, until `reduce_after_mul`."""

    bound = 0
    rounds_to: tuple[int, int]

    def with_raw(self, raw: Register) -> Any:
        return _unrounded(raw, self.f, self.bound, self.rounds_to)

    def sum(self) -> Any:
        return _unrounded(self.v.sum(), self.f, self.bound * self.size, self.rounds_to)

    def reduce_after_mul(self) -> Any:
        f, k = self.rounds_to
        return _fixed(self._dropped(self.f - f, "the result"), f, k)

    def _linear(self, other: Any, operation: Callable[[Any, Any], Any]) -> Any:
        result = Fixed._linear(_fixed(self.v, self.f, self.k), other, operation)
        added = other.bound if isinstance(other, Unrounded) else 1 << self.k - 1
        return _unrounded(result.v, result.f, self.bound + added, self.rounds_to)


class UnroundedSecret(Unrounded, sfix):
    pass


class UnroundedClear(Unrounded, cfix):
    pass


def reset_precision() -> None:
    for fixed_type in (sfix, cfix):
        fixed_type.set_precision(DEFAULT_F, DEFAULT_K)
        fixed_type.round_nearest = False
