"""Conversions, the methods of the gadgets and the choice among them, and garbled functions."""

import dataclasses

import pytest
from harness import compile_source, emulate

from Compiler.exceptions import CompilerError
from marbled import choice
from marbled.errors import ProgramFailed

EDGES = [0, 1, -1, 5, -6, 2**62 - 1, -(2**62), 2**31, 12345678901]
(FREE_GARBLING,) = (
    dataclasses.replace(prices, bit_setup=0, garbled_gate=0, and_gate=1e-9, part=0, round=1, product=1e3)
    for prices in choice.prices("mascot", 2, "local")
)
METHODS = {"dabit": {"dabit": True}, "edabit": {"edabit": True}, "garbled": {"prices": [FREE_GARBLING]}}


def bit_counts(source, **options):
    counts = compile_source(source, **options)[0].header.bit_counts
    return counts.materials | {"edaBits": sum(counts.edabits.values())}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "expression", ["x < 5", "x >= -6", "x == -1", "x >> 1", "x >> 33", "x % 2", "x % 1024", "abs(x)"]
)
def test_every_method_agrees_with_python(evaluate, method, expression):
    got = evaluate(f"x = sint.get_input_from(0, size={len(EDGES)})\n{expression}", EDGES, **METHODS[method])
    assert got == [eval(expression, {"x": x}) for x in EDGES]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_decomposes_and_divides(evaluate, method):
    bits, quotient = evaluate("sint(-6).bit_decompose(4), sfix(-7.5) / sfix(2.25)", **METHODS[method])
    assert bits == [0, 1, 0, 1] and quotient == pytest.approx(-7.5 / 2.25, abs=2**-14)


def test_the_choice_follows_the_batch_and_the_link():
    def chosen(source, network="local"):
        counts = bit_counts(source, prices=choice.prices("mascot", 2, network))
        return "garbled" if counts["garbled AND gates"] else "edabit" if counts["edaBits"] else "field"

    def batch(size):
        return f"print_ln('%s', (sint(1, size={size}) < 2).reveal())"

    chain = "x = sint(1)\nfor_range(500)(lambda i: x.update(x < 2))\nprint_ln('%s', x.reveal())"
    assert [chosen(batch(1)), chosen(batch(2000)), chosen(chain, "wan")] == ["field", "edabit", "garbled"]
    assert compile_source(batch(1), prices=choice.prices("mascot", 2, "local"))[0].header.prime_bits == 107
    forced = bit_counts(batch(2000), dabit=True, prices=choice.prices("mascot", 2, "local"))
    assert forced["edaBits"] == 0 < forced["daBits"]


@pytest.mark.parametrize("prime", [None, 18446744073693429761])
def test_a_round_trip_through_bits(evaluate, prime):
    source = "x = sbitintvec.get_type(16)(sint([-300, 0, 32767]))\nx, sint(x), sfix(sbitfixvec(sfix(-2.5)))"
    assert evaluate(source, prime=prime) == [[-300, 0, 32767], [65236, 0, 32767], -2.5]


def test_bits_of_the_binary_field(evaluate):
    source = f"x = sbitvec(sgf2n([{2**127 + 5}, 6]), 128)\nsgf2n(x ^ 1), sbits.get_type(4)(sgf2n(0x17))"
    assert evaluate(source) == [[2**127 + 4, 7], 7]


def test_a_garbled_function_takes_and_returns_every_kind(evaluate):
    source = """
        @garbled(bit_length=20)
        def f(numbers, scale, flag, public, times=1):
            total = sint(0)
            @for_range(len(numbers))
            def _(i):
                total.iadd(numbers[i] * times)
            return total, [total * scale, total < public], ~flag, numbers[:] - 1
        f(sint.Array(3).assign([5, -9, 1]), sfix(1.5), sbit(0), regint(-7), times=2)
    """
    assert evaluate(source) == [-6, [-9, 0], 1, [4, -10, 0]]


def test_a_garbled_function_is_one_circuit_whatever_its_calls():
    source = "f = garbled(lambda x: x * x + 1)\nprint_ln('%s', [f(sint(i)).reveal() for i in range(3)])"
    compiled, _ = compile_source(source)
    (circuit,) = compiled.circuits
    assert compiled.header.bit_counts.materials["garbled AND gates"] == 3 * circuit.and_gates


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x + outer", "as arguments"),
        ("x + cells[0]", "containers as arguments"),
        ("x + x.reveal()", "cannot take inputs, reveal or print"),
        ("x + sint.get_input_from(0)", "cannot take inputs"),
        ("5", "returns secrets"),
    ],
)
def test_what_a_garbled_function_cannot_do(body, message):
    with pytest.raises(CompilerError, match=message):
        compile_source(f"outer, cells = sbitintvec(1), sbitintvec.Array(1)\ngarbled(lambda x: {body})(sint(1))")


def test_a_garbled_function_cannot_write_to_an_argument():
    with pytest.raises(CompilerError, match="cannot write to its arguments"):
        compile_source("garbled(lambda a: a.assign_all(1)[0])(sint.Array(2))")


def test_emulation_finds_an_argument_beyond_the_bit_length():
    with pytest.raises(ProgramFailed, match=r"the argument is 200, outside the range \[-128, 128\)"):
        emulate("print_ln('%s', garbled(bit_length=8)(lambda a: a > 0)(sint(200)).reveal())")
