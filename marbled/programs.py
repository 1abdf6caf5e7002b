"""Finds a program by path or name, and compiles or loads it."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from Compiler.bytecode import MAGIC, Bytecode, encode
from Compiler.exceptions import CompilerError
from Compiler.program import Options, Program
from Compiler.source import compile_file, compile_function
from marbled import _native, console, files
from marbled.errors import BadInput

BYTECODE_SUFFIX = ".mbc"
LARGEST_PROGRAM = 1 << 31
_COMPILING = threading.RLock()  # standard output is redirected for all threads

# An installed package holds the examples, and a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
SHIPPED = _PACKAGE / "Programs" if (_PACKAGE / "Programs").is_dir() else _PACKAGE.parent / "Programs"


@dataclass
class Loaded:
    path: Path
    data: bytes
    compiled: Bytecode | None = None  # if it came from source
    seconds: float = 0.0
    last_party_place: str = ""


def find(name: str) -> Path:
    folders = [Path(), Path("Programs/Source"), SHIPPED / "Source"]
    for path in (folder / file for folder in folders for file in (name, f"{name}.mpc", f"{name}.py")):
        if path.is_file():
            return path
    examples = ", ".join(sorted(path.stem for path in folders[-1].glob("*.mpc")))
    raise BadInput(f"there is no program {name}, here or in Programs/Source; the shipped examples are {examples}")


def read(path: Path) -> bytes:
    return files.read(path, LARGEST_PROGRAM)


def verified(path: Path, data: bytes) -> _native.Program:
    try:
        return _native.Program(data)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def public_input_path(program_name: str) -> Path:
    return Path("Programs/Public-Input", Path(program_name).name)


def load(name: str, args: Sequence[str], options: Options) -> Loaded:
    path = find(name)
    data = read(path)
    if path.suffix == BYTECODE_SUFFIX or data.startswith(MAGIC):
        if args or options.bit_length or options.flow or not options.optimise:
            raise BadInput(f"{path} is already compiled, so it takes no arguments or compiler flags")
        return Loaded(path, data)
    if b"\0" in data:
        raise BadInput(f"{path} is neither Marbled bytecode nor UTF-8 text")
    return _compiled(path, args, lambda: compile_file(path, [name, *args], options), data)


def traced(body: Callable[..., object], args: Sequence[object], options: Options) -> Loaded:
    return _compiled(Path(getattr(body, "__name__", "function")), (), lambda: compile_function(body, options, args))


def _compiled(
    path: Path, args: Sequence[str], make: Callable[[], tuple[Bytecode, Program]], source: bytes = b""
) -> Loaded:
    began = time.perf_counter()
    try:
        with _COMPILING, redirect_stdout(sys.stderr):
            compiled, program = make()
    except CompilerError as error:
        raise BadInput(str(error)) from None
    for warning in dict.fromkeys(program.warnings):
        console.warn(warning)
    if args and not program.args_were_read and b"argv" not in source:
        console.warn(f"{path.name} never reads its arguments, so these have no effect: {' '.join(args)}")
    if program.public_inputs:
        public = public_input_path(program.name)
        public.parent.mkdir(parents=True, exist_ok=True)
        public.write_text("\n".join(program.public_inputs) + "\n")
    return Loaded(path, encode(compiled), compiled, time.perf_counter() - began, program.last_party_place)
