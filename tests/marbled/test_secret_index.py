"""Reading an Array at a secret index."""

import json
from pathlib import Path

import pytest
from harness import ROOT, compile_source, emulate, emulate_bytecode, marbled, write_inputs, write_program

from Compiler.exceptions import CompilerError
from marbled.errors import ProgramFailed


@pytest.mark.parametrize("length", [1, 2, 3, 8, 13])
@pytest.mark.parametrize("kind", ["sint", "cint", "regint", "sfix", "cfix"])
def test_every_cell_of_every_type(length, kind):
    step = 0.25 if "fix" in kind else 7
    cells = [(i - 2) * step for i in range(length)]
    source = f"""
        table = {kind}.Array({length}).assign({cells})
        @for_range_opt({length})
        def _(i):
            print_ln('%s', table[sint(i)].reveal())
    """
    assert [float(line) for line in emulate(source).lines] == cells


def test_a_vector_of_indices():
    source = "print_ln('%s', sint.Array(5).assign([5, 6, 7, 8, 9])[sint([4, 0, 4])].reveal())"
    assert emulate(source).lines == ["[9, 5, 9]"]


@pytest.mark.parametrize("index", [-1, 5, 8, 2**70])
def test_emulation_finds_an_index_out_of_range(index):
    with pytest.raises(ProgramFailed, match=f"test.mpc:1: the secret index {index} is out of range for a length of 5"):
        emulate("print_ln('%s', sint.Array(5)[sint.get_input_from(0)].reveal())", [index])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sint.Array(4)[sfix(1)]", "must be an sint"),
        ("sgf2n.Array(4)[sint(1)]", "integers or fixed-point"),
        ("sint.Array(4)[sint(1)] = 1", "must be public"),
        ("sint.Matrix(4, 4)[sint(1)]", "must be public"),
        ("cint.Array(2**24 + 1)[sint(1)]", "at most 2\\^24"),
    ],
)
def test_what_cannot_be_read_says_why(source, message):
    with pytest.raises(CompilerError, match=message):
        compile_source(source)


def test_the_stored_sample_still_runs():
    assert emulate_bytecode((ROOT / "tests/samples/secret-index-v1.mbc").read_bytes(), [[5]]).lines == ["25"]


def read(length, index, *words):
    write_inputs([index])
    write_program(f"""
        table = cint.Array({length}).assign_vector(cint(regint.inc({length})) * 3)
        index = sint.get_input_from(0)
        print_ln('%s', table[index * index].reveal())
    """)
    done = marbled("run", "test.mpc", "--report", "report.json", *words)
    assert done.stdout == f"{3 * index * index}\n", done.stderr
    return json.loads(Path("report.json").read_text())


def test_two_passive_parties_send_a_few_bytes_for_each_bit_of_the_length():
    short, long = (read(2**bits, 31, "--protocol", "semi")["bytes"] for bits in (10, 20))
    assert long - short < 10 * 200


@pytest.mark.parametrize("words", [("mascot",), ("semi", "-N", 3), ("lowgear",)])
def test_other_protocols_read_through_a_demultiplexer(words):
    assert read(300, 17, "--protocol", *words)["used"]["one_hots"] == 1
