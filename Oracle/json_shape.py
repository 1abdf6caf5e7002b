"""Where each value of a JSON text (RFC 8259) lies. A run of hidden bytes may stand for a whole value."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cached_property

from Oracle.errors import Unusable
from Oracle.redacted import Redacted

DEEPEST, MOST_HIDDEN = 200, 100_000
NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,9})?"
_STRING = rb'"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\0-\x1f]*)*"'
_TOKEN = re.compile(rb"[ \t\r\n]*(%s|%s|true|false|null|\0+|[][{}:,]|\Z)" % (_STRING, NUMBER.encode()))
_BOM = "\ufeff".encode()


@dataclass(eq=False)
class Value:
    place: range
    is_hidden: bool = False
    children: list[tuple[str | int, Value]] | None = None  # of an object or an array

    @cached_property
    def by_key(self) -> dict[str | int, Value]:
        """Of a repeated key, the first."""
        return dict(reversed(self.children or []))


def require_few_hidden(count: int) -> None:
    if count > MOST_HIDDEN:
        raise Unusable(f"more than {MOST_HIDDEN:,} separate values would be hidden")


class _Parser:
    def __init__(self, text: Redacted) -> None:
        self._text, self._at = text, len(_BOM) if text.data.startswith(_BOM) else 0
        self._hidden = 0
        self._next()

    def _fault(self) -> Unusable:
        return Unusable(f"the response's body is not JSON, near byte {self._at:,}")

    def _next(self) -> None:
        if not (found := _TOKEN.match(self._text.data, self._at)):
            raise self._fault()
        self._token, self._place, self._at = found[1], range(*found.span(1)), found.end()

    def _skip(self, token: bytes) -> None:
        if self._token != token:
            raise self._fault()
        self._next()

    def _key(self) -> str:
        if not self._token.startswith(b'"'):
            raise self._fault()
        try:
            key: str = json.loads(self._token.decode())
        except UnicodeDecodeError:
            raise Unusable("the response's JSON is not UTF-8") from None
        self._next()
        self._skip(b":")
        return key

    def _value(self, depth: int) -> Value:
        token, place = self._token, self._place
        if token in (b"", b"]", b"}", b":", b",") or (token[0] == 0 and not self._text[place].is_hidden):
            raise self._fault()
        self._next()
        if token[0] == 0:
            self._hidden += 1
            require_few_hidden(self._hidden)
        if token not in (b"[", b"{"):
            return Value(place, token[0] == 0)
        if depth == DEEPEST:
            raise Unusable(f"the response's JSON is nested more than {DEEPEST} deep")
        children: list[tuple[str | int, Value]] = []
        while self._token != (b"]" if token == b"[" else b"}"):
            if children:
                self._skip(b",")
            children.append((len(children) if token == b"[" else self._key(), self._value(depth + 1)))
        whole = range(place.start, self._place.stop)
        self._next()
        return Value(whole, children=children)

    def document(self) -> Value:
        root = self._value(0)
        self._skip(b"")
        return root


def parse(text: Redacted) -> Value:
    return _Parser(text).document()


def walk(root: Value) -> list[Value]:
    """In the text's order. Readers disagree on a repeated key, so none may be in sight."""
    found, waiting = [], [root]
    while waiting:
        found.append(value := waiting.pop())
        if len(children := dict(value.children or [])) != len(value.children or []):
            raise Unusable("the response's JSON repeats a key in one object")
        waiting += reversed(children.values())
    return found
