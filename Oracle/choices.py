"""What the user chooses to ask and to show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from Oracle import http
from Oracle.conversation import Conversation, Exchange
from Oracle.errors import Refused, Unusable, printable
from Oracle.json_shape import Value, require_few_hidden
from Oracle.paths import Assertion, Path
from Oracle.redacted import Redacted

LONGEST_REQUEST = 1 << 16
_OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "upgrade"}
_CONTROL = re.compile(b"[\0-\x08\x0a-\x1f]")


def _header(text: str, is_secret: bool) -> tuple[str, Redacted]:
    """No message repeats a secret header, whose name may be missing."""
    name, colon, value = (part.strip(b" \t") for part in text.encode(errors="surrogateescape").partition(b":"))
    if not (colon and re.fullmatch(http.TOKEN, name)):
        raise Unusable(f"{'a secret header' if is_secret else repr(printable(text))} is not of the form 'Name: value'")
    if (known := name.decode().lower()) in _OWN_HEADERS or (is_secret and known in http.ALWAYS_SHOWN):
        raise Unusable(f"the header {name.decode()} cannot be {'secret' if is_secret else 'given'}")
    if _CONTROL.search(value):
        raise Unusable(f"the header {name.decode()} holds a line break or another control character")
    line = name + b": " + value + b"\r\n"
    return known, Redacted.of(line, [range(len(name) + 2, len(line) - 2)] * is_secret)


def _require_short(length: int) -> None:
    if length > LONGEST_REQUEST:
        raise Unusable(f"the requests are longer than {LONGEST_REQUEST:,} bytes")


def requests(
    server: str,
    targets: Sequence[str],
    method: str,
    headers: Sequence[str],
    secret_headers: Sequence[str],
    body: bytes | None,
) -> Redacted:
    """One for each target. The last asks the server to close, which is how the prover knows that all has come."""
    if not re.fullmatch(http.TOKEN, method.encode(errors="replace")):
        raise Unusable(f"{printable(method)!r} is not an HTTP method")
    # Before all this is copied for each target.
    _require_short(len(targets) * sum(map(len, [method, *headers, *secret_headers, body or b""])))
    given = [*(_header(text, False) for text in headers), *(_header(text, True) for text in secret_headers)]
    own = f"Host: {server}\r\n" + "Accept-Encoding: identity\r\n" * ("accept-encoding" not in dict(given))
    own += "" if body is None else f"Content-Length: {len(body)}\r\n"
    parts = []
    for number, target in enumerate(targets, 1):
        head = f"{method} {target} HTTP/1.1\r\n{own}" + "Connection: close\r\n" * (number == len(targets))
        parts += [Redacted.of(head.encode()), *(line for _, line in given), Redacted.of(b"\r\n" + (body or b""))]
    _require_short(sum(map(len, parts)))
    return Redacted.join(parts)


@dataclass(frozen=True)
class Choices:
    reveal: Sequence[Path] = ()
    assertions: Sequence[Assertion] = ()
    openable: Sequence[Path] = ()
    headers: Sequence[str] = ()  # of the responses
    whole_bodies: bool = False

    def shows_header(self, name: str) -> bool:
        return name.lower() in http.ALWAYS_SHOWN or name.lower() in map(str.lower, self.headers)

    def require_responses(self, count: int) -> None:
        for path in *self.reveal, *self.openable, *(assertion.path for assertion in self.assertions):
            if path.response >= count:
                raise Unusable(f"{path} names response {path.response + 1}, and there are {count}")

    def redact(self, plain: Conversation) -> Redacted:
        """The responses, from a conversation that hides none of them."""
        try:
            for path in *self.reveal, *self.openable:
                plain.value_at(path)
            for assertion in self.assertions:
                exchange, value = plain.value_at(assertion.path)
                if not assertion.holds(exchange.body[value.place].data):
                    raise Refused(f"the assertion {assertion} is false")
        except Unusable as error:
            statuses = ", ".join(exchange.response.start[0] for exchange in plain.exchanges)
            hint = "; 2:PATH is in the second response" * (len(plain.exchanges) > 1)
            raise Unusable(f"{error} (status {statuses}{hint})") from None
        hidden = []
        for count, parts in enumerate(self._hidden_values(plain), 1):
            require_few_hidden(count)
            hidden += parts
        return Redacted.of(plain.text.data, hidden)[range(len(plain.request), len(plain.text))]

    def _hidden_values(self, plain: Conversation) -> Iterator[list[range]]:
        for number, exchange in enumerate(plain.exchanges):
            for name, place in exchange.response.headers:
                if place and not self.shows_header(name):
                    if _CONTROL.search(plain.text[place].data):
                        raise Unusable(
                            f"the response's header {name} holds a control character, so it cannot be hidden"
                        )
                    yield [place]
            yield from map(exchange.parts, self._hidden_in(number, exchange))

    def _hidden_in(self, number: int, exchange: Exchange) -> Iterator[range]:
        def trails(paths: Sequence[Path]) -> list[list[Value]]:
            return [path.trail(exchange.root) for path in paths if path.response == number]

        revealed, openable = ({trail[-1] for trail in trails(paths)} for paths in (self.reveal, self.openable))
        all_trails = trails([*self.reveal, *self.openable, *(assertion.path for assertion in self.assertions)])
        on_the_way = {value for trail in all_trails for value in trail[:-1]}

        def within(value: Value, is_openable: bool) -> Iterator[range]:
            is_openable = is_openable or value in openable
            if value in revealed:
                return
            if value.children is None or not (is_openable or value in on_the_way):
                yield value.place
                return
            for _, child in value.children:
                yield from within(child, is_openable)

        if exchange.body and not self.whole_bodies:
            yield from within(exchange.root, False) if all_trails else [range(len(exchange.body))]
