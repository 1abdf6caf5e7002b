"""Fixed-point products at double precision, so that a sum of them is rounded once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from Compiler.types.fixed import Fixed, fixed
from Compiler.types.fixed_types import cfix, sfix
from Compiler.types.register import Register


class Unrounded(Fixed):
    """A product or a sum of products, until `reduce_after_mul`."""

    bound = 0
    rounds_to: tuple[int, int]

    @staticmethod
    def of(raw: Any, f: int, bound: int, rounds_to: tuple[int, int]) -> Any:
        """`raw` has `f` bits after the point and a magnitude up to `bound`. `rounds_to` is the final f and k."""
        final_f, final_k = rounds_to
        value = (UnroundedSecret if raw.is_secret else UnroundedClear).with_precision(raw, f, final_k + f - final_f)
        value.bound, value.rounds_to = bound, rounds_to
        return value

    def with_raw(self, raw: Register) -> Any:
        return self.of(raw, self.f, self.bound, self.rounds_to)

    def sum(self) -> Any:
        return self.of(self.v.sum(), self.f, self.bound * self.size, self.rounds_to)

    def reduce_after_mul(self) -> Any:
        f, k = self.rounds_to
        return fixed(self._dropped(self.f - f, "the result"), f, k)

    def _linear(self, other: Any, operation: Callable[[Any, Any], Any]) -> Any:
        if not isinstance(other, Fixed):
            other = (sfix if getattr(other, "is_secret", False) else cfix)(other, self.k, self.f)
        f = max(self.f, other.f)
        a, b = (side.v * (1 << f - side.f) if f > side.f else side.v for side in (self, other))
        return self.of(operation(a, b), f, sum(side.bound << f - side.f for side in (self, other)), self.rounds_to)


class UnroundedSecret(Unrounded, sfix):
    pass


class UnroundedClear(Unrounded, cfix):
    pass
