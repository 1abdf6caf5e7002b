"""`marbled circuit`: a binary program, or a built-in circuit, as a Bristol Fashion file."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from Compiler import circuit
from Compiler.circuits import bristol, flatten
from Compiler.circuits.netlist import Circuit
from Compiler.exceptions import CompilerError
from Compiler.program import Options, Program
from Compiler.source import trace_file
from Compiler.trace import recording
from marbled import programs
from marbled.errors import BadInput

NAMES = (*circuit.BUILT_IN, "sha3_256")
SHA3_BYTES, MOST_SHA3_BYTES = 32, 1 << 15


def _built_in(name: str, args: Sequence[str], options: Options) -> Circuit:
    with recording(Program([name], options).trace):
        if name in circuit.BUILT_IN:
            if args:
                raise BadInput(f"the circuit {name} takes no arguments")
            return circuit.built_in(name)
        length = " ".join(args) or str(SHA3_BYTES)
        if not (length.isdecimal() and 0 < int(length) <= MOST_SHA3_BYTES):
            raise BadInput(f"{name} takes the message's length, from 1 to {MOST_SHA3_BYTES} bytes, not {length}")
        return circuit.sha3_circuit(int(length))


def export(name: str, args: Sequence[str], options: Options, output: Path) -> Circuit:
    try:
        if name in NAMES:
            made = _built_in(name, args, options)
        else:
            path = programs.find(name)
            if output.exists() and output.samefile(path):
                raise BadInput(f"the circuit would overwrite the source {output}")
            with redirect_stdout(sys.stderr):
                made, _ = trace_file(path, [name, *args], options, flatten.of_program)
    except CompilerError as error:
        raise BadInput(f"{error.place}: {error}" if error.place else str(error)) from None
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w") as file:
        file.writelines(f"{line}\n" for line in bristol.lines(made))
    return made
