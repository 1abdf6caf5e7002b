"""Circuits by name, and the hash functions that run on them."""

from __future__ import annotations

from itertools import accumulate
from pathlib import Path
from typing import Any

from Compiler import util
from Compiler.circuits import bristol, netlist
from Compiler.exceptions import CompilerError
from Compiler.GC import aes, sha
from Compiler.GC.regions import circuit_of
from Compiler.GC.types import sbitvec
from Compiler.trace import current
from Compiler.types.bit_vectors import run_circuit
from Compiler.types.register import common_size

FOLDER = Path("Programs/Circuits")
# Each with the lengths of its inputs.
BUILT_IN: dict[str, tuple[Any, list[int]]] = {
    **{f"aes_{length}": (aes.encrypt, [length, 128]) for length in (128, 192, 256)},
    "sha256": (sha.compress, [512, 256]),
    "keccak_f": (sha.permute, [sha.KECCAK_BITS]),
}


def built_in(name: str) -> netlist.Circuit:
    function, lengths = BUILT_IN[name]
    return circuit_of(name, lambda *words: [function(*words)], lengths)


def _find(name: str) -> netlist.Circuit:
    path = FOLDER / f"{name}.txt"
    if path.is_file():
        return bristol.read(path)
    if name not in BUILT_IN:
        raise CompilerError(f"there is no file {path}, and the built-in circuits are {', '.join(BUILT_IN)}")
    return built_in(name)


class Circuit:
    """The circuit in `Programs/Circuits/<name>.txt`, or else the built-in one. Wire i is bit i of a number."""

    def __init__(self, name: str) -> None:
        known, self.name = current().traced, name
        if (Circuit, name) not in known:
            known[Circuit, name] = _find(name)
        self.circuit: netlist.Circuit = known[Circuit, name]

    def __call__(self, *inputs: Any) -> Any:
        """An sbitvec for each output. The elements of the inputs run side by side."""
        lengths = self.circuit.inputs
        if len(inputs) != len(lengths):
            raise CompilerError(f"the circuit {self.name} has {len(lengths)} inputs, not {len(inputs)}")
        words = [*map(_as_word, inputs, lengths)]
        for number, (word, length) in enumerate(zip(words, lengths, strict=True), 1):
            if word.n != length:
                raise CompilerError(f"input {number} of the circuit {self.name} has {length} bits, not {word.n}")
        common_size(*(word.size for word in words))
        bits = run_circuit(self.circuit, [word.bits for word in words])
        outputs, parts = sbitvec.over(bits, len(self.circuit.outputs)), self.circuit.output_lengths
        if len(parts) == 1:
            return outputs
        return tuple(outputs.rearranged(range(end - n, end)) for n, end in zip(parts, accumulate(parts), strict=True))

    run = __call__


def _as_word(value: Any, length: int) -> Any:
    if isinstance(value, list | tuple):
        return sbitvec.from_vec(value)
    return sbitvec(value, None if getattr(value, "is_binary", False) else length)


def sha256(x: Any) -> Any:
    """SHA-256 of the rows of `x`, first byte and highest bit first. The digest is one big-endian number."""
    rows = [*x.v, 1, *[0] * ((447 - x.n) % 512), *util.bit_decompose(x.n, 64)[::-1]]
    state, compress = sbitvec(sha.INITIAL_STATE, 256), Circuit("sha256")
    for first in range(0, len(rows), 512):
        state = compress(rows[first : first + 512][::-1], state)
    return state


def sha3_256(x: Any) -> Any:
    """SHA3-256 of the rows of `x`, first byte and lowest bit first, and so is the digest."""
    rate = sha.KECCAK_BITS - 512
    rows = [*x.v, 0, 1, 1, *[0] * (-(x.n + 4) % rate), 1]
    state, permute = sbitvec(0, sha.KECCAK_BITS), Circuit("keccak_f")
    for first in range(0, len(rows), rate):
        state = permute((state ^ sbitvec.from_vec(rows[first : first + rate])).reverse_bytes()).reverse_bytes()
    return state.resized(256)


def sha3_circuit(message_bytes: int) -> netlist.Circuit:
    """With the message and the digest each as one big-endian number."""
    return circuit_of("sha3_256", lambda x: [sha3_256(x.reverse_bytes()).reverse_bytes()], [8 * message_bytes])
