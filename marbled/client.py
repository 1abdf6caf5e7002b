"""A client of a running program: it gives inputs and takes outputs, and needs only one party to be honest.

Compiler/types/clients.py is the other end, and docs/clients.md has the protocol.
"""

from __future__ import annotations

import math
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import islice
from numbers import Rational, Real
from pathlib import Path
from typing import Any, Self

from Compiler.client_steps import WHOLE, Kind, Step
from Compiler.instructions import MAX_LENGTH
from marbled import client_calls
from marbled.client_wire import ACCEPTED, PASS_FOLDER, Broken, Silent
from marbled.errors import BadInput, CheckFailed, PeerLost

__all__ = ["Client"]

PathLike = str | os.PathLike[str]
STEP, WORD = struct.Struct("<4q"), 8
MOST_BITS = 1024  # far more than any field has
MOST_DIGITS = 1000  # of a Decimal, and places by which its point moves
# For each kind of step: the method that answers it, and what the program does.
_ANSWERS = {
    Kind.SECRET_INPUT: ("send", "takes {} secret input"),
    Kind.SECRET_INPUT_IN_BITS: ("send", "takes {} secret input"),
    Kind.SECRET_BIT_INPUT: ("send", "takes {} secret bit"),
    Kind.SECRET_OUTPUT: ("receive", "gives {} secret output"),
    Kind.WORD_INPUT: ("send_public", "takes {} public input"),
    Kind.ELEMENT_INPUT: ("send_public", "takes {} public input"),
    Kind.WORD_OUTPUT: ("receive_public", "gives {} public output"),
    Kind.ELEMENT_OUTPUT: ("receive_public", "gives {} public output"),
}


def _flattened(values: Iterable[Any]) -> Iterator[Fraction]:
    """A float counts as it is written, like a number in an input file. No message repeats a value."""
    for given in values:
        if getattr(given, "ndim", 0):  # an array is not copied, since it may hold far too many
            value = getattr(given, "flat", given)
        else:
            value = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            yield from _flattened(value)
        elif isinstance(value, Rational):
            yield Fraction(value)
        elif not isinstance(value, Real | Decimal):
            raise BadInput(f"a client sends numbers, not a {type(value).__name__}")
        elif not (value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)):
            raise BadInput("a client sends only finite numbers")
        elif isinstance(value, Decimal) and max(len(value.as_tuple().digits), abs(value.adjusted())) > MOST_DIGITS:
            raise BadInput(f"a Decimal has at most {MOST_DIGITS:,} digits, and an exponent within ±{MOST_DIGITS:,}")
        else:
            yield Fraction(str(value))


def _is_possible(step: Step) -> bool:
    elements = step.size * (step.length if step.kind == Kind.SECRET_INPUT_IN_BITS else 1)
    return 0 < elements <= MAX_LENGTH and WHOLE <= step.fraction <= MOST_BITS and 0 <= step.length <= MOST_BITS


def _described(step: Step) -> str:
    return f"the program {_ANSWERS[step.kind][1].format(step.size)}{'s' * (step.size != 1)} here"


