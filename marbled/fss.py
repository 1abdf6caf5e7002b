"""Function secret sharing between two parties: point and comparison functions. docs/fss.md is its manual."""

from __future__ import annotations

import operator
import os
import socket
import struct
import weakref
import zlib
from collections.abc import Sized
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from marbled import _native
from marbled.errors import BadInput

__all__ = ["Binary", "Generator", "Identity", "Key", "Ring", "dcf", "dpf"]

MOST_BITS, MOST_WHOLE_DOMAIN_BITS = 64, 30
_MAGIC, _VERSION = b"MARBLFSS", 1
_HEADER = struct.Struct("<8sI4BQ")  # magic, version, party, bits, is a comparison, is binary, the group's size
_CHECKSUM = struct.Struct("<I")


def _number(value: Any, least: int, most: int, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise BadInput(f"{what} must be an integer, not {type(value).__name__}") from None
    if not least <= number <= most:
        raise BadInput(f"{what} must be from {least} to {most}")  # it may be secret, so it is not shown
    return number


def _typed(value: Any, kind: Any, what: str, expected: str) -> None:
    if not isinstance(value, kind):
        raise BadInput(f"{what} must be {expected}, not {type(value).__name__}")


def _numbers(values: ArrayLike, most: int, what: str) -> NDArray[np.uint64]:
    given = values if isinstance(values, np.ndarray) else np.array(values, object)  # else 2^63 beside 1 is a float
    if given.size and given.dtype.kind in "iub":
        for extreme in given.min(), given.max():
            _number(int(extreme), 0, most, what)
    else:
        for value in given.flat:
            _number(value, 0, most, what)
    return given.astype(np.uint64, copy=False)


def _shares(a: ArrayLike, b: ArrayLike, most: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    x, y = _numbers(a, most, "a share"), _numbers(b, most, "a share")
    if x.shape != y.shape:
        raise BadInput(f"shares of the shapes {x.shape} and {y.shape} do not belong together")
    return x, y


@dataclass(frozen=True)
class Ring:
    """The integers modulo 2 to 2^64. Shares are uint64."""

    modulus: int = 2**64
    _is_binary: ClassVar[bool] = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "modulus", _number(self.modulus, 2, 2**64, "a ring's modulus"))

    def add(self, a: ArrayLike, b: ArrayLike) -> NDArray[np.uint64]:
        """Joins two parties' shares."""
        (x, y), modulus = _shares(a, b, self.modulus - 1), np.uint64(self._size)
        rest = np.subtract(modulus, y)
        return np.add(np.subtract(x, rest), np.where(x < rest, modulus, np.uint64(0)))

    @property
    def _size(self) -> int:
        return self.modulus % 2**64

    def _words(self, value: Any) -> list[int]:
        return [_number(value, 1 - self.modulus, self.modulus - 1, "the value") % self.modulus, 0, 0, 0]


@dataclass(frozen=True)
class Binary:
    """Strings of 1 to 128 bits under XOR. Shares are uint8 for one bit, else uint64; two of them past 64 bits."""

    bits: int = 1
    _is_binary: ClassVar[bool] = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "bits", _number(self.bits, 1, 128, "the number of a value's bits"))

    def add(self, a: ArrayLike, b: ArrayLike) -> NDArray[Any]:
        """Joins two parties' shares."""
        joined = np.bitwise_xor(*_shares(a, b, 2 ** min(self.bits, 64) - 1))
        return joined.astype(np.uint8) if self.bits == 1 else joined

    @property
    def _size(self) -> int:
        return self.bits

    def _words(self, value: Any) -> list[int]:
        high, low = divmod(_number(value, 0, 2**self.bits - 1, "the value"), 2**64)
        return [low, high, 0, 0]


Group = Ring | Binary
_WORDS, _BIT = Ring(), Binary()


class _Family:
    def __init__(self, bits: Any, is_comparison: bool, group: Group, most_bits: int = MOST_BITS) -> None:
        _typed(group, Group, "the group", "a Ring or a Binary")
        self.bits, self.group = _number(bits, 1, most_bits, "the number of a point's bits"), group
        self.native = _native.FunctionFamily(self.bits, is_comparison, group._is_binary, group._size)

    def point(self, point: Any) -> int:
        return _number(point, 0, 2**self.bits - 1, "the point")

    def room(self, *shape: int) -> NDArray[np.uint64]:
        is_wide = isinstance(self.group, Binary) and self.group.bits > 64
        return np.empty((*shape, 2) if is_wide else shape, np.uint64)

    def room_for_leaves(self) -> NDArray[np.uint64]:
        return self.room(2**self.native.depth)

    def shares_in(self, leaves: NDArray[np.uint64]) -> NDArray[Any]:
        if self.group != _BIT:
            return leaves
        per_leaf = 2 ** (self.bits - self.native.depth)
        return np.unpackbits(leaves.view(np.uint8).reshape(-1, 8), axis=1, count=per_leaf, bitorder="little").ravel()


