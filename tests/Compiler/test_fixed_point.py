import itertools
import math
import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

PRECISIONS = [(16, 31), (4, 22), (8, 16), (0, 12), (14, 15), (20, 41), (32, 64)]
STEP = 2**-16


def precision(f, k, nearest=False):
    return f"sfix.set_precision({f}, {k}); cfix.set_precision({f}, {k}); sfix.round_nearest = {nearest}\n"


def samples(k, count=14):
    """Representations of every magnitude, and the ends of the range."""
    draw, limit = random.Random(k), 2 ** (k - 1)
    spread = [draw.choice([-1, 1]) * draw.getrandbits(draw.randrange(1, k)) for _ in range(count)]
    return [-limit, limit - 1, limit // 2, -limit // 2, limit // 2 - 1, -3, -1, 0, 1, 2, *spread]


def errors(evaluate, f, k, sign, kinds, exact, nearest=False, **options):
    """How many steps `a sign b` is off, for the pairs whose result is in range."""
    pairs = [(a, b) for a, b in itertools.product(samples(k), repeat=2) if b and abs(exact(a, b)) < 2 ** (k - 1) - 2]
    a, b = (f"{kind}._new({list(side)})" for kind, side in zip(kinds, zip(*pairs, strict=True), strict=True))
    got = evaluate(precision(f, k, nearest) + f"({a} {sign} {b}).v", **options)
    return [result - exact(*pair) for result, pair in zip(got, pairs, strict=True)]


@pytest.mark.parametrize("f, k", PRECISIONS)
@pytest.mark.parametrize("kinds", [("sfix", "sfix"), ("cfix", "sfix"), ("cfix", "cfix")])
@pytest.mark.parametrize("nearest", [False, True])
def test_products(evaluate, f, k, kinds, nearest):
    off = errors(evaluate, f, k, "*", kinds, lambda a, b: Fraction(a * b, 2**f), nearest)
    is_exact = nearest or "sfix" not in kinds
    assert all(-0.5 < error <= 0.5 if is_exact else abs(error) < 1 for error in off)


@pytest.mark.parametrize("f, k", PRECISIONS)
@pytest.mark.parametrize("kinds", list(itertools.product(["sfix", "cfix"], repeat=2)))
@pytest.mark.parametrize("nearest", [False, True])
def test_quotients(evaluate, f, k, kinds, nearest):
    off = errors(evaluate, f, k, "/", kinds, lambda a, b: Fraction(a * 2**f, b), nearest)
    assert max(map(abs, off)) <= (0.5 if "sfix" not in kinds else 1 if nearest else 1.5)


@pytest.mark.parametrize("prime", [2**64 - 59, 13835058055282163729])
def test_primes_of_64_bits(evaluate, refused, prime):
    assert (
        max(map(abs, errors(evaluate, 16, 31, "*", ["sfix"] * 2, lambda a, b: Fraction(a * b, 2**16), prime=prime))) < 1
    )
    assert (
        max(map(abs, errors(evaluate, 8, 16, "/", ["sfix"] * 2, lambda a, b: Fraction(a * 256, b), prime=prime))) < 1.5
    )
    got = evaluate("x = sfix([1.5] * 20)\nx.dot(x), x[0] / 3, x[0] * 0.1, x[0] < 2, x[0] / cfix(0.5)", prime=prime)
    assert got == pytest.approx([45, 0.5, 0.15, 1, 3], abs=2 * STEP)
    refused("sfix(1) / sfix(3)", "needs a prime", prime=prime)


@pytest.mark.parametrize("kind", ["sfix", "cfix"])
@pytest.mark.parametrize("constant", [3, -7, 1000, 10**6, 10**12, 0.1, -2.5, 1e-3, 1e-7, math.pi, Fraction(2, 3)])
def test_constants_keep_their_accuracy(evaluate, kind, constant):
    exact = Fraction(str(constant))
    for sign, factor in (("*", exact), ("/", 1 / exact)):
        values = [x for x in samples(31) if abs(x * factor) < 2**30 - 2]
        got = evaluate(f"from fractions import Fraction\n[*({kind}._new({values}) {sign} {constant!r}).v]")
        assert max(abs(result - x * factor) for result, x in zip(got, values, strict=True)) < 1.5


def test_a_sum_beyond_the_range_divides_back_into_it(evaluate):
    got = evaluate("total = sfix(16000.5, size=3000).sum()\ntotal / 3000, total * 0.0001")
    assert got == pytest.approx([16000.5, 4800.15], abs=1.5 * STEP)


@pytest.mark.parametrize("f, k", PRECISIONS)
@pytest.mark.parametrize("kinds", [("sfix", "sfix"), ("cfix", "sfix"), ("cfix", "cfix")])
def test_comparisons_and_sums(evaluate, f, k, kinds):
    a, b = map(list, zip(*itertools.product(samples(k, 0), repeat=2), strict=True))
    expressions = ["a < b", "a <= b", "a > b", "a >= b", "a == b", "a != b", "a + b", "a - b"]
    shown = ", ".join(text if "+" not in text and "-" not in text else f"({text}).v" for text in expressions)
    got = evaluate(precision(f, k) + f"a, b = {kinds[0]}._new({a}), {kinds[1]}._new({b})\n{shown}")
    assert got == [[eval(text, {"a": x, "b": y}) for x, y in zip(a, b, strict=True)] for text in expressions]


@given(x=st.decimals(-16383, 16383, places=6))
def test_literals_and_inputs_round_to_nearest(evaluate, x):
    expected = math.floor(Fraction(x) * 2**16 + Fraction(1, 2))
    assert evaluate(f"sfix({x}).v, cfix({x}).v, sfix.get_input_from(0).v", [x]) == [expected] * 3


@pytest.mark.parametrize("other", ["3", "3.0", "regint(3)", "cint(3)", "sint(3)", "cfix(3)", "MemValue(sfix(3))"])
@pytest.mark.parametrize("kind", ["sfix", "cfix"])
def test_operands_of_every_type(evaluate, kind, other):
    got = evaluate(
        f"x, y = {kind}(-1.5), {other}\nx + y, y + x, x - y, y - x, x * y, y * x, x / y, y / x, x < y, y < x"
    )
    assert got == pytest.approx([1.5, 1.5, -4.5, 4.5, -4.5, -4.5, -0.5, -2, 1, 0], abs=1.5 * STEP)


def test_mixed_precisions_take_the_finer_step_and_the_wider_range(evaluate):
    got = evaluate("""
        wide, fine = sfix(10000.5), sfix(2**-20, k=24, f=20)
        wide + fine, wide > fine, wide * fine, fine / sfix(0.5), sfix(fine * 2**10), sfix(1, k=64, f=32) + cfix(0.5)
    """)
    assert got == pytest.approx([10000.5 + 2**-20, 1, 10000.5 / 2**20, 2**-19, 2**-10, 1.5], abs=1.5 * 2**-20)


def test_a_value_keeps_its_precision(evaluate):
    got = evaluate("""
        x = sfix(1.5)
        cells, cell = Array.create_from(x), MemValue(x)
        sfix.set_precision(20)
        x * x, x.f, cells[0], cell.read(), sfix(x).f, sfix.k, cfix.f
    """)
    assert got == [2.25, 16, 1.5, 1.5, 20, 40, 16]


def test_precision_from_arguments(evaluate):
    source = "sfix.set_precision_from_args(program)\nsfix.f, cfix.k, int(sfix.round_nearest)"
    assert evaluate(source, args=["f20", "k41", "nearest"]) == [20, 41, 1]


@pytest.mark.parametrize("kind", ["sfix", "cfix"])
def test_powers_and_selection(evaluate, kind):
    got = evaluate(f"""
        x = {kind}(-2.5)
        x**0, x**3, x**-2, x ** regint(9), x ** sint(2), abs(x), x.min(1), x.max(1), x.compute_reciprocal(), x.square()
    """)
    assert got == pytest.approx([1, -15.625, 0.16, (-2.5) ** 9, 6.25, 2.5, -2.5, 1, -0.4, 6.25], abs=1.5 * STEP)


def test_a_dot_product_is_rounded_once(evaluate):
    got = evaluate("""
        sfix.round_nearest = True
        x = sfix(2**-9, size=8)
        mixed = sfix.dot_product([x[0], x[0], x[0], 0.5], [3, x[0] * 4, cfix(2), sint(1)])
        x.dot(x), sfix.dot_product(list(x), list(x)), mixed, mixed.f, sfix.dot_product(sint([1, 2]), x[:2])
    """)
    assert got == [2**-15, 2**-15, 5 / 512 + 2**-16 + 0.5, 16, 3 / 512]


def test_conversions(evaluate):
    got = evaluate("""
        sfix.round_nearest = True
        sint(sfix([9.75, -0.5, 0.5])), sfix.from_sint(sint(3)), sfix([1, 0.5, sint(2)]), sfix(-1).bit_decompose()[15:17]
    """)
    assert got == [[10, 0, 1], 3, [1, 0.5, 2], [0, 1]]


@pytest.mark.parametrize("public", [False, True])
def test_random_numbers_fill_their_bounds(evaluate, public):
    draws = evaluate(f"sfix.get_random(-1, 2, public_randomness={public}, size=1000)")
    assert -1 <= min(draws) < -0.9 and 1.9 < max(draws) <= 2
    assert sum(draws) / 1000 == pytest.approx(0.5, abs=0.17)


@pytest.mark.parametrize(
    "expression, message",
    [
        ("sfix(128) * sfix(128)", "result is 16384"),
        ("cfix(128) * cfix(128)", "result, a cfix, is 16384"),
        ("sfix(16000) * 1.5", "result is 24000"),
        ("sfix(16000) / 0.5", "32000"),
        ("sfix(16000) + 384 > 0", "compared number is 16384"),
        ("sfix(16000) * 2", "revealed number is 32000"),
        ("sfix(1000) / sfix(0.01)", "quotient"),
        ("sfix(1000) / cfix(0.01)", "quotient"),
        ("sfix(sint(20000)) / sfix(2)", "dividend is 20000"),
        ("sfix(1) / sfix(0)", "division by zero"),
        ("cfix(1) / cfix(0)", "division by zero"),
    ],
)
def test_emulation_stops_out_of_range(stops, expression, message):
    stops(expression, message)


def test_a_type_with_its_own_precision(evaluate):
    got = evaluate("fine = sfix.get_prec_type(20, 40)\nfine.Array(1).assign([2**-20])[0] * 4, sfix.f, 1.5 ** regint(2)")
    assert got == [2**-18, 16, 2.25]