class Client:
    """Connects to the program that listens on `port`, and returns once that has accepted this client.

    For a deployment, give `config` and `key`; the id is the key's place among the clients there. For a local run, give
    any `id`, and the run's `Player-Data` as `folder` if it is not here. `timeout` bounds each wait; None is no bound.

    Each call answers one call of the program. BadInput leaves the exchange open for another try, while CheckFailed
    and PeerLost close the client.
    """

    def __init__(
        self,
        port: int,
        id: int | None = None,
        *,
        config: PathLike | None = None,
        key: PathLike | None = None,
        folder: PathLike = PASS_FOLDER,
        timeout: float | None = 600,
    ) -> None:
        if not isinstance(port, int) or not 0 < port < 1 << 16:
            raise BadInput(f"a port is from 1 to 65535, not {port!r}")
        if id is not None and not (isinstance(id, int) and 0 <= id < 1 << 63):
            raise BadInput(f"a client's id is an integer from 0 to 2^63 - 1, not {id!r}")
        if timeout is not None and not timeout > 0:
            raise BadInput(f"the timeout is a positive number of seconds, not {timeout}")
        self._timeout = timeout or math.inf
        self._next: Step | None = None
        if config is not None and key is not None:
            directory = client_calls.from_config(Path(config), Path(key))
            if id not in (None, directory.id):
                raise BadInput(f"{key} is client {directory.id}'s key in {config}, not client {id}'s")
            connected = client_calls.connect(lambda: directory, port, self._timeout)
        elif config is None and key is None:
            find = partial(client_calls.from_pass, Path(folder), port, id or 0)
            connected = client_calls.connect(find, port, self._timeout)
        else:
            raise BadInput("a client of a deployment needs both config and key")
        self.id, self._wires, self.prime = connected
        self._require(self.prime.bit_length() >= 8 * WORD, "the parties name a prime that no run has")
        self._width = -(-self.prime.bit_length() // 64) * WORD
        self._agreed(len(ACCEPTED), f"before the program accepted client {self.id}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        while self._wires:
            self._wires.pop().close()

    def send(self, *values: Any) -> None:
        """Secret inputs, for `receive_from_client` and `input_tensor_from_client`: numbers, lists or arrays."""
        step, numbers = self._input("send", values)
        if step.kind == Kind.SECRET_INPUT_IN_BITS:
            offset = 1 << step.length - 1
            numbers = [number + offset >> place & 1 for place in range(step.length) for number in numbers]
        sums = self._sums(2 * len(numbers))
        masks, squares = sums[: len(numbers)], sums[len(numbers) :]
        self._require([mask * mask % self.prime for mask in masks] == squares, "a party lied about an input's mask")
        self._tell([(number + mask) % self.prime for number, mask in zip(numbers, masks, strict=True)], self._width)

    def receive(self) -> list[Any]:
        """The secret outputs of one `reveal_to_clients`: integers, or floats for fixed-point numbers."""
        step = self._step("receive")
        self._next = None
        *sums, factor, guard, product = self._sums(2 * step.size + 3)
        values, tags = sums[: step.size], sums[step.size :]
        # One verdict for all parts: which of them failed could depend on the values.
        expected = [value * factor % self.prime for value in [*values, guard]]
        self._require(expected == [*tags, product], "a party lied about an output")
        return self._decoded(step, values, self.prime)

    def send_public(self, *values: Any) -> None:
        """Inputs that all parties see, for `read_from_socket`."""
        step, numbers = self._input("send_public", values)
        width, modulus = self._encoding(step)
        self._tell([number % modulus for number in numbers], width)

    def receive_public(self) -> list[Any]:
        """The values of one `write_to_socket`."""
        step = self._step("receive_public")
        self._next = None
        width, modulus = self._encoding(step)
        return self._decoded(step, self._numbers(self._agreed(step.size * width), width), modulus)

    # Numbers.

    def _encoding(self, step: Step) -> tuple[int, int]:
        return (WORD, 1 << 64) if step.kind in (Kind.WORD_INPUT, Kind.WORD_OUTPUT) else (self._width, self.prime)

    @staticmethod
    def _numbers(data: bytes, width: int) -> list[int]:
        return [int.from_bytes(data[start : start + width], "little") for start in range(0, len(data), width)]

    @staticmethod
    def _decoded(step: Step, residues: list[int], modulus: int) -> list[Any]:
        signed = [residue - modulus * (2 * residue >= modulus) for residue in residues]
        return signed if step.fraction == WHOLE else [number / (1 << step.fraction) for number in signed]

    def _input(self, method: str, values: Iterable[Any]) -> tuple[Step, list[int]]:
        """The step, and the integers that stand for the values in it."""
        step = self._step(method)
        try:
            exact = [*islice(_flattened(values), step.size + 1)]
        except RecursionError:
            raise BadInput("the values nest too deeply, or a list holds itself") from None
        if len(exact) != step.size:
            raise BadInput(f"{_described(step)}, not {len(exact)}{' or more' * (len(exact) > step.size)}")
        low, high = (
            (-(1 << step.length - 1), 1 << step.length - 1) if step.length else (-self.prime // 2 + 1, self.prime)
        )
        fraction, numbers = max(step.fraction, 0), []
        for place, value in enumerate(exact):
            if step.fraction == WHOLE and value.denominator != 1:
                raise BadInput(f"the value at index {place} is not an integer, and the program takes integers here")
            if step.kind == Kind.SECRET_BIT_INPUT and value not in (0, 1):
                raise BadInput(f"the value at index {place} is not 0 or 1")
            numbers.append(math.floor(value * (1 << fraction) + Fraction(1, 2)))
            if not low <= numbers[-1] < high:
                power = step.length - fraction - 1
                limits = f"the program's range [-2^{power}, 2^{power})" if step.length else "the field"
                raise BadInput(f"the value at index {place} is outside {limits}")
        self._next = None
        return step, numbers

    # Messages. A length always comes from a step that all parties have announced alike.

    def _step(self, method: str) -> Step:
        """What the program does next, which stays next until it is answered."""
        if not self._wires:
            raise BadInput("the client is closed")
        if self._next is None:
            kind, *details = STEP.unpack(self._agreed(STEP.size))
            if kind not in _ANSWERS:
                raise BadInput("the program is from a later release than this client")
            step = Step(Kind(kind), *details)
            self._require(_is_possible(step), "the parties announce a step that no program has")
            self._next = step
        if (answer := _ANSWERS[self._next.kind][0]) != method:
            raise BadInput(f"{_described(self._next)}; call {answer}, not {method}")
        return self._next

    def _require(self, holds: bool, cause: str) -> None:
        if not holds:
            self.close()
            raise CheckFailed(f"security check failed: {cause}")

    @contextmanager
    def _talking_to(self, party: int, when: str = "") -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()  # half a message has passed
            if not isinstance(error, Broken):
                raise
            cause = f"was silent for {self._timeout:g} s" if isinstance(error, Silent) else "closed the connection"
            raise PeerLost(f"party {party} {cause} {when}".strip()) from None

    def _hear(self, length: int, when: str = "") -> list[bytes]:
        messages = []
        for party, wire in enumerate(self._wires):
            with self._talking_to(party, when):
                messages.append(wire.receive(length, self._timeout))
        return messages

    def _agreed(self, length: int, when: str = "") -> bytes:
        messages = self._hear(length, when)
        self._require(len(set(messages)) == 1, "the parties told this client different things")
        return messages[0]

    def _sums(self, count: int) -> list[int]:
        shares = [self._numbers(message, self._width) for message in self._hear(count * self._width)]
        for party, own in enumerate(shares):
            self._require(max(own) < self.prime, f"party {party} sent a number that is not in the field")
        return [sum(column) % self.prime for column in zip(*shares, strict=True)]

    def _tell(self, residues: list[int], width: int) -> None:
        data = b"".join(residue.to_bytes(width, "little") for residue in residues)
        for party, wire in enumerate(self._wires):
            with self._talking_to(party):
                wire.send(data, self._timeout)
