"""`util` and `program`."""

from pathlib import Path

import pytest

from Compiler import util


@pytest.mark.parametrize("kind", ["int", "regint", "cint", "sint"])
def test_helpers_take_any_integer(evaluate, kind):
    got = evaluate(f"""
        x, one, zero = {kind}(-12), {kind}(1), {kind}(0)
        choices = util.if_else(one, 2, 3), util.cond_swap(one, 2, 3), util.cond_swap(zero, [1, 2], [3, 4])
        logic = util.bit_and(one, 0), util.or_op(0, one), util.bit_xor(one, one), util.bit_not(zero, 1)
        bits = util.bit_decompose(x, 5), util.bit_compose([zero, one, one]), util.pow2([one, zero, one])
        shifts = util.mod2m(x, 3, 8, True), util.right_shift(x, 3, 8), util.trunc_zeros(x, 2), util.pow2_value(one)
        order = util.greater_than(x, 0, 8) + 0, util.greater_than(0, x, 8) + 0, util.max(x, 0), util.min([5, x, one])
        choices, logic, bits, shifts, order
    """)
    assert got == [
        [2, [3, 2], [[1, 2], [3, 4]]],
        [0, 1, 0, 1],
        [[0, 0, 1, 0, 1], 6, 32],
        [4, -2, -3, 2],
        [0, 1, 0, -12],
    ]


@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_extremes_of_vectors_and_arrays(evaluate, count):
    values = [3, -1, 4, 1, -5, 9, 2, 6][:count]
    assert evaluate(f"util.max(sint({values})), util.min(Array.create_from(sfix({values})))") == [
        max(values),
        min(values),
    ]


def test_round_to_int(evaluate):
    assert evaluate("[util.round_to_int(x) for x in (2.6, sfix([2.4, -2.6]), cfix(2.5), sint(4))]") == [
        3,
        [2, -3],
        3,
        4,
    ]


def test_plain_python_helpers():
    assert [util.log2(x) for x in (1, 2, 3, 2**70 + 1, 0.3)] == [0, 1, 2, 71, -1]
    assert util.tree_reduce(lambda a, b: f"({a}{b})", "abcde") == "(((ab)(cd))e)"
    assert list(util.series([1, 2, 3])) == [0, 1, 3, 6]
    assert list(util.irepeat("ab", 2)) == list("aabb")
    assert [util.untuplify(util.tuplify(x)) for x in (1, [1], [1, 2])] == [1, 1, (1, 2)]
    assert util.is_zero(0.0) and util.is_one(1) and util.is_all_ones(7, 3) and not util.is_constant(1.0)


def test_settings(evaluate):
    source = """
        program.options_from_args()
        program.set_bit_length(100)
        program.security = 50
        program.curr_tape.start_new_basicblock()
        sint(2**98) > 0, program.security, int(program.use_edabit()), program.use_split(), len(program.args)
    """
    assert evaluate(source, args=["edabit", "split4"]) == [1, 50, 1, 4, 3]


def test_a_program_asks_for_a_larger_prime(evaluate):
    assert evaluate("program.curr_tape.require_bit_length(190)\nsint(2**60) ** 3") == 2**180


def test_load_int_changes_a_value_in_place(evaluate):
    assert evaluate("x, n = sfix(), sint()\nx.load_int(3), n.load_other(cint(4))\nx, n") == [3, 4]


def test_a_programs_own_module_is_imported_afresh(evaluate):
    Path("constants.py").write_text("from Compiler.library import *\nseven = sint(7)\n")
    assert [evaluate(f"x = sint({n}) + 1\nfrom constants import seven\nseven + x") for n in (1, 2)] == [9, 10]