@dataclass(frozen=True)
class Key:
    """One party's share of a function. `bytes(key)` stores it, and `Key.from_bytes` reads it."""

    party: int
    bits: int
    is_comparison: bool
    group: Group
    _body: bytes = field(repr=False)

    def evaluate(self, points: ArrayLike) -> NDArray[Any]:
        """This party's shares at public points, in their shape."""
        family, given = self._family(), _numbers(points, 2**self.bits - 1, "the point")
        shares = family.room(*given.shape)
        family.native.evaluate(self.party, self._body, np.ascontiguousarray(given, np.uint64).ravel(), shares)
        return shares.astype(np.uint8) if self.group == _BIT else shares

    def evaluate_all(self) -> NDArray[Any]:
        """Its shares at every point, for up to 30 bits."""
        if self.bits > MOST_WHOLE_DOMAIN_BITS:
            raise BadInput(f"evaluate_all takes points of 1 to {MOST_WHOLE_DOMAIN_BITS} bits; use evaluate")
        family = self._family()
        leaves = family.room_for_leaves()
        family.native.evaluate_everywhere(self.party, self._body, leaves)
        return family.shares_in(leaves)

    def __bytes__(self) -> bytes:
        shape = self.party, self.bits, self.is_comparison, self.group._is_binary, self.group._size
        data = _HEADER.pack(_MAGIC, _VERSION, *shape) + self._body
        return data + _CHECKSUM.pack(zlib.crc32(data))

    @classmethod
    def from_bytes(cls, data: bytes) -> Key:
        _typed(data, bytes | bytearray | memoryview, "a stored key", "bytes")
        if len(data) < _HEADER.size + _CHECKSUM.size or data[: len(_MAGIC)] != _MAGIC:
            raise BadInput("this is not the key of a shared function")
        _, version, party, bits, is_comparison, is_binary, size = _HEADER.unpack_from(data)
        if version != _VERSION:
            raise BadInput(f"the key has format version {version}, and this release reads version {_VERSION}")
        end = len(data) - _CHECKSUM.size
        if _CHECKSUM.unpack_from(data, end) != (zlib.crc32(data[:end]),):
            raise BadInput("the key is damaged: its checksum is wrong")
        group = Binary(size) if is_binary else Ring(size or 2**64)
        key = cls(party, bits, bool(is_comparison), group, bytes(data[_HEADER.size : end]))
        key.evaluate([])  # refuses a body that does not fit the header
        return key

    def _family(self) -> _Family:
        return _Family(self.bits, self.is_comparison, self.group)


def _deal(point: int, value: int, bits: int, group: Group, is_comparison: bool) -> tuple[Key, Key]:
    family = _Family(bits, is_comparison, group)
    first, second = family.native.deal(family.point(point), group._words(value))
    return Key(0, family.bits, is_comparison, group, first), Key(1, family.bits, is_comparison, group, second)


def dpf(point: int, value: int, bits: int, group: Group = _WORDS) -> tuple[Key, Key]:
    """Two keys whose shares add up to `value` at `point`, and to zero at every other number of `bits` bits."""
    return _deal(point, value, bits, group, is_comparison=False)


def dcf(point: int, value: int, bits: int, group: Group = _WORDS) -> tuple[Key, Key]:
    """Two keys whose shares add up to `value` below `point`, and to zero from there on."""
    return _deal(point, value, bits, group, is_comparison=True)


class Identity:
    """A fresh key for one end of a Generator's TLS connection."""

    def __init__(self) -> None:
        self._native = _native.Identity()
        self.public_key = bytes(self._native.public_key)


def _hang_up(connection: socket.socket) -> None:
    with connection, suppress(OSError):  # the peer may have gone first
        connection.shutdown(socket.SHUT_RDWR)


class Generator:
    """One of two parties that share functions with no dealer. Both must follow the protocol."""

    def __init__(self, party: int, connection: socket.socket, identity: Identity, peer_key: bytes) -> None:
        """Runs TLS over the connected socket, and accepts only the holder of `peer_key`."""
        party = _number(party, 0, 1, "the party")
        _typed(connection, socket.socket, "the connection", "a socket")
        _typed(identity, Identity, "the identity", "an Identity")
        _typed(peer_key, Sized, "the peer's key", "bytes")
        if len(peer_key) != len(identity.public_key):
            raise BadInput(f"a public key has {len(identity.public_key)} bytes, not {len(peer_key)}")
        try:
            connection.getpeername()
        except OSError as error:
            raise BadInput(f"the socket is not connected: {error.strerror}") from None
        self._hang_up = weakref.finalize(self, _hang_up, connection.dup())
        sockets = [-1 if each == party else os.dup(connection.fileno()) for each in (0, 1)]
        network = _native.connect_tls(party, sockets, identity._native, [list(peer_key)] * 2, False)
        self._party = _native.FunctionParty(network)

    def close(self) -> None:
        """Ends the connection, so that the other party does not wait."""
        self._hang_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def dpf(self, point_share: int, value_share: int, bits: int, group: Group = _WORDS) -> NDArray[Any]:
        """Shares at every point. The parties' shares of the point join by XOR, and of the value in the group."""
        return self._share(point_share, value_share, bits, group, is_comparison=False)

    def dcf(self, point_share: int, value_share: int, bits: int, group: Group = _WORDS) -> NDArray[Any]:
        """The same for a comparison."""
        return self._share(point_share, value_share, bits, group, is_comparison=True)

    def _share(self, point: int, value: int, bits: int, group: Group, is_comparison: bool) -> NDArray[Any]:
        family = _Family(bits, is_comparison, group, MOST_WHOLE_DOMAIN_BITS)
        description = f"a {'dcf' if is_comparison else 'dpf'} of {family.bits} bits into {group}"
        leaves = family.room_for_leaves()
        self._party.share_function(family.native, description, family.point(point), group._words(value), leaves)
        return family.shares_in(leaves)
