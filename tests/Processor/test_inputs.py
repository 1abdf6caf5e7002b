"""Input files as people save them."""

import struct
from fractions import Fraction
from pathlib import Path

import pytest
from harness import compile_source, emulate, marbled, write_inputs, write_program
from hypothesis import given
from hypothesis import strategies as st

from marbled.errors import BadInput

INTEGERS = "print_ln('%s', sint.get_input_from(0, size=3).reveal())"
FRACTIONS = "print_ln('%s', sfix.get_input_from(0, size=3).reveal())"


@pytest.mark.parametrize(
    "text",
    [
        "12 -5 1000",
        "12\r\n-5\r\n1000\r\n",
        "\n\n  12\t-5 \n\n1000",
        "12, -5, 1000",
        "12,-5,1000",
        "12,\n-5,\n1000,\n",
        "12;-5;1000;",
        "12 ; -5 ;1000\n;;\n",
        "+12 -5 1e3",
        "12.0 -5.00 1.0E+03",
        "0xc -0X5 0x3E8",
        "012 -05 10000e-1",
    ],
)
def test_spellings_of_the_same_integers(text):
    result = emulate(INTEGERS, text)
    assert (result.lines, result.warnings) == (["[12, -5, 1000]"], [])


@pytest.mark.parametrize(
    "text", ["1.5 .25 -3.", "1.5,0.25,-3", "1.5, 25e-2; -3", "1.5E+00,0.25,-3", '"1.5","0.25","-3"']
)
def test_spellings_of_the_same_fractions(text):
    assert emulate(FRACTIONS, text).lines == ["[1.5, 0.25, -3]"]


def test_several_commas_that_cannot_group_digits_separate():
    assert emulate(INTEGERS, "1,20,3").lines == ["[1, 20, 3]"]


@pytest.mark.parametrize(
    ("source", "text", "message"),
    [
        (FRACTIONS, "1 2\n3,5", "input0, line 2: '3,5' is ambiguous"),
        (FRACTIONS, "1,5;2,5;3,5", "'1,5' is ambiguous"),
        (FRACTIONS, "1,234.5 1 1", "'1,234.5' is ambiguous"),
        (FRACTIONS, "-1.234,5 1 1", "'-1.234,5' is ambiguous"),
        (FRACTIONS, "1,5E+03 1 1", "is ambiguous"),
        (INTEGERS, "1,000,000", "'1,000,000' is ambiguous"),
        (INTEGERS, "1,,2,3", "'2' follows an empty cell"),
        (INTEGERS, "1;;2;3", "'2' follows an empty cell"),
        (INTEGERS, "1;2\r\n3;\r\n4;5", "line 2 ends in an empty cell"),
        (INTEGERS, "1, \n2, 3", "line 1 ends in an empty cell"),
        (INTEGERS, "1 2\n;3", "line 2: '3' follows an empty cell"),
        (INTEGERS, "salary\n1 2 3", "line 1: 'salary' is not a number"),
        (INTEGERS, "1 2 3%", "'3%' is not a number"),
        (INTEGERS, "1 2 -", "'-' is not a number"),
        (INTEGERS, "1 2 1e9999", "is not a number"),
        (INTEGERS, "1 2 \x1b[0m", r"'\?\[0m' is not a number"),
        (FRACTIONS, "1 2 nan", "'nan' is not a number"),
        (INTEGERS, "1 2 2.75", "'2.75' is not an integer"),
        (INTEGERS, "1 2 1e40", "does not fit the field of 128 bits"),
        (INTEGERS, "1 2 " + "9" * 5000, "is longer than 1000 characters"),
        (FRACTIONS, "1 2 16384", r"'16384' is outside the range \[-16384, 16384\)"),
        (INTEGERS, "1 2", "input0 has too few numbers: it ends after 2"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_input_names_the_program_line_and_its_own(source, text, message):
    with pytest.raises(BadInput, match=f"^test.mpc:1: .*{message}"):
        emulate(source, text)


@given(st.lists(st.decimals(-16383, 16383, places=7), min_size=3, max_size=3))
def test_decimals_round_to_the_nearest_step(numbers):
    expected = [(Fraction(number) * 2**16 + Fraction(1, 2)).__floor__() for number in numbers]
    assert emulate("print_ln('%s', sfix.get_input_from(0, size=3).v.reveal())", numbers).lines == [str(expected)]


def test_binary_inputs():
    source = """
        print_ln('%s %s', sint.get_input_from(0, binary=True).reveal(), sint.get_input_from(0, True, 2).reveal())
        print_ln('%s %s', sfix.get_input_from(0, binary=True).reveal(), sfix.get_input_from(0, True, 8).reveal())
    """
    data = struct.pack("<qhfd", -(2**63), -7, 1.5, -0.25)
    assert emulate(source, binary_inputs=[data]).lines == [f"{-(2**63)} -7", "1.5 -0.25"]
    with pytest.raises(BadInput, match="binary0 has too few numbers: it ends after 3"):
        emulate(source, binary_inputs=[data[:-1]])


def test_a_long_integer_warns_only_if_the_program_compares():
    assert emulate(INTEGERS, [2**63, 1, 2]).warnings == []
    comparing = "x = sint.get_input_from(0, size=3)\nprint_ln('%s', (x[1] < x[2]).reveal())"
    assert emulate(comparing, [2**63 - 1, -(2**63), 2]).warnings == []
    (warning,) = emulate(comparing, [2**63, 1, 2]).warnings
    assert warning.startswith(f"input0, line 1: '{2**63}' is beyond the bit length of 64")


def test_numbers_left_over_warn():
    assert emulate(INTEGERS, "1 000 2 3").warnings == ["input0 goes on after the 3 that the program read from it"]


def test_a_byte_order_mark_is_skipped_and_other_encodings_are_named():
    write_program(INTEGERS)
    Path("in.txt").write_text("1\r\n2\r3", encoding="utf-8-sig", newline="")
    assert marbled("run", "test.mpc", "--protocol", "emulate", "--input", "0=in.txt").stdout == "[1, 2, 3]\n"
    Path("in.txt").write_text("1 2 3", encoding="utf-16")
    done = marbled("run", "test.mpc", "--protocol", "emulate", "--input", "0=in.txt")
    assert done.returncode == 2 and "cannot read in.txt: it is not UTF-8" in done.stderr


def test_a_bad_input_is_found_before_any_preprocessing():
    write_program("""
        x = sint.get_random(size=10**6)
        for_range(10**6)(lambda i: x.update(x * x))
        print_ln('%s', x[0].reveal())
        @for_range(2)
        def _(i):
            print_ln('%s %s', sint.get_input_from(1).reveal(), sfix.get_input_from(1).reveal())
    """)
    write_inputs("", "1 1.5\n2.5 2")
    done = marbled("run", "test.mpc")
    assert (done.returncode, done.stdout) == (2, "")
    assert "test.mpc:6: Player-Data/Input-P1-0, line 2: '2.5' is not an integer" in done.stderr


def test_inputs_that_may_not_be_read_are_not_demanded():
    source = """
        first = sint.get_input_from(0)
        @for_range(5)
        def _(i):
            if_(sint.get_input_from(0).reveal() == 0)(break_loop)
        print_ln('%s %s', sint.get_input_from(0).reveal(), sint.get_input_from(1).reveal())
    """
    assert [(entry.party, entry.count) for entry in compile_source(source)[0].header.inputs] == [(0, 1), (1, 1)]
    assert emulate(source, [1, 0, 8], [9]).lines == ["8 9"]
