import hashlib
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

WORDS = st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), 2**63 - 1, -1, 0, 1])
OPERATORS = ["+", "-", "*", "//", "%", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="]
PRIME = 2**64 - 59


def wrapped(number):
    return (number + 2**63) % 2**64 - 2**63


@pytest.mark.parametrize("left, right", [("regint", "regint"), ("regint", ""), ("", "regint")])
@given(a=WORDS, b=WORDS.filter(bool))
def test_regint_is_python_wrapped_at_64_bits(evaluate, left, right, a, b):
    got = evaluate(", ".join(f"{left}({a}) {sign} {right}({b})" for sign in OPERATORS))
    assert got == [wrapped(eval(f"({a}) {sign} ({b})")) for sign in OPERATORS]


@pytest.mark.parametrize("left, right", [("cint", "cint"), ("cint", "regint"), ("regint", "cint"), ("", "cint")])
@given(a=WORDS, b=WORDS.filter(bool))
def test_cint_is_python(evaluate, left, right, a, b):
    got = evaluate(", ".join(f"{left}({a}) {sign} {right}({b})" for sign in OPERATORS), prime=2**255 - 19)
    assert got == [eval(f"({a}) {sign} ({b})") for sign in OPERATORS]


@pytest.mark.parametrize("kind", ["regint", "cint"])
@given(a=st.integers(-(2**30), 2**30), n=st.integers(0, 30))
def test_shifts_and_unary_operators(evaluate, kind, a, n):
    got = evaluate(f"""
        a, n = {kind}({a}), {kind}({n})
        a << n, a >> n, a << {n}, {a} >> n, {a} << n, 2**n, n.pow2(), a.mod2m(n), -a, ~a, abs(a), a.min(n), a.max(n)
    """)
    assert got == [a << n, a >> n, a << n, a >> n, a << n, 2**n, 2**n, a % 2**n, -a, ~a, abs(a), min(a, n), max(a, n)]


@pytest.mark.parametrize("kind", ["regint", "cint"])
def test_powers(evaluate, stops, kind):
    got = evaluate(f"[{kind}(-3) ** e for e in (0, 1, 7, regint(0), regint(7), cint(6))], 3 ** {kind}(5)")
    assert got == [[1, -3, -2187, 1, -2187, 729], 243]
    stops(f"{kind}(3) ** regint(-1)", "exponent")


def test_division_gives_fixed_point(evaluate):
    got = evaluate("cint(-7) / 2, regint(-7) / regint(2), 100000 / regint(50), cint(3 * 10**9) / 3, cint(1) / 0.25")
    assert got == [-3.5, -3.5, 2000, 10**9, 4]


@given(a=WORDS)
def test_bits(evaluate, a):
    got = evaluate(f"""
        word, field = regint({a}).bit_decompose(), cint({a}).bit_decompose()
        word, field, regint.bit_compose(word), cint.bit_compose(field), cint({a}).bit_decompose(3)
    """)
    bits = [a >> i & 1 for i in range(64)]
    assert got == [bits, bits, a, a % 2**64, bits[:3]]


@given(a=st.integers(1, PRIME - 1))
def test_field_operations(evaluate, a):
    inverse, symbol, digest = evaluate(f"x = cint({a})\ncint(1).field_div(x), x.legendre(), x.digest(4)", prime=PRIME)
    assert inverse * a % PRIME == 1
    assert symbol % PRIME == pow(a, PRIME // 2, PRIME)
    assert digest.to_bytes(4, "little") == hashlib.sha256(a.to_bytes(32, "little")).digest()[:4]


def test_conversions(evaluate):
    got = evaluate("cint(2**64 + 5).to_regint(), regint(2**64 - 1), cint(regint(-4)), cint([1, regint(2)]), cint()")
    assert got == [5, -1, -4, [1, 2], 0]
    assert evaluate("[cint(cfix(x)) for x in (2.75, -2.75, 2.25, 2.5, -2.5)], cint(11).round(8, 2)") == [
        [3, -3, 2, 3, -2],
        3,
    ]


def test_vectors(evaluate):
    got = evaluate("""
        v = regint.inc(10, 1, 2, 3)
        v, regint.inc(5, 0, 1, 1, 2), v[-1], v[regint(3)], v[::4], v.sum(), v.prefix_sum()[2], v[:2] < 2, len(v)
    """)
    assert got == [[1, 1, 1, 3, 3, 3, 5, 5, 5, 7], [0, 1, 0, 1, 0], 7, 3, [1, 3, 5], 34, 3, [1, 1], 10]


def test_public_randomness(evaluate):
    draws, shuffled = evaluate("regint.get_random(3, size=400), regint.inc(30).shuffle()")
    assert set(draws) == set(range(8))
    assert sorted(shuffled) == list(range(30)) != shuffled


def test_stack(evaluate):
    assert evaluate("regint.push(1)\nregint.push(regint(2))\nregint.pop(), regint.pop()") == [2, 1]


@pytest.mark.parametrize("kind", ["regint", "cint", "sint", "sgf2n", "cgf2n"])
def test_logic_on_bits(evaluate, kind):
    got = evaluate(f"""
        a, b = {kind}([0, 0, 1, 1]), {kind}([0, 1, 0, 1])
        a.bit_and(b), a.bit_or(b), a.bit_xor(b), a.bit_not(), a.half_adder(b), a.if_else(5, 6), a.cond_swap(5, 6)
    """)
    both, either, one = (list(map(f, [0, 0, 1, 1], [0, 1, 0, 1])) for f in (operator.and_, operator.or_, operator.xor))
    assert got == [both, either, one, [1, 1, 0, 0], [one, both], [6, 6, 5, 5], [[5, 5, 6, 6], [6, 6, 5, 5]]]


@pytest.mark.parametrize(
    "expression, message",
    [
        ("regint(1) // regint(0)", "division by zero"),
        ("cint(1) % 0", "division by zero"),
        ("cint(1) / cint(0)", "division by zero"),
        ("regint(1) << regint(-1)", "negative"),
        ("cint(1).field_div(0)", "zero"),
        ("regint([1, 2])[regint(2)]", "index"),
    ],
)
def test_failures(stops, expression, message):
    stops(expression, message)
