"""Tagged messages between a prover and a verifier, who do not trust each other."""

from __future__ import annotations

import hashlib
import json
import struct
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, NoReturn, Protocol

from Oracle import shapes
from Oracle.errors import Failure, Lost, Refused, Unusable, printable

PROVER, VERIFIER = "prover", "verifier"
HEADER = struct.Struct("<II")  # a checksum of the step's name, and the length
STOP = 0  # in place of the step; a status and a reason follow
LONGEST_REASON = 1000
PULSE_SECONDS, MOST_PULSES = 20, 90
BUFFER = 1 << 14


class Link(Protocol):
    """An encrypted connection. Both calls raise Lost."""

    def send(self, data: bytes) -> None: ...
    def receive(self, length: int) -> bytes: ...


class Channel:
    """Both parties make the same calls, and only the sender's message counts."""

    def __init__(self, link: Link, role: str) -> None:
        self._link, self._unsent = link, bytearray()
        self.role, self.peer = role, VERIFIER if role == PROVER else PROVER
        self.is_prover = role == PROVER
        self.told = hashlib.sha256()  # of all that has passed through `tell`
        self._trips = {PROVER: 0, VERIFIER: 0}  # the longest chain of messages that each has waited for

    @property
    def round_trips(self) -> int:
        return (max(self._trips.values()) + 1) // 2

    def exchange(self, step: str, message: bytes, length: int) -> bytes:
        """Sends unless the message is empty, and receives unless the length is 0. One of the two must be short."""
        self._count([self.role] * bool(message) + [self.peer] * bool(length))
        if message:
            self._send(step, message)
            self.flush()  # so that both parties work at once
        return self._receive(step, length, length) if length else b""

    def tell(self, step: str, sender: str, message: bytes, longest: int | None = None) -> bytes:
        """The receiver expects the length of its own `message`, or any up to `longest`."""
        self._count([sender])
        if sender == self.role:
            self._send(step, message)
        else:
            message = self._receive(step, *((len(message),) * 2 if longest is None else (0, longest)))
        self.told.update(len(message).to_bytes(4) + message)
        return message

    def tell_json(self, step: str, sender: str, value: Any, shape: Any, longest: int) -> Any:
        text = self.tell(step, sender, json.dumps(value).encode(), longest)
        return shapes.loads(text, shape, f"the {sender}'s {step}")

    def awaited(self, worker: str, work: Callable[[], bytes]) -> bytes | None:
        """One party does long work, and meanwhile tells the other that it is still there."""
        if worker != self.role:
            if all(self.tell("is working", worker, b"\0") == b"\1" for _ in range(MOST_PULSES)):
                raise Lost(f"the {worker} has worked for too long")
            return None
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            while not wait([future], PULSE_SECONDS).done:
                self.tell("is working", worker, b"\1")
                self.flush()
        self.tell("is working", worker, b"\0")
        return future.result()

    def flush(self) -> None:
        if not self._unsent:
            return
        data, self._unsent = bytes(self._unsent), bytearray()
        try:
            self._link.send(data)
        except Lost:
            self._receive("", 0, 0)  # it may have said why it left
            raise

    def stop(self, status: int, reason: str = "") -> None:
        with suppress(Failure):
            notice = bytes([status]) + reason.encode()[:LONGEST_REASON]
            self._link.send(HEADER.pack(STOP, len(notice)) + notice)

    def _count(self, senders: list[str]) -> None:
        before = dict(self._trips)
        for sender in senders:
            receiver = VERIFIER if sender == PROVER else PROVER
            self._trips[receiver] = max(before[receiver], before[sender] + 1)

    def _send(self, step: str, message: bytes) -> None:
        self._unsent += HEADER.pack(zlib.crc32(step.encode()), len(message)) + message
        if len(self._unsent) >= BUFFER:
            self.flush()

    def _receive(self, step: str, shortest: int, longest: int) -> bytes:
        self.flush()
        tag, length = HEADER.unpack(self._link.receive(HEADER.size))
        if tag == STOP and 0 < length <= 1 + LONGEST_REASON:
            self._raise_notice(self._link.receive(length))
        if tag != zlib.crc32(step.encode()) or not shortest <= length <= longest:
            excess = f": {length:,} bytes, past {longest:,}" * (length > longest)
            raise Refused(f"the {self.peer} sent a message of the wrong kind or length at step {step}{excess}")
        return self._link.receive(length)

    def _raise_notice(self, notice: bytes) -> NoReturn:
        if not self.is_prover:
            raise Lost("the prover gave up")
        failure = {Unusable.status: Unusable, Refused.status: Refused}.get(notice[0], Lost)
        raise failure(f"the verifier refused: {printable(notice[1:].decode(errors='replace'), LONGEST_REASON)}")
