"""The binary types against plain Python, in both forms of their circuits."""

import operator
import random

import pytest
from harness import compile_source, emulate

from Compiler.exceptions import CompilerError
from marbled.errors import BadInput

FORMS = pytest.mark.parametrize("garbled", [False, True])


def wrapped(value, n):
    return (value + 2 ** (n - 1)) % 2**n - 2 ** (n - 1)


def operands(n, seed):
    edges = [0, 1, -1, 2 ** (n - 1) - 1, -(2 ** (n - 1))]
    chance = random.Random(seed)
    pairs = [(a, b) for a in edges for b in edges]
    pairs += [
        (wrapped(chance.getrandbits(n), n), wrapped(chance.getrandbits(chance.randint(1, n)), n)) for _ in range(40)
    ]
    return zip(*pairs, strict=True)


@FORMS
@pytest.mark.parametrize("n", [2, 7, 16, 65])
def test_integers_wrap_as_twos_complement(evaluate, n, garbled):
    a, b = operands(n, n)
    b = [y or 1 for y in b]
    names = ["add", "sub", "mul", "floordiv", "mod", "xor", "and_", "or_", "lt", "le", "gt", "ge", "eq", "ne"]
    source = f"""
        a, b = (sbitintvec.get_type({n}).get_input_from(party, size={len(a)}) for party in (0, 1))
        [getattr(operator, name)(a, b) for name in {names}]
    """
    for name, got in zip(names, evaluate(source, a, b, garbled=garbled), strict=True):
        assert got == [wrapped(getattr(operator, name)(x, y), n) for x, y in zip(a, b, strict=True)], name


@FORMS
@pytest.mark.parametrize(
    "expression",
    [
        "x+77",
        "5-x",
        "x*-6",
        "x*0",
        "x//7",
        "x//-3",
        "x//4",
        "100//(x|1)",
        "x%8",
        "x%5",
        "-x",
        "abs(x)",
        "x<<3",
        "x>>2",
        "x>>40",
        "~x",
        "x<0",
        "x>=-5",
        "x==-1",
        "x<40000",
        "x**3",
        "x<<(x&7)",
        "x>>(x&31)",
        "1-(x<0)",
        "(x<0)+(x<9)",
        "(x<0)*x",
        "(x<0)*9",
    ],
)
def test_an_integer_with_constants(evaluate, expression, garbled):
    values, _ = operands(16, 1)
    got = evaluate(f"x = sint.get_input_from(0, size={len(values)})\n{expression}", values, binary=16, garbled=garbled)
    assert got == [wrapped(eval(expression, {"x": x}), 16) for x in values]


@FORMS
@pytest.mark.parametrize(
    "expression",
    [
        "x*y",
        "x/y",
        "x*0.3",
        "x*-2",
        "x/7",
        "1/y",
        "x+0.25",
        "2-x",
        "abs(x)",
        "x*n",
        "n*x",
        "n/y",
        "n+x",
        "n+0.5",
        "n/3",
        "n*0.5",
        "x<y",
        "x>=n",
        "x*(x<y)",
    ],
)
def test_fixed_point(evaluate, expression, garbled):
    xs, ys, ns = [1.5, -2.75, 0, 90.5, -0.125], [0.25, 4, -8.5, 100.25, -3], [3, -7, 0, 100, -1]
    source = (
        f"x, y = (sfix.get_input_from(i, size=5) for i in (0, 1))\nn = sint.get_input_from(0, size=5)\n{expression}"
    )
    expected = [float(eval(expression, dict(zip("xyn", row, strict=True)))) for row in zip(xs, ys, ns, strict=True)]
    assert evaluate(source, xs + ns, ys, binary=32, garbled=garbled) == pytest.approx(expected, abs=2**-15)


