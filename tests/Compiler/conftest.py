"""Short ways to ask what a program computes, costs or refuses. A program's last line is the expression to show."""

import ast
import re
import textwrap

import pytest
from harness import compile_source, emulate

from Compiler.exceptions import CompilerError
from marbled.errors import ProgramFailed


def _showing(source):
    *before, last = textwrap.dedent(source).strip("\n").rstrip().split("\n")
    return "\n".join([*before, f"print_float_precision(17); print_ln('%s', reveal(({last})))"])


def _evaluate(source, *inputs, **options):
    result = emulate(_showing(source), *inputs, **options)
    assert not result.warnings
    shown = result.lines[-1]  # 32 digits are hex only in the binary field
    return ast.literal_eval(re.sub(r"\b[0-9a-f]{32}\b", r"0x\g<0>", shown) if "gf2n" in source else shown)


@pytest.fixture
def evaluate():
    """The last line's value, revealed, as Python numbers and lists."""
    return _evaluate


@pytest.fixture
def cost():
    """The triples, bits and rounds that the last line takes."""

    def measure(source, **options):
        report, idle = (emulate(_showing(text), **options).report for text in (source, "sint(0)"))
        return report["used"]["triples"], report["used"]["bits"], report["rounds"] - idle["rounds"]

    return measure


def _place(source, line):
    return rf"test\.mpc:{line or len(textwrap.dedent(source).strip().splitlines())}\b.*"


@pytest.fixture
def refused():
    """Asserts that compiling fails with the message, by default at the last line."""

    def check(source, message, line=None, **options):
        with pytest.raises(CompilerError, match=_place(source, line) + message):
            compile_source(source, **options)

    return check


@pytest.fixture
def stops():
    """Asserts that emulation fails with the message, by default at the last line."""

    def check(source, message, line=None, **options):
        with pytest.raises(ProgramFailed, match=_place(source, line) + message):
            emulate(source if line else _showing(source), **options)

    return check
