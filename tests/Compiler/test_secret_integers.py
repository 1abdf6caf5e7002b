import itertools
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
# Just below a power of two, just above one, and far from any, with no room for a statistical mask.
SMALL_PRIMES = [2**64 - 59, 2**63 + 29, 13835058055282163729]


def signed(bits):
    limit = 2 ** (bits - 1)
    return st.integers(-limit, limit - 1)


def edges(bits):
    limit = 2 ** (bits - 1)
    return sorted(
        {x for x in (-limit, 1 - limit, -limit // 3, -2, -1, 0, 1, 2, limit // 3, limit - 1) if -limit <= x < limit}
    )


def columns(pairs):
    return [list(column) for column in zip(*pairs, strict=True)]


def check_comparisons(evaluate, pairs, kinds=("sint", "sint"), **options):
    a, b = columns(pairs)
    source = f"a, b = {kinds[0]}({a}), {kinds[1]}({b})\n" + ", ".join(f"a {sign} b" for sign in COMPARISONS)
    assert evaluate(source, **options) == [[eval(f"({x}) {sign} ({y})") for x, y in pairs] for sign in COMPARISONS]


@pytest.mark.parametrize("left, right", [("sint", "sint"), ("sint", "cint"), ("regint", "sint"), ("", "sint")])
@given(a=signed(62), b=signed(62))
def test_arithmetic(evaluate, left, right, a, b):
    got = evaluate(f"a, b = {left}({a}), {right}({b})\na + b, a - b, a * b, -b, b.square(), b * 0")
    assert got == [a + b, a - b, a * b, -b, b * b, 0]


@pytest.mark.parametrize("bits", [1, 2, 3, 7, 32, 64, 100, 200])
def test_comparisons_at_the_ends(evaluate, bits):
    check_comparisons(evaluate, list(itertools.product(edges(bits), repeat=2)), bit_length=bits)


@pytest.mark.parametrize("kinds", [("sint", "sint"), ("sint", "cint"), ("regint", "sint")])
@settings(max_examples=15)
@given(pairs=st.lists(st.tuples(signed(64), signed(64)), min_size=2, max_size=20))
def test_comparisons(evaluate, kinds, pairs):
    check_comparisons(evaluate, pairs, kinds)


def test_comparison_of_its_own_length_takes_unsigned_numbers(evaluate):
    got = evaluate("a = sint([0, 255, 255])\na.less_than(sint([255, 0, 255]), 8), a.equal(255, 8), a < 2**80")
    assert got == [[1, 0, 0], [0, 1, 1], [1, 1, 1]]


@pytest.mark.parametrize("prime", SMALL_PRIMES)
def test_small_primes(evaluate, prime):
    bits = prime.bit_length() - 3
    values = edges(bits)
    check_comparisons(evaluate, list(itertools.product(values, repeat=2)), prime=prime)
    got = evaluate(
        f"x = sint({values})\nx >> 5, x % 8, x.bit_decompose()[-1], x >> sint(3), x.round({bits}, 2, True)", prime=prime
    )
    assert got == [
        [f(x) for x in values]
        for f in (lambda x: x >> 5, lambda x: x % 8, lambda x: x < 0, lambda x: x >> 3, lambda x: x + 2 >> 2)
    ]


@pytest.mark.parametrize("bits", [2, 5, 16, 64])
@pytest.mark.parametrize("kind", ["int", "regint", "sint"])
def test_shifts(evaluate, bits, kind):
    values, amounts = edges(bits), sorted({0, 1, bits // 2, bits - 1, bits})
    got = evaluate(
        f"x = sint({values})\n[(x >> n, x.mod2m(n), x[-1] << n) for n in map({kind}, {amounts})]",
        bit_length=bits,
        prime=2**255 - 19,
    )
    assert got == [[[x >> n for x in values], [x % 2**n for x in values], values[-1] << n] for n in amounts]


def test_unsigned_shifts_and_powers(evaluate):
    got = evaluate("""
        x, n = sint(255), sint([0, 5, 64])
        x.right_shift(4, 8, False), x.mod2m(4, 8, False), 2**n, 3 << n, 1000 >> n, sint(-2) ** n[:2], 3 ** n[1], x**0
    """)
    assert got == [15, 15, [1, 32, 2**64], [3, 96, 3 << 64], [1000, 31, 0], [1, -32], 243, 1]


@pytest.mark.parametrize("bits", [1, 2, 3, 8, 31, 64])
@pytest.mark.parametrize("kind", ["sint", "cint"])
def test_integer_division_at_the_ends(evaluate, bits, kind):
    pairs = [(x, y) for x, y in itertools.product(edges(bits), repeat=2) if y] * 2
    a, b = columns(pairs)
    got = evaluate(f"a, b = sint({a}), {kind}({b})\na.int_div(b), a.int_mod(b)", bit_length=bits)
    assert got == columns(itertools.starmap(divmod, pairs))


def test_integer_division_of_all_small_numbers(evaluate):
    pairs = [(x, y) for x in range(-32, 32) for y in range(-32, 32) if y]
    a, b = columns(pairs)
    assert evaluate(f"sint({a}).int_div(sint({b}), 6)") == [x // y for x, y in pairs]


@settings(max_examples=20)
@given(a=signed(64), b=(signed(64) | signed(8) | st.sampled_from([1, 8, 2**70 + 1])).filter(bool))
def test_integer_division_by_constants(evaluate, a, b):
    assert evaluate(f"sint({a}) // {b}, sint({a}) % {b}") == [a // b, a % b]


def test_integer_division_of_and_by_others(evaluate):
    got = evaluate("-7 // sint(2), cint(-7) % sint(2), sint(100).private_division(sint(7).reveal_to(1))")
    assert got == [-4, 1, 14]


def test_true_division(evaluate):
    got = evaluate("sint(10**9) / 10**6, sint(-10**9) / sint(10**6), 7 / sint(2), sint(7) / regint(-2), sint(7) / 0.5")
    assert got == pytest.approx([1000, -1000, 3.5, -3.5, 14], abs=2 / 2**16)


@pytest.mark.parametrize("m", ["3", "regint(3)", "sint(3)"])
def test_rounding_to_nearest(evaluate, m):
    values = list(range(-128, 128))
    assert evaluate(f"sint({values}).round(8, {m}, nearest=True)") == [x + 4 >> 3 for x in values]


@pytest.mark.parametrize("options", [{}, {"prime": SMALL_PRIMES[2]}])
def test_probabilistic_rounding_is_unbiased(evaluate, options):
    got, whole = evaluate("sint(-37, size=2000).round(40, 3), sint(-40, size=50).TruncPr(8, 3)", **options)
    assert set(got) == {-5, -4} and set(whole) == {-5}
    assert sum(got) / 2000 == pytest.approx(-37 / 8, abs=0.07)


@given(a=signed(64), count=st.integers(1, 70))
def test_bits(evaluate, a, count):
    got = evaluate(f"bits = sint({a}).bit_decompose({count})\nbits, sint.bit_compose(bits), cint.bit_compose(bits)")
    assert got == [[a >> i & 1 for i in range(count)], a % 2**count, a % 2**count]


def test_bits_of_vectors(evaluate):
    got = evaluate("bits = sint([5, -2]).bit_decompose(3)\nbits, sint.bit_compose(bits)")
    assert got == [[[1, 0], [0, 1], [1, 1]], [5, 6]]


@given(a=st.integers(0, 31), b=st.integers(0, 7), carry=st.integers(0, 1))
def test_adder(evaluate, a, b, carry):
    addends = f"sint({a}).bit_decompose(5), sint({b}).bit_decompose(3)"
    assert evaluate(f"sint.bit_compose(sint.bit_adder({addends}, {carry}, True))") == a + b + carry


def test_operators_of_comparison_results(evaluate):
    got = evaluate(
        "a, b = sint([0, 0, 1, 1]) > 0, sint([0, 1, 0, 1]) > 0\na & b, a | b, a ^ b, ~a, 1 ^ a, ~(a & b) | 0"
    )
    assert got == [[0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]


def test_selection(evaluate):
    got = evaluate("""
        x = sint([-3, 4])
        abs(x), x.min(1), x.max(sint(1)), (x[0] < 0).if_else([1, x[1]], [2, 3]), (x < 0).if_else(0.1, 0.3) == 0.1
    """)
    assert got == [[3, 4], [-3, 1], [1, 4], [1, 4], [1, 0]]


def test_vectors(evaluate):
    got = evaluate("""
        x, y = sint([1, 2, 3]), sint([4, 5, 6])
        parts = x.get_vector(1), x.get_vector(regint(1), 2), x.get_reverse_vector(), sint.concat([x, 7]), sint.zip(x, y)
        parts, x.prefix_sum(), sint.dot_product(x, y), sint.dot_product([2, y[0]], [x[1], 3]), sint.dot_product([], [])
    """)
    assert got == [[[2, 3], [2, 3], [3, 2, 1], [1, 2, 3, 7], [1, 4, 2, 5, 3, 6]], [1, 3, 6], 32, 16, 0]


@pytest.mark.parametrize("kind", ["sint", "sgf2n"])
def test_preprocessed_randomness(evaluate, kind):
    got = evaluate(f"""
        a, b, c = {kind}.get_random_triple(size=2)
        r, square = {kind}.get_random_square()
        s, inverse = {kind}.get_random_inverse()
        mask, known = {kind}.get_random_input_mask_for(1)
        a * b - c, r * r - square, s * inverse, mask - {kind}(known), (a * b).field_div(b) - a, a[0].reveal() == 0
    """)
    assert got == [[0, 0], 0, 1, 0, [0, 0], 0]


def test_random_integers_are_uniform(evaluate):
    counts = Counter(evaluate("sint.get_random_int(2, size=2000)"))
    assert sorted(counts) == [0, 1, 2, 3] and min(counts.values()) > 380


@pytest.mark.parametrize(
    "expression, message",
    [
        ("sint(2**63) < 0", "compared number is 9223372036854775808"),
        ("sint(0) == sint(-(2**63) - 1)", "compared number"),
        ("sint(600).less_than(0, 8)", "difference"),
        ("sint(2**63) >> 1", "shifted number"),
        ("sint(2**63) % 4", "reduced number"),
        ("sint(2**70).bit_decompose()", "decomposed number"),
        ("sint(128).round(8, 2)", "rounded number"),
        ("sint(1) >> regint(-1)", "negative"),
        ("sint(1) >> sint(-1)", "shift"),
        ("2 ** sint(-1)", "exponent"),
        ("sint(3) ** sint(-1)", "exponent"),
        ("sint(1) // sint(0)", "division by zero"),
        ("sint(1) / cint(0)", "division by zero"),
        ("sint(2**65) // 3", "dividend"),
    ],
)
def test_emulation_stops_out_of_range(stops, expression, message):
    stops(expression, message)


def test_the_prime_grows_with_literals_and_lengths(evaluate):
    assert evaluate(f"sint({2**200}) + 1, cint({-(2**127)})") == [2**200 + 1, -(2**127)]
    assert evaluate("program.set_bit_length(150)\nsint(2**70).square()") == 2**140
    assert evaluate("sfix.set_precision(80, 160)\n(sfix(sint(2**70)) + 1).v") == 2**150 + 2**80


@pytest.mark.parametrize("kind", ["sint", "regint"])
@pytest.mark.parametrize("bound", [1e6, 999999.5, -0.5])
def test_comparisons_with_floats_are_exact(evaluate, kind, bound):
    values = [-1, 0, 999999, 10**6, 2**63 - 1]
    got = evaluate(", ".join(f"{kind}({values}) {sign} {bound}" for sign in COMPARISONS))
    assert got == [[eval(f"{x} {sign} {bound}") for x in values] for sign in COMPARISONS]


def test_numpys_scalars_and_arrays(evaluate):
    got = evaluate("""
        import numpy as np
        sint(np.array([True, False])), np.int32(2) * sint(3), sfix(np.array([1.5, 2], np.float32)) * np.float64(0.5)
    """)
    assert got == [[1, 0], 6, [0.75, 1]]