@pytest.mark.parametrize(
    ("expression", "gates", "least_depth"), [("a + b", 63, 7), ("a < b", 64, 7), ("a == b", 63, 6), ("a * b", 4033, 17)]
)
def test_one_form_saves_gates_and_the_other_depth(expression, gates, least_depth):
    source = f"a, b = sint.get_input_from(0), sint.get_input_from(1)\nprint_ln('%s', ({expression}).reveal())"
    (garbled,), (shared,) = (compile_source(source, binary=64, garbled=form)[0].circuits for form in (True, False))
    assert garbled.and_gates <= gates and shared.depth <= least_depth


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "sint([3, -1, 4]).sum(), sint([3, -1, 4]).prefix_sum(), sint.dot_product(sint([1, 2]), sint([3, 4]))",
            [6, [3, 2, 6], 11],
        ),
        ("m = sint.Matrix(2, 2).assign([[1, 2], [3, -4]])\n(m * m).reveal_nested()", [[7, -6], [-9, 22]]),
        ("m = sfix.Matrix(1, 2).assign([[1.5, 2]])\nm.mul_trans(m)[0][0]", 6.25),
        (
            "m = sint.Matrix(3, 2).assign([[2, 9], [-1, 8], [2, 7]])\nm.sort()\nm.reveal_nested()",
            [[-1, 8], [2, 9], [2, 7]],
        ),
        ("a = sfix.Array(3).assign([2.5, -1, 0])\na.sort()\na[:]", [-1, 0, 2.5]),
        ("sint.Array(3).assign([5, 6, 7])[sint([2, 0])], util.max(sint([1, 9, -3]))", [[7, 5], 9]),
        ("function(lambda x, y: x * y)(sint([2, 3]), sfix(1.5))", [3, 4.5]),
        ("x = sint(1)\nfor_range(5)(lambda i: x.update(x * 2 + i))\nx", 58),
        (
            "(sint(1) < 2).if_else(7, -7), (sint(1) > 2).if_else(0.5, sfix(2)), sbit(1).cond_swap(sint(1), sint(2))",
            [7, 2, [2, 1]],
        ),
        ("x = sint(-5).reveal()\nx < 0, x + 1, regint(x), x / 2, sint(sfix(2.75))", [1, -4, -5, -2.5, 3]),
        (
            "sbitvec(sbits(2, 2)).demux(), sbits.bit_adder([sbit(1), sbit(1)], [sbit(1)], get_carry=True)",
            [4, [0, 0, 1]],
        ),
        (
            "b = sint(7).bit_decompose(4)\nsum(b), b[1] * 2, b[1] << 2, sint.bit_compose(b), sint(1).bit_not()",
            [3, 2, 4, 7, 0],
        ),
        (
            "sint(-1) == 2**32 - 1, sbits(7, 8).popcnt() + 1, 0.99 < sfix.get_random(1, 2, size=50).sum() / 50",
            [0, 4, 1],
        ),
        ("cint.Array(2).assign([-4, 9])[sint(0)], cfix.Array(2).assign([1, -2.5])[sint(1)]", [-4, -2.5]),
        ("regint((sfix(1) < 2).if_else(-7, 7).reveal())", -7),
        ("sint(personal(1, cint(-9))), sint(sint(4).reveal_to(0)), 2 ** sint(5), sint(cint(-3))", [-9, 4, 32, -3]),
    ],
)
def test_ordinary_programs_in_binary(evaluate, source, expected):
    assert evaluate(source, binary=32) == expected


def test_containers_of_different_lengths_do_not_overlap(evaluate):
    source = """
        arrays = [sbits.get_type(n).Array(3).assign_all(-1) for n in (3, 64, 5)]
        arrays[1].assign_all(0)
        [a[:] for a in arrays]
    """
    assert evaluate(source) == [[-1] * 3, [0] * 3, [-1] * 3]


@pytest.mark.parametrize(
    ("text", "message"), [("256", "does not fit 8 bits"), ("-129", "does not fit 8 bits"), ("1.5", "not an integer")]
)
def test_an_input_that_does_not_fit_is_named(text, message):
    with pytest.raises(BadInput, match=f"test.mpc:1: input0, line 1: '{text}' .*{message}"):
        emulate("print_ln('%s', sbits.get_type(8).get_input_from(0).reveal())", text)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sbits.get_type(4)(16)", "does not fit 4 bits"),
        ("sbits(1) < 2", "has no order"),
        ("cbits(sbit(1))", "reveal it first"),
        ("regint(sbit(1))", "reveal them first"),
        ("print_ln('%s', sbit(1))", "a secret cannot be printed"),
        ("if_(sbit(1))(lambda: None)", "must be public"),
        ("sbitvec([1, 2], 4) ^ sbitvec([1, 2, 3], 4)", "do not match"),
        ("sbitintvec.get_type(8).Array(3).secure_shuffle()", "shuffling binary values"),
    ],
)
def test_mistakes_are_named(source, message):
    with pytest.raises(CompilerError, match=message):
        compile_source(source)
