import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

ONES = 2**128 - 1
ELEMENTS = st.integers(0, ONES) | st.sampled_from([0, 1, 2**127, ONES])


def times(a, b):
    product = 0
    for i in reversed(range(128)):
        product = product << 1 ^ (a if b >> i & 1 else 0)
        product ^= 2**128 + 0x87 if product >> 128 else 0
    return product


@pytest.mark.parametrize(
    "left, right", [("sgf2n", "sgf2n"), ("cgf2n", "sgf2n"), ("sgf2n", ""), ("cgf2n", "cgf2n"), ("", "cgf2n")]
)
@settings(max_examples=15)
@given(a=ELEMENTS, b=ELEMENTS.filter(bool))
def test_operators(evaluate, left, right, a, b):
    *got, quotient = evaluate(
        f"a, b = {left}({a}), {right}({b})\na + b, a - b, a ^ b, a * b, a & b, a | b, a == b, a != b, a / b"
    )
    assert got == [a ^ b, a ^ b, a ^ b, times(a, b), a & b, a | b, a == b, a != b]
    assert times(quotient, b) == a


@pytest.mark.parametrize("kind", ["sgf2n", "cgf2n"])
@settings(max_examples=15)
@given(a=ELEMENTS, n=st.integers(0, 127))
def test_bits_and_powers(evaluate, kind, a, n):
    got = evaluate(f"""
        a = {kind}({a})
        spaced = a.bit_decompose(8, 2)
        -a, ~a, a >> {n}, a**3, a == a, {kind}.bit_compose(a.bit_decompose()), spaced, {kind}.bit_compose(spaced, 2)
    """)
    assert got == [a, a ^ ONES, a >> n, times(a, times(a, a)), 1, a, [a >> i & 1 for i in (0, 2, 4, 6)], a & 0x55]


def test_left_shifts(evaluate):
    got = evaluate("sgf2n(3) << 127, sgf2n(3) << regint(127), sgf2n(1) << cint(128), cgf2n(3) << 127")
    assert got == [2**127 + 0x87, 2**127 + 0x87, 0x87, 2**127]


def test_short_comparisons_and_shifts(evaluate):
    got = evaluate("x = sgf2n([0x1F, 0x2E])\nx.equal(0xF, 4), x.not_equal(0xF, 4), x.right_shift(2, 4), x >> 128")
    assert got == [[1, 0], [0, 1], [3, 3], [0, 0]]


def test_conversions_inputs_and_containers(evaluate):
    got = evaluate(
        """
        m = sgf2n.Matrix(2, 2).input_from(0)
        regint(cgf2n(5)), cint(cgf2n(5)), sgf2n(regint(6)) * cint(3), m * m, sgf2n.dot_product(m[0], m[1])
    """,
        "1 2 3 0x4",
    )
    assert got == [5, 5, 10, [[7, 10], [15, 22]], 11]
