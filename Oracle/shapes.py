"""JSON from another party, checked against the shape that it must have.

A shape is a type, a range, a pattern, a set of allowed values, a dict of shapes, a tuple of them, or a list of one.
"""

from __future__ import annotations

import json
import re
from types import UnionType
from typing import Any, get_args

from Oracle.errors import Refused


def hex_of(length: int | None = None) -> re.Pattern[str]:
    """Of that many bytes, or of any number. There is one way to write each value."""
    return re.compile("(?:[0-9a-f]{2})*+" if length is None else f"[0-9a-f]{{{2 * length}}}")


def fits(value: Any, shape: Any) -> bool:
    match shape:
        case dict():
            return type(value) is dict and value.keys() == shape.keys() and all(fits(value[k], shape[k]) for k in shape)
        case list([UnionType() as union]):  # these may have millions of items
            return type(value) is list and {*map(type, value)} <= {*get_args(union)}
        case list():
            return type(value) is list and all(fits(item, shape[0]) for item in value)
        case tuple():
            return type(value) is list and len(value) == len(shape) and all(map(fits, value, shape))
        case range():
            return type(value) is int and value in shape
        case set():
            return type(value) is str and value in shape
        case re.Pattern():
            return type(value) is str and shape.fullmatch(value) is not None
    return type(value) in (get_args(shape) if isinstance(shape, UnionType) else [shape])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) != len(pairs):
        raise ValueError
    return found


def require(value: Any, shape: Any, what: str) -> Any:
    if not fits(value, shape):
        raise Refused(f"{what} is malformed")
    return value


def loads(text: bytes, shape: Any, what: str) -> Any:
    try:
        return require(json.loads(text, object_pairs_hook=_without_repeats), shape, what)
    except (ValueError, RecursionError):
        raise Refused(f"{what} is malformed") from None
