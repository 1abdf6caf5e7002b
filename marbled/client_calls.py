"""How a client finds the parties, and gets a connection to each."""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from marbled import _native, keys
from marbled.client_wire import (
    CALL,
    GREETING,
    LOOPBACK,
    MAGIC,
    PASS_PREFIX,
    PASS_VERSION,
    Broken,
    Unwelcome,
    Wire,
    WrongKey,
)
from marbled.errors import BadInput, CheckFailed, PeerLost

HANDSHAKE_SECONDS, REDIAL_SECONDS = 10, 0.1


class Directory(NamedTuple):
    """Who the client is, and each party's host and key."""

    id: int
    secret: bytes
    parties: list[tuple[str, bytes]]
    may_be_stale: bool  # a run that was killed leaves its file behind


class _NotYet(Exception):
    pass


def from_config(config: Path, key: Path) -> Directory:
    secret, (members, clients, _) = keys.read_secret(key), keys.read_config(config)
    if (public := keys.public_key(secret)) not in clients:
        raise BadInput(f"{key} is no client's key in {config}")
    parties = [(member.address[0], member.key) for member in members if member.address]
    if len(parties) < len(members):
        raise BadInput(f"{config}: party {len(parties)} needs an address, at which clients find it")
    return Directory(clients.index(public), secret, parties, False)


def from_pass(folder: Path, port: int, client: int) -> Directory:
    path = folder / f"{PASS_PREFIX}{port}"
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_uid != os.geteuid() or status.st_mode & 0o077:
                raise BadInput(f"{path} is not private to this user, so it is not from a run of theirs")
            content = json.loads(file.read(keys.LARGEST_FILE))
        if content["version"] != PASS_VERSION:
            raise BadInput(f"{path} has format version {content['version']}, and this release reads {PASS_VERSION}")
        secret, *parties = map(bytes.fromhex, [content["secret"], *content["parties"]])
        if not parties or any(len(key) != 32 for key in [secret, *parties]):
            raise ValueError
    except FileNotFoundError:
        raise _NotYet(f"no local run has written {path}") from None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, RecursionError):  # as while it is being written
        raise _NotYet(f"{path} is damaged") from None
    return Directory(client, secret, [(LOOPBACK, key) for key in parties], True)


def _call(directory: Directory, party: int, port: int, seconds: float, stack: ExitStack) -> tuple[Wire, int]:
    """The connection, and the prime that the party names."""
    host, key = directory.parties[party]
    who = f"party {party} at {host}:{port + party}"
    try:
        with socket.create_connection((host, port + party), seconds) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            connection.sendall(CALL.pack(MAGIC, directory.id))
            wire = Wire(connection, _native.Identity(list(directory.secret)), key, False, seconds)
        stack.callback(wire.close)
        *place, prime = GREETING.unpack(wire.receive(GREETING.size, seconds))
    except WrongKey:
        raise (_NotYet if directory.may_be_stale else CheckFailed)(f"{who} does not hold the expected key") from None
    except Unwelcome:
        raise BadInput(f"{who} does not have this key on file for client {directory.id}") from None
    except Broken:
        raise _NotYet(f"{who} does not answer") from None
    except OSError as error:
        raise _NotYet(f"{who} cannot be reached ({error.strerror or error})") from None
    if place != [party, len(directory.parties), port]:
        raise CheckFailed(
            f"{who} says that it is party {place[0]} of {place[1]} for port {place[2]}, "
            f"and not party {party} of {len(directory.parties)} for port {port}"
        )
    return wire, int.from_bytes(prime, "little")


def _call_all(directory: Directory, port: int, seconds: float) -> tuple[int, list[Wire], int]:
    if port + len(directory.parties) > 1 << 16:
        raise BadInput(f"the {len(directory.parties)} ports from {port} do not lie within 1 to 65535")
    with ExitStack() as stack:
        answers = [_call(directory, party, port, seconds, stack) for party in range(len(directory.parties))]
        if len({prime for _, prime in answers}) > 1:
            raise CheckFailed("security check failed: the parties name different primes")
        try:
            for wire, _ in reversed(answers):  # party 0 chooses who is next, so it hears last
                wire.send(CALL.pack(MAGIC, directory.id), seconds)
        except Broken:
            raise _NotYet("a party has closed the connection") from None
        stack.pop_all()
    return directory.id, [wire for wire, _ in answers], answers[0][1]


def connect(find: Callable[[], Directory], port: int, seconds: float) -> tuple[int, list[Wire], int]:
    """The client's id, its connections and the prime. It tries for `seconds` until all parties answer."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _call_all(find(), port, min(seconds, HANDSHAKE_SECONDS))
        except _NotYet as cause:
            if time.monotonic() >= deadline:
                raise PeerLost(f"after {seconds:g} s, {cause}") from None
        time.sleep(REDIAL_SECONDS)
