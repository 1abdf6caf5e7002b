"""The handshake's messages, for a client that offers only P-256 and AES-128-GCM."""

from __future__ import annotations

import hashlib
import ipaddress
from collections.abc import Callable, Container

from Oracle.errors import Lost, OtherVersion, Refused, Unusable
from Oracle.records import ALERT, HANDSHAKE, TLS12, TLS13, WIRE_VERSION, Record

CLIENT_HELLO, SERVER_HELLO, ENCRYPTED_EXTENSIONS, CERTIFICATE, SERVER_KEY_EXCHANGE = 1, 2, 8, 11, 12
CERTIFICATE_REQUEST, HELLO_DONE, CERTIFICATE_VERIFY, CLIENT_KEY_EXCHANGE, FINISHED = 13, 14, 15, 16, 20
KEY_UPDATE, MESSAGE_HASH = 24, 254
NAME, GROUPS, POINT_FORMATS, SIGNATURES, ALPN, EXTENDED_SECRET = 0, 10, 11, 13, 16, 23
VERSIONS, COOKIE, KEY_SHARE, RENEGOTIATION = 43, 44, 51, 0xFF01
P256, UNCOMPRESSED, HTTP = b"\0\x17", b"\4", b"\0\x09\x08http/1.1"
SUITES = {TLS12: (0xC02B, 0xC02F), TLS13: (0x1301,)}  # in 1.2, with ECDSA and with RSA
SCHEMES = (0x0403, 0x0503, 0x0807, 0x0804, 0x0805, 0x0806, 0x0401, 0x0501, 0x0601)
LONGEST_HANDSHAKE = 1 << 17
_NO_COMMON_GROUND = (40, 70, 71)  # the alerts handshake_failure, protocol_version and insufficient_security


def vector(width: int, data: bytes) -> bytes:
    return len(data).to_bytes(width) + data


def message(kind: int, body: bytes) -> bytes:
    return bytes([kind]) + vector(3, body)


def _numbers(numbers: tuple[int, ...]) -> bytes:
    return vector(2, b"".join(number.to_bytes(2) for number in numbers))


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def client_hello(version: str, host: str, random: bytes, point: bytes, cookie: bytes | None = None) -> bytes:
    """Each party makes it for itself. It offers no resumption, and so no early data."""
    extensions = {} if address_of(host) else {NAME: vector(2, b"\0" + vector(2, host.encode()))}
    extensions |= {GROUPS: vector(2, P256), SIGNATURES: _numbers(SCHEMES), ALPN: HTTP}
    if version == TLS12:
        extensions |= {POINT_FORMATS: b"\1\0", EXTENDED_SECRET: b"", RENEGOTIATION: b"\0"}
    else:
        extensions |= {VERSIONS: b"\2\3\4", KEY_SHARE: vector(2, P256 + vector(2, UNCOMPRESSED + point))}
        extensions |= {} if cookie is None else {COOKIE: cookie}
    listed = b"".join(kind.to_bytes(2) + vector(2, body) for kind, body in extensions.items())
    head = WIRE_VERSION.to_bytes(2) + random + vector(1, session_id(version, random))
    return message(CLIENT_HELLO, head + _numbers(SUITES[version]) + b"\1\0" + vector(2, listed))


def session_id(version: str, random: bytes) -> bytes:
    """TLS 1.3 has one only to pass middleboxes."""
    return hashlib.sha256(random).digest() if version == TLS13 else b""


class Fields:
    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, length: int) -> bytes:
        require(length <= len(self.rest), "a message is cut short")
        taken, self.rest = self.rest[:length], self.rest[length:]
        return taken

    def number(self, width: int) -> int:
        return int.from_bytes(self.take(width))

    def vector(self, width: int) -> bytes:
        return self.take(self.number(width))

    def last_vector(self, width: int) -> bytes:
        data = self.vector(width)
        require(not self.rest, "a message has bytes past its end")
        return data

    def extensions(self, offered: Container[int]) -> dict[int, bytes]:
        listed, found = Fields(self.last_vector(2) if self.rest else b""), {}
        while listed.rest:
            kind = listed.number(2)
            require(kind in offered and kind not in found, f"extension {kind} was not offered, or comes twice")
            found[kind] = listed.vector(2)
        require(found.get(ALPN, HTTP) == HTTP, "the protocol is not HTTP/1.1")
        return found


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Refused(f"the server's handshake is wrong: {fault}")


def point_in(data: bytes) -> bytes:
    require(len(data) == 65 and data.startswith(UNCOMPRESSED), "its key share is no point of P-256")
    return data[1:]


class Transcript:
    """The messages so far. The server's may share records, or span them."""

    def __init__(self, version: str, next_record: Callable[[], Record | None]) -> None:
        self.version, self.next_record = version, next_record
        self.text = self._unread = b""
        self._allowed = LONGEST_HANDSHAKE

    def digest(self) -> bytes:
        return hashlib.sha256(self.text).digest()

    def sent(self, data: bytes) -> Record:
        self.text += data
        return Record(HANDSHAKE, data)

    def record(self, kind: int) -> bytes:
        if (record := self.next_record()) is None:
            raise Lost("the server closed the connection, or was silent, during the handshake")
        if record.kind == ALERT and len(record.body) == 2:
            if record.body[1] in _NO_COMMON_GROUND:
                raise OtherVersion(f"the server does not take TLS {self.version} with P-256 and AES-128-GCM")
            raise Unusable(f"the server ended the handshake with alert {record.body[1]}")
        self._allowed -= len(record.body)
        require(record.kind == kind and record.body, "a record is out of place")
        self._require_room(0)
        return record.body

    def _require_room(self, length: int) -> None:
        if length > self._allowed:
            raise Unusable(f"the server's handshake, with its certificates, is longer than {LONGEST_HANDSHAKE:,} bytes")

    def next_kind(self) -> int:
        while (missing := 4 + int.from_bytes(self._unread[1:4]) - len(self._unread)) > 0:
            self._require_room(missing)
            self._unread += self.record(HANDSHAKE)
        return self._unread[0]

    def take(self, kind: int, ends_flight: bool = False) -> Fields:
        require(self.next_kind() == kind, f"message {self._unread[0]} stands where {kind} belongs")
        length = 4 + int.from_bytes(self._unread[1:4])
        taken, self._unread = self._unread[:length], self._unread[length:]
        require(not (ends_flight and self._unread), "a message follows the last of a flight")
        self.text += taken
        return Fields(taken[4:])
