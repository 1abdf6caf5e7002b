"""TLS records under AES-128-GCM (RFC 5288; RFC 8446, section 5), and the server as both parties see it."""

from __future__ import annotations

import select
import socket
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from Oracle.channel import Channel
from Oracle.errors import Lost, Refused, Unusable

TLS12, TLS13 = "1.2", "1.3"
CHANGE_CIPHER, ALERT, HANDSHAKE, DATA = 20, 21, 22, 23
HEADER, WIRE_VERSION = struct.Struct(">BHH"), 0x0303
LONGEST_PLAINTEXT, LONGEST_BODY, TAG = 1 << 14, (1 << 14) + 256, 16
ALERT_BODY, AFTER_ALERT_MILLISECONDS = 3 + TAG, 250


class Record(NamedTuple):
    kind: int
    body: bytes

    def encoded(self) -> bytes:
        return HEADER.pack(self.kind, WIRE_VERSION, len(self.body)) + self.body


class Sealed(NamedTuple):
    """An encrypted record in its parts."""

    version: str
    number: int
    kind: int
    varying: bytes  # the part of the nonce that is not from the key schedule
    ciphertext: bytes
    tag: bytes = b""

    @classmethod
    def of(cls, version: str, number: int, record: Record) -> Sealed:
        start = 8 if version == TLS12 else 0
        if len(record.body) < start + TAG or (version == TLS13 and record.kind != DATA):
            raise Refused("a record is not encrypted where it must be")
        return cls(
            version,
            number,
            record.kind,
            record.body[:start] or number.to_bytes(8),
            record.body[start:-TAG],
            record.body[-TAG:],
        )

    def record(self) -> Record:
        return Record(self.kind, (self.varying if self.version == TLS12 else b"") + self.ciphertext + self.tag)

    def associated(self) -> bytes:
        if self.version == TLS13:
            return HEADER.pack(self.kind, WIRE_VERSION, len(self.ciphertext) + TAG)
        return self.number.to_bytes(8) + HEADER.pack(self.kind, WIRE_VERSION, len(self.ciphertext))

    def hashed(self) -> bytes:
        """GHASH's message."""
        parts = self.associated(), self.ciphertext
        return b"".join(part + bytes(-len(part) % 16) for part in parts) + struct.pack(
            ">QQ", *(8 * len(part) for part in parts)
        )

    def nonce(self, iv: bytes) -> bytes:
        return iv + self.varying if self.version == TLS12 else (int.from_bytes(iv) ^ self.number).to_bytes(12)

    def refusal(self) -> Refused:
        return Refused(f"record {self.number} fails its tag: it was changed, or one was dropped or moved")

    def opened(self, key: bytes, iv: bytes) -> Record:
        try:
            text = AESGCM(key).decrypt(self.nonce(iv), self.ciphertext + self.tag, self.associated())
        except InvalidTag:
            raise self.refusal() from None
        if self.version == TLS12:
            return Record(self.kind, text)
        if not (text := text.rstrip(b"\0")):
            raise Refused("a record has no type")
        return Record(text[-1], text[:-1])


def seal13(key: bytes, iv: bytes, number: int, record: Record) -> Record:
    text = record.body + bytes([record.kind])
    model = Sealed(TLS13, number, DATA, b"", text)
    return Record(DATA, AESGCM(key).encrypt(model.nonce(iv), text, model.associated()))


def read_record(connection: socket.socket) -> bytes:
    """As on the wire. Empty once the server has closed, or is silent for the socket's timeout."""
    data, wanted = b"", HEADER.size
    with suppress(OSError):
        while piece := connection.recv(wanted - len(data)):
            data += piece
            if len(data) == HEADER.size:
                kind, version, length = HEADER.unpack(data)
                if kind not in (CHANGE_CIPHER, ALERT, HANDSHAKE, DATA) or version >> 8 != 3:
                    raise Unusable("the server does not speak TLS")
                if length > LONGEST_BODY:
                    raise Unusable(f"the server sent a record of {length:,} bytes, and TLS allows {LONGEST_BODY:,}")
                wanted += length
            if len(data) == wanted:
                return data
    return b""


class Server:
    """One party has the connection, and passes on to the other all that it receives."""

    def __init__(self, channel: Channel, connection: socket.socket | None, holder: str) -> None:
        self._channel, self._connection, self._holder = channel, connection, holder
        self.received_bytes = 0

    def send(self, *records: Record) -> None:
        if self._connection:
            try:
                self._connection.sendall(b"".join(record.encoded() for record in records))
            except OSError as error:
                raise Lost(f"the server was lost: {error.strerror or 'it takes no data'}") from None

    def receive(self) -> Record | None:
        data = read_record(self._connection) if self._connection else b""
        data = self._channel.tell("record", self._holder, data[:1] + data[HEADER.size :], 1 + LONGEST_BODY)
        self.received_bytes += len(data) + HEADER.size - 1 if data else 0
        return Record(data[0], data[1:]) if data else None

    def rest(self, most_bytes: int) -> Iterator[Record]:
        """Up to the end of the connection. A short record counts as 1,000 bytes, since it is as much work."""
        allowed = 2 * most_bytes + 50_000
        while record := self.receive():
            if (allowed := allowed - max(len(record.body), 1000)) < 0:
                raise too_long(most_bytes)
            yield record
            if record.kind == ALERT:
                return
            if self._connection and len(record.body) == ALERT_BODY:
                _leave_if_silent(self._connection)


def _leave_if_silent(connection: socket.socket) -> None:
    """TLS 1.3 hides that a record is the close_notify, to which some servers await an answer. Reading goes on."""
    waiting = select.poll()
    waiting.register(connection, select.POLLIN)
    if not waiting.poll(AFTER_ALERT_MILLISECONDS):
        with suppress(OSError):
            connection.shutdown(socket.SHUT_WR)


def too_long(most_bytes: int) -> Unusable:
    return Unusable(
        f"the response is longer than the {most_bytes:,} bytes that the verifier takes, or in too many records"
    )
