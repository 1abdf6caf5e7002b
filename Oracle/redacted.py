"""Text of which some bytes are hidden."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from Oracle.channel import PROVER
from Oracle.errors import Refused
from Oracle.plan import Input, Secret, joined

Segments = list[str | int]  # shown text as Latin-1, and the lengths of what is hidden


@dataclass(frozen=True)
class Redacted:
    data: bytes  # a hidden byte is zero, except to the one who hides it
    mask: bytes  # 1 for each hidden byte

    @classmethod
    def of(cls, data: bytes, hidden: Iterable[range] = ()) -> Redacted:
        mask = bytearray(len(data))
        for part in hidden:
            mask[part.start : part.stop] = b"\1" * len(part)
        return cls(data, bytes(mask))

    @classmethod
    def of_segments(cls, segments: Segments, longest: int) -> Redacted:
        lengths = [len(segment) if isinstance(segment, str) else segment for segment in segments]
        if any(length <= 0 for length in lengths) or any(
            max(text) > "\xff" for text in segments if isinstance(text, str)
        ):
            raise Refused("a redacted text is malformed")
        if sum(lengths) > longest:
            raise Refused(f"a text is longer than {longest:,} bytes")
        data, mask = bytearray(), bytearray()
        for segment, length in zip(segments, lengths, strict=True):
            data += segment.encode("latin-1") if isinstance(segment, str) else bytes(length)
            mask += bytes(length) if isinstance(segment, str) else b"\1" * length
        return cls(bytes(data), bytes(mask))

    @classmethod
    def join(cls, parts: Sequence[Redacted]) -> Redacted:
        return cls(b"".join(part.data for part in parts), b"".join(part.mask for part in parts))

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, part: range) -> Redacted:
        return Redacted(self.data[part.start : part.stop], self.mask[part.start : part.stop])

    @property
    def is_shown(self) -> bool:
        return 1 not in self.mask

    @property
    def is_hidden(self) -> bool:
        return 0 not in self.mask and len(self) > 0

    def runs(self) -> list[tuple[range, bool]]:
        """Each with whether it is hidden."""
        return [(range(*run.span()), run[0][0] == 1) for run in re.finditer(b"\0+|\1+", self.mask)]

    def segments(self) -> Segments:
        return [len(run) if is_hidden else self[run].data.decode("latin-1") for run, is_hidden in self.runs()]

    def blanked(self) -> Redacted:
        return self.of_segments(self.segments(), len(self))

    def on_wires(self, is_prover: bool) -> Secret:
        """What is hidden becomes the prover's input."""
        return joined(
            [
                Input(len(run), PROVER, self[run].data if is_prover else None, is_ahead=True)
                if is_hidden
                else self[run].data
                for run, is_hidden in self.runs()
            ]
        )
