"""Paths into the JSON of a response, and assertions about the numbers there."""

from __future__ import annotations

import json
import re
from decimal import Decimal
from typing import NamedTuple

from Oracle import automata
from Oracle.errors import Unusable, printable
from Oracle.json_shape import Value

Steps = tuple[str | int, ...]
_MANTISSA = r"-?[0-9]+(?:\.[0-9]+)?"
DECIMAL = re.compile(_MANTISSA + "(?:[eE][+-]?0*[0-9]{1,4})?")  # what the automaton takes
LONGEST_NUMBER, LONGEST_PATH = 1000, 4000
_STEP = re.compile(
    r'(?:^|\.)([^][.\s"<>=!]+)|\.?\[([0-9]{1,9})\]|\.?\[("(?:[^"\\\0-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")\]'
)


def _require_short(text: str, what: str) -> None:
    if len(text) > LONGEST_PATH:
        raise Unusable(f"{what} has at most {LONGEST_PATH:,} characters")


def _is_number(text: str, what: str) -> bool:
    """Raises Unusable for one that is past the automaton's limits."""
    if DECIMAL.fullmatch(text) and len(text) <= LONGEST_NUMBER:
        return True
    if re.fullmatch(_MANTISSA + "(?:[eE][+-]?[0-9]+)?", text):
        raise Unusable(f"{what} has more than {LONGEST_NUMBER:,} characters, or an exponent past 9,999")
    return False


def written(steps: Steps) -> str:
    parts = (
        f".{step}" if re.fullmatch(r"[A-Za-z_][\w-]*", str(step), re.ASCII) else f"[{json.dumps(step)}]"
        for step in steps
    )
    return "".join(parts).removeprefix(".") or "."


class Path(NamedTuple):
    response: int
    steps: Steps

    @classmethod
    def parse(cls, text: str) -> Path:
        _require_short(text, "a path")
        found = re.fullmatch(r"(?:([1-9][0-9]{0,3}):)?(?:\$(?=[.[]|$))?(.*)", text.strip(), re.DOTALL)
        rest = found[2] if found and found[2] != "." else ""
        steps = [*_STEP.finditer(rest)] if text else None
        if not found or steps is None or sum(len(step[0]) for step in steps) != len(rest):
            raise Unusable(f'{printable(text)!r} is not a path such as account.balance, items[0].id or ["a key"]')
        return cls(
            int(found[1] or 1) - 1, tuple(int(step[2]) if step[2] else step[1] or json.loads(step[3]) for step in steps)
        )

    def __str__(self) -> str:
        return f"{self.response + 1}:" * (self.response > 0) + written(self.steps)

    def trail(self, root: Value) -> list[Value]:
        """The values on the way, up to its end or to one that is hidden. `a.0` is `a[0]` in an array."""
        trail = [root]
        for depth, step in enumerate(self.steps):
            if trail[-1].is_hidden:
                break
            index = int(step) if re.fullmatch("0|[1-9][0-9]{0,8}", str(step)) else step
            if not (found := trail[-1].by_key.get(step) or trail[-1].by_key.get(index)):
                raise Unusable(f"the response's JSON has nothing at {Path(self.response, self.steps[: depth + 1])}")
            trail.append(found)
        return trail


class Assertion(NamedTuple):
    path: Path
    relation: str
    bound: str

    @classmethod
    def parse(cls, text: str) -> Assertion:
        _require_short(text, "an assertion")
        found = re.fullmatch(r"(.*?)(<=|>=|==|!=|<|>)\s*([^\s<>=]+)", text.strip())
        if not (found and _is_number(found[3], "an assertion's number")):
            raise Unusable(f"{printable(text)!r} is not an assertion such as 'account.balance > 100'")
        if len(Decimal(found[3]).as_tuple().digits) > automata.BOUND_DIGITS:
            raise Unusable(f"an assertion's number has at most {automata.BOUND_DIGITS} digits")
        return cls(Path.parse(found[1]), found[2], found[3])

    def __str__(self) -> str:
        return f"{self.path} {self.relation} {self.bound}"

    def holds(self, value: bytes) -> bool:
        """Of a JSON number, or a string that holds one."""
        text = (value[1:-1] if value.startswith(b'"') else value).decode("latin-1")
        if not _is_number(text, f"the number at {self.path}"):
            raise Unusable(f"the value at {self.path} is not a number")
        return bool(automata.VERDICTS[self.relation] >> int(Decimal(text).compare(Decimal(self.bound))) + 1 & 1)

    def for_automaton(self) -> tuple[bytes, bytes]:
        """The first state, and the claim for the verdict."""
        bound = Decimal(self.bound)
        digits = sum(digit << 4 * i for i, digit in enumerate(bound.as_tuple().digits))
        flags = automata.VERDICTS[self.relation] | (bound < 0) << 3 | (bound > 0) << 4
        state = automata.FRESH_NUMBER + bytes(4) + digits.to_bytes(automata.BOUND_DIGITS // 2, "little")
        return state, bytes([flags]) + (bound.adjusted() + 1).to_bytes(2, "little", signed=True)
