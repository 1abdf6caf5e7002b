"""The requests and responses of one connection, as one redacted text, and what each hidden span of it must be."""

from __future__ import annotations

from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from Oracle import json_shape
from Oracle.errors import Refused, Unusable
from Oracle.http import Message, Reader
from Oracle.json_shape import Value
from Oracle.paths import Path
from Oracle.redacted import Redacted

LINE, VALUE, ANYTHING = "line", "value", "anything"
PIECE = 31  # bytes to a commitment


class Span(NamedTuple):
    kind: str
    parts: list[range]  # several where chunks divide it

    @property
    def pieces(self) -> list[int]:
        length = sum(map(len, self.parts))
        return [min(PIECE, length - start) for start in range(0, length, PIECE)]


def authority(host: str, port: int) -> str:
    return (f"[{host}]" if ":" in host else host) + f":{port}" * (port != 443)


def requests_in(text: Redacted, length: int, server: str) -> list[Message]:
    reader = Reader(text, range(length), "request")
    requests = [reader.request(server)]
    while not reader.is_done:
        requests.append(reader.request(server))
    return requests


class Exchange:
    def __init__(self, text: Redacted, request: Message, response: Message) -> None:
        self.request, self.response = request, response
        self.body = Redacted.join([text[part] for part in response.body])
        self._starts = [0, *accumulate(map(len, response.body))]
        self._root = Value(range(len(self.body)), is_hidden=True) if self.body.is_hidden else None

    @property
    def root(self) -> Value:
        """Raises Unusable unless the body is JSON or hidden."""
        self._root = self._root or json_shape.parse(self.body)
        return self._root

    def parts(self, place: range) -> list[range]:
        """Where a place in the body lies in the text."""
        first, end = bisect_right(self._starts, place.start) - 1, bisect_right(self._starts, place.stop - 1)
        chunks = zip(self._starts[first:end], self.response.body[first:end], strict=True)
        return [chunk[max(place.start - start, 0) : place.stop - start] for start, chunk in chunks]

    def hidden_in_body(self) -> list[Span]:
        if self.body.is_shown:
            return []
        kind = ANYTHING if self.body.is_hidden else VALUE
        return [Span(kind, self.parts(value.place)) for value in json_shape.walk(self.root) if value.is_hidden]

    def values_in_sight(self) -> Value | None:
        with suppress(Unusable):
            return json_shape.walk(self.root)[0]
        return None


class Conversation:
    """Reading one accounts for every byte: it raises Unusable or Refused at any that is out of place."""

    def __init__(self, request: Redacted, response: Redacted, server: str, is_closed: bool) -> None:
        self.request, self.response, self.text = request, response, Redacted.join([request, response])
        requests = requests_in(self.text, len(request), server)
        reader = Reader(self.text, range(len(request), len(self.text)), "response")
        self.exchanges: list[Exchange] = []
        for asked in requests:
            if reader.is_done:
                raise Refused(
                    f"the server answered {len(self.exchanges)} of {len(requests)} requests, or its answer is cut short"
                )
            self.exchanges.append(Exchange(self.text, asked, reader.response(asked.start[0], is_closed)))
        if not reader.is_done:
            raise Unusable("the server sent more than its responses")
        self.spans: list[Span] = []
        for exchange in self.exchanges:
            headers = exchange.request.headers + exchange.response.headers
            self.spans += [Span(LINE, [header.value]) for header in headers if self.text[header.value].is_hidden]
            self.spans += exchange.hidden_in_body()
            json_shape.require_few_hidden(len(self.spans))

    def pieces(self, whole_text: bytes) -> list[bytes]:
        """What the commitments are to."""
        texts = (b"".join(whole_text[part.start : part.stop] for part in span.parts) for span in self.spans)
        return [text[start : start + PIECE] for text in texts for start in range(0, len(text), PIECE)]

    def exchange_of(self, path: Path) -> Exchange:
        if path.response >= len(self.exchanges):
            raise Unusable(f"{path} names a response that was not asked for")
        return self.exchanges[path.response]

    def value_at(self, path: Path) -> tuple[Exchange, Value]:
        exchange = self.exchange_of(path)
        trail = path.trail(exchange.root)
        if len(trail) <= len(path.steps):
            outer = Path(path.response, path.steps[: len(trail) - 1])
            raise Unusable(f"{path} lies within {outer}, which is hidden as a whole")
        if any(len(value.by_key) != len(value.children or []) for value in trail):
            raise Unusable("the response's JSON repeats a key in one object")
        return exchange, trail[-1]
