"""What the oracle is given: the native engines, its circuits, the trusted roots, and a link."""

from __future__ import annotations

import hashlib
import os
import socket
import ssl
import warnings
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from cryptography import x509

import Compiler
import Oracle
from marbled import _native, files, store_files
from marbled.client_wire import Broken, Silent, Wire
from marbled.errors import BadInput, Error, from_status
from marbled.tls import groth16
from Oracle import circuits
from Oracle.errors import Failure, Lost
from Oracle.session import Kit

LARGEST_ROOTS, SERVER_SECONDS = 1 << 24, 30


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        raise from_status(failure.status, str(failure)) from None


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "marbled")


def _digest_of_sources() -> str:
    compiler, oracle = (Path(package.__path__[0]) for package in (Compiler, Oracle))
    sources = [
        *sorted(compiler.glob("GC/*.py")),
        *sorted(compiler.glob("circuits/*.py")),
        oracle / "automata.py",
        oracle / "circuits.py",
    ]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


@cache
def _circuits() -> tuple[dict[str, _native.Circuit], str]:
    """With their digest. Compiling them takes seconds, so they are kept where that can be done."""
    path, sources = cache_folder() / "tls-circuits", _digest_of_sources()
    header: dict[str, Any] = {}
    with suppress(OSError, Error):
        header, gates = store_files.read(path)
    if header.get("sources") != sources:
        made = [*circuits.build()]
        header = {
            "sources": sources,
            "circuits": [[each.name, each.inputs, len(each.gates), each.outputs] for each in made],
        }
        gates = b"".join(each.gates.tobytes() for each in made)
        with suppress(OSError):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            store_files.write(path, header | {"length": len(gates)}, gates)
    loaded, start = {}, 0
    for name, inputs, length, outputs in header["circuits"]:
        loaded[name] = _native.Circuit(inputs, gates[start : (start := start + length * array("I").itemsize)], outputs)
    return loaded, hashlib.sha256(repr(header["circuits"]).encode() + gates).hexdigest()


def read_roots(path: Path | str | None) -> list[x509.Certificate]:
    """Without a path, the system's."""
    if not (path := path or ssl.get_default_verify_paths().cafile):
        raise BadInput("this system has no file of trusted roots; name one with --ca")
    try:
        with warnings.catch_warnings(action="ignore"):  # of old roots' serial numbers
            return x509.load_pem_x509_certificates(files.read(path, LARGEST_ROOTS))
    except ValueError:
        raise BadInput(f"{path} holds no certificates in PEM, or a damaged one") from None


def make(roots: Path | None) -> Kit:
    trusted = read_roots(roots)
    (loaded, digest), succinct = _circuits(), groth16.Groth16(cache_folder())
    return Kit(_native.Engines, loaded, digest[:32] + groth16.digest_of_sources()[:16], trusted, succinct)


def connected(what: str, seconds: float, host: str, port: int) -> socket.socket:
    try:
        connection = socket.create_connection((host, port), seconds)
    except OSError as error:
        raise Lost(f"cannot reach the {what} at {host}:{port}: {error.strerror or 'it is silent'}") from None
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


class Link:
    def __init__(self, wire: Wire, peer: str, seconds: float) -> None:
        self.wire, self.seconds, self._peer = wire, seconds, peer

    def _lost(self, error: Broken) -> Lost:
        return Lost(
            f"the {self._peer} " + (f"was silent for {self.seconds:g} s" if isinstance(error, Silent) else "was lost")
        )

    def send(self, data: bytes) -> None:
        try:
            self.wire.send(data, self.seconds)
        except Broken as error:
            raise self._lost(error) from None

    def receive(self, length: int) -> bytes:
        try:
            return self.wire.receive(length, self.seconds)
        except Broken as error:
            raise self._lost(error) from None
