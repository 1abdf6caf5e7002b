"""The public inputs of the Groth16 circuit in groth16/, from a recording and a statement. Each party works them out.

Every AES block of the request and of the response has a slot, and every byte is told how it counts.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from Oracle import automata, key_schedules, sha256
from Oracle.conversation import ANYTHING, LINE, PIECE, VALUE
from Oracle.errors import Refused, Unusable
from Oracle.party import Statement
from Oracle.paths import Assertion
from Oracle.proxy import Recording
from Oracle.records import DATA, Sealed
from Oracle.statement import hidden_numbers

MOST_ASSERTIONS, LONGEST_NUMBER = 8, 32
_MODES = {ANYTHING: 0, LINE: 1, VALUE: 2}


class Size(NamedTuple):
    request: int  # blocks
    response: int
    leaves: int


SIZES = {"small": Size(32, 64, 64), "medium": Size(72, 160, 128), "large": Size(128, 640, 512)}


def too_large(what: str) -> Unusable:
    return Unusable(f"{what} for a Groth16 circuit; use --proof quicksilver")


def require_room_for_request(length: int) -> None:
    """It can be known before the server is asked."""
    if length > (most := 16 * SIZES["large"].request - 1):
        raise too_large(f"a request of more than {most:,} bytes is too long")


class Content(NamedTuple):
    """What a record is said to hold."""

    sealed: Sealed
    kind: int
    length: int
    shown: dict[int, int]  # its other bytes that are known, by place

    @property
    def known(self) -> dict[int, int]:
        trailer = bytes([self.kind]).ljust(len(self.sealed.ciphertext) - self.length, b"\0")
        return self.shown | dict(enumerate(trailer, self.length))

    @property
    def blocks(self) -> list[int]:
        """A ticket's text is left out."""
        return sorted({at // 16 for at in (range(len(self.sealed.ciphertext)) if self.kind == DATA else self.known)})


@dataclass
class _Byte:
    shown: int | None = None
    mode: int = 0
    is_last: bool = False
    weight: int = 0


def words(data: bytes) -> list[str]:
    return [str(word) for (word,) in struct.iter_unpack(">I", data)]


def _columns(block: bytes) -> list[str]:
    """Spread: each bit is a digit in base 6."""
    return [str(int(f"{column:b}", 6)) for (column,) in struct.iter_unpack("<I", block.ljust(16, b"\0"))]


class Layout:
    def __init__(self, recording: Recording, contents: Sequence[Content], statement: Statement) -> None:
        self._recording, conversation = recording, statement.conversation
        sent = [Content(sealed, DATA, len(sealed.ciphertext) - 1, {}) for sealed in recording.sent]
        blocks = [sum(len(content.blocks) for content in side) for side in (sent, contents)]
        needed = *blocks, sum(len(span.pieces) for span in conversation.spans)
        fitting = [
            name for name, size in SIZES.items() if all(need <= room for need, room in zip(needed, size, strict=True))
        ]
        if not fitting:
            units = (16, "bytes of request"), (16, "bytes of response"), (1, "pieces of hidden values")
            for need, room, (scale, unit) in zip(needed, SIZES["large"], units, strict=True):
                if need > room:
                    raise too_large(f"{scale * need:,} {unit}, past {scale * room:,}, are too many")
        self.name, self.size = fitting[0], SIZES[fitting[0]]
        self._blocks: list[tuple[bytes, bytes]] = []  # each one's counter and ciphertext
        self._bytes: list[_Byte] = []
        self._places: list[int] = []  # of the conversation's bytes, among those
        for side, end in (sent, self.size.request), (contents, self.size.request + self.size.response):
            for content in side:
                self._add(content)
            self._blocks += [(b"", b"")] * (end - len(self._blocks))
            self._bytes += [_Byte() for _ in range(16 * end - len(self._bytes))]
        self._pieces: list[tuple[int, int]] = []
        self._describe(statement)
        self._assertions = [self._assertion(*number) for number in hidden_numbers(statement)]
        if len(self._assertions) > MOST_ASSERTIONS:
            raise too_large(f"more than {MOST_ASSERTIONS} assertions are too many")

    def _add(self, content: Content) -> None:
        sealed, known = content.sealed, content.known
        if content.kind == DATA:
            self._places += range(len(self._bytes), len(self._bytes) + content.length)
        for block in content.blocks:
            self._blocks.append(
                (sealed.number.to_bytes(12) + (block + 2).to_bytes(4), sealed.ciphertext[16 * block : 16 * block + 16])
            )
            self._bytes += [_Byte(known.get(at)) for at in range(16 * block, 16 * block + 16)]

    def _describe(self, statement: Statement) -> None:
        text = statement.conversation.text
        for place, byte, is_hidden in zip(self._places, text.data, text.mask, strict=True):
            self._bytes[place].shown = None if is_hidden else byte
        for span in statement.conversation.spans:
            places = [self._places[at] for part in span.parts for at in part]
            for number, place in enumerate(places):
                self._bytes[place] = _Byte(None, _MODES[span.kind], place == places[-1], 256 ** (number % PIECE))
            self._pieces += [(places[at], places[at : at + PIECE][-1] + 1) for at in range(0, len(places), PIECE)]

    def _assertion(self, assertion: Assertion, is_quoted: bool, parts: list[range]) -> dict[str, Any]:
        places = [self._places[at] for part in parts for at in part]
        if is_quoted:
            self._bytes[places[0]].shown = self._bytes[places[-1]].shown = ord('"')
            places = places[1:-1]
        if not places:
            raise Refused(f"the value at {assertion.path} is not a number")
        if len(places) > LONGEST_NUMBER:
            raise too_large(f"a number of more than {LONGEST_NUMBER} characters is too long")
        return _assertion(places, Decimal(assertion.bound), automata.VERDICTS[assertion.relation])

    def statement(self, inner_states: bytes, root: bytes) -> dict[str, Any]:
        recording, states = self._recording, [inner_states[at : at + 32] for at in range(0, 160, 32)]
        messages = key_schedules.messages13(recording.hello_hash, recording.finished_hash)
        return {
            "ServerSecret": words(recording.server_secret),
            "Inner": [*map(words, states)],
            "Schedules": [words(sha256.outer_schedule(states[key], message)) for key, message in messages],
            "Blocks": [_block(*block, self._bytes[16 * i : 16 * i + 16]) for i, block in enumerate(self._blocks)],
            "Pieces": [
                [*map(str, piece)] for piece in [*self._pieces, *[(0, 0)] * self.size.leaves][: self.size.leaves]
            ],
            "Assertions": [*self._assertions, *[_assertion([], Decimal(0), 0)] * MOST_ASSERTIONS][:MOST_ASSERTIONS],
            "Root": str(int.from_bytes(root, "little")),
        }


def _block(counter: bytes, ciphertext: bytes, uses: list[_Byte]) -> dict[str, Any]:
    return {
        "Counter": _columns(counter),
        "Ciphertext": _columns(ciphertext),
        "Shown": str(int.from_bytes([use.shown or 0 for use in uses], "little")),
        "Bytes": [
            {
                "IsShown": f"{use.shown is not None:d}",
                "Mode": str(use.mode),
                "IsLast": f"{use.is_last:d}",
                "Weight": str(use.weight),
            }
            for use in uses
        ],
    }


def _assertion(places: list[int], bound: Decimal, verdicts: int) -> dict[str, Any]:
    is_negative, digits, power = bound.as_tuple()
    unused = ["0"] * (LONGEST_NUMBER - len(places))
    return {
        "Places": [*map(str, places), *unused],
        "InUse": ["1"] * len(places) + unused,
        "Mantissa": str(int("-" * is_negative + "".join(map(str, digits)))),
        "Power": str(power),
    } | {name: str(verdicts >> i & 1) for i, name in enumerate(("IfLess", "IfEqual", "IfMore"))}
