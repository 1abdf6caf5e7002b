"""`marbled cost` beside real runs."""

import json
import sys
from pathlib import Path

import pytest
from harness import compile_source, marbled, write_inputs, write_program

from Compiler.passes import by_line
from marbled import cost, local_run, programs
from marbled.errors import BadInput
from marbled.local_run import Settings

INPUTS = "x, y = sint.get_input_from(0), sint.get_input_from(1)\n"
SMALL = INPUTS + "print_ln('%s %s', (x * y).reveal(), (x < y).reveal())"
# Every maker of the fields, and through the conversions those of bits.
EVERYTHING = (
    INPUTS
    + """
program.use_edabit(True)
g = sgf2n.get_input_from(1)
bit = sgf2n.get_random_bit()
table = LookupTable([3 * i % 16 for i in range(16)])
print_ln('%s %s', (g * g + bit + sgf2n.get_random()).reveal(), table[sgf2n(5)].reveal())
print_ln('%s', (x * y + (x < y) + sint.get_random_bit() + sint.get_random()).reveal())
print_ln('%s', sint.Array(8).assign(list(range(8)))[x].reveal())
"""
)
MATRICES = (
    INPUTS
    + """
a, b = sint.Matrix(40, 50), sint.Matrix(50, 30)
a.assign_all(x)
b.assign_all(y)
print_ln('%s', (a * b)[0][0].reveal())
"""
)


def products(count):
    return INPUTS + f"print_ln('%s', (x.expand_to_vector({count}) * y.expand_to_vector({count})).sum().reveal())"


def loader(source, settings):
    path = write_program(source)

    def load(protocol):
        own = Settings(protocol, settings.parties, None, settings.network, settings.prime, settings.security)
        return programs.load(str(path), [], own.compiler_options())

    return load


def predict(source, *protocols, bandwidth=None, latency=None, plot=None, **given):
    settings = Settings(**{"threads": 1} | given)
    return cost.run(loader(source, settings), settings, protocols, bandwidth, latency, plot)


@pytest.mark.parametrize(
    ("source", "protocol", "given"),
    [
        *((EVERYTHING, name, {"parties": count}) for name in ("mascot", "semi") for count in (2, 3)),
        *((SMALL, name, {"parties": count}) for name in ("tinyot", "bmr") for count in (2, 3)),
        (SMALL, "yao", {}),
        (SMALL, "auto", {}),
        (EVERYTHING, "lowgear", {"parties": 3}),
        (products(10), "highgear", {"parties": 3}),
        (MATRICES, "lowgear", {}),
        (MATRICES, "highgear", {}),
        (products(70_000), "lowgear", {"threads": 2}),
        (products(7_000), "mascot", {"threads": 2, "network": "wan"}),  # silent transfers and silent VOLE
        (products(7_000), "semi", {"network": "wan"}),
        (products(300), "mascot", {"prime": 2**89 - 1, "security": 64}),
        (products(20), "tinyot", {"network": "wan"}),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isalpha() else "",
)
def test_traffic_and_rounds_are_those_of_a_run(source, protocol, given):
    predicted = predict(source, protocol, **given)["protocols"][protocol]
    write_inputs([3], [4, 5], [])
    settings = Settings(protocol, **{"threads": 1} | given)
    measured = local_run.run(loader(source, settings)(protocol), settings)
    assert (predicted["protocol"], predicted["rounds"]) == (measured["protocol"], measured["rounds"])
    # Far closer than a user needs, so that a change to any maker's messages shows here.
    assert predicted["bytes"] == pytest.approx(measured["bytes"], rel=1e-4, abs=200)
    assert not predicted["stopped"] and predicted["branches_on_data"] == []


def test_a_slow_link_takes_larger_batches_and_so_fewer_exchanges():
    source = INPUTS + "print_ln('%s', sint(x.expand_to_vector(2000) < y).sum().reveal())"
    lan, wan = (predict(source, "mascot", network=name)["protocols"]["mascot"] for name in ("lan", "wan"))
    assert wan["preprocessing"]["exchanges"] < lan["preprocessing"]["exchanges"] / 2


def test_the_command_lists_what_suits_and_needs_no_inputs():
    write_program("print('compiling')\n" + SMALL)
    done = marbled("cost", "test.mpc", "--report", "report.json", "-P", 2**127 - 1)
    report = json.loads(Path("report.json").read_text())
    assert report["protocols"].keys() == {"auto", "mascot", "semi"}
    assert "needs a prime that is 1 modulo" in report["left_out"]["lowgear"]
    assert "auto takes mascot" in done.stdout and "Left out tinyot, bmr, yao" in done.stdout
    assert "depend on data" not in done.stdout and done.stderr == "compiling\n"


def test_a_program_of_bits_gets_the_binary_protocols():
    source = "print_ln('%s', (sbit.get_input_from(0) & sbit.get_input_from(1)).reveal())"
    report = predict(source, parties=3)
    assert report["protocols"].keys() == {"auto", "tinyot", "bmr", "semi"}
    assert "two parties" in report["left_out"]["yao"]


@pytest.mark.parametrize(
    ("source", "protocols", "given", "message"),
    [
        (SMALL, ["yao"], {"parties": 3}, "under yao: yao is for two parties"),
        (SMALL, ["lowgear"], {"prime": 2**127 - 1}, "under lowgear: .* 1 modulo"),
        (SMALL, ["emulate"], {}, "sends nothing"),
        ("x = = 1", [], {}, "^test.mpc:1: syntax error"),
        ("sint.get_input_from(2).reveal()", [], {}, "at least 3 parties"),
    ],
)
def test_what_does_not_suit_is_refused_with_the_reason(source, protocols, given, message):
    with pytest.raises(BadInput, match=message):
        predict(source, *protocols, **given)


def test_the_link_decides_its_parts_of_the_time():
    report = predict(SMALL, "semi", network="wan")
    assert (report["bandwidth_mbit"], report["latency_ms"]) == (50, 50)
    own = predict(SMALL, "semi", bandwidth=8, latency=20)["protocols"]["semi"]
    assert own["online"]["by_cause"]["latency"] == pytest.approx(own["rounds"] * 0.02)
    assert own["preprocessing"]["by_cause"]["bandwidth"] == pytest.approx(own["preprocessing"]["bytes"] / 2e6, rel=0.01)
    assert own["seconds"] == pytest.approx(own["online"]["seconds"] + own["preprocessing"]["seconds"])


def test_lines_share_the_traffic_by_what_they_take(capsys):
    source = """
        x = sint.get_input_from(0).expand_to_vector(100)
        @function_block
        def squares(value):
            return (value.expand_to_vector(200) * value.expand_to_vector(200)).sum()
        few, many = x[0] < 5, (
            x < 7)
        @for_range(30)
        def _(i):
            (x * x).sum().reveal()
        for _ in range(5):
            squares(x[0]).reveal()
        print_ln('%s %s', few.reveal(), many.reveal())
    """
    for protocol in "semi", "lowgear":
        own = predict(source, protocol)["protocols"][protocol]
        sizes = {line["line"]: line["bytes"] for line in own["lines"]}
        assert sizes[9] == pytest.approx(3 * sizes[4], rel=0.01)
        assert sizes[6] == pytest.approx(100 * sizes[5], rel=0.01)
        assert [*sizes.values()] == sorted(sizes.values(), reverse=True) and sum(sizes.values()) < own["bytes"]
        assert "(x * x).sum().reveal()" in capsys.readouterr().out


def test_the_counts_by_line_sum_to_those_of_the_program():
    counter = compile_source(EVERYTHING + MATRICES)[0].counter
    lines = by_line.tallies(counter)
    assert 0 not in lines
    for key, count in counter.total.items():
        assert sum(own[key] for own in lines.values()) == count


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("@if_(x.reveal() > 3)\ndef _():\n    (x * y).reveal()", [2]),
        ("@if_(x.reveal() > 3)\ndef _():\n    print_ln('large')", []),
        ("@for_range(regint(x.reveal()))\ndef _(i):\n    y.reveal()", [2]),
        ("@for_range(4)\ndef _(i):\n    @if_(i % 2)\n    def _():\n        (x * y).reveal()", []),
        ("n = MemValue(regint(x.reveal()))\n@for_range(n)\ndef _(i):\n    y.reveal()", [3]),
        ("a, n = MemValue(regint(x.reveal())), MemValue(regint(3))\n@for_range(n)\ndef _(i):\n    y.reveal()", []),
        ("@function_block\ndef f(n):\n    for_range(n)(lambda i: sint(i).reveal())\nf(regint(x.reveal()))", [4]),
    ],
)
def test_branches_on_data_are_named(body, lines, capsys):
    own = predict(INPUTS + body, "semi")["protocols"]["semi"]
    assert own["branches_on_data"] == [f"test.mpc:{line}" for line in lines]
    assert ("depend on data" in capsys.readouterr().out) == bool(lines)


def test_a_rehearsal_that_stops_early_says_so(capsys):
    own = predict(INPUTS + "print_ln('%s', sint.Array(2)[regint(x.reveal()) + 1].reveal())", "semi")["protocols"][
        "semi"
    ]
    assert "test.mpc:2" in own["stopped"] and "Incomplete" in capsys.readouterr().out


def test_bytecode_has_totals_and_no_lines(capsys):
    source = INPUTS + "for_range(3)(lambda i: (x * y).reveal())"
    expected = predict(source, "semi")["protocols"]["semi"]
    Path("test.mbc").write_bytes(loader(source, Settings())("semi").data)
    loaded = programs.load("test.mbc", [], Settings().compiler_options())
    own = cost.run(lambda _: loaded, Settings(threads=1), ["semi"], None, None, None)["protocols"]["semi"]
    assert (own["bytes"], own["rounds"], own["lines"]) == (expected["bytes"], expected["rounds"], [])
    assert "If they depend on data" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "mark"), [("a.png", b"PNG"), ("a.PDF", b"%PDF"), ("a.svg", rb"# $\nothing{$ &lt;")])
def test_a_plot_keeps_the_source_as_text(name, mark):
    predict(INPUTS + r"(x * y).reveal()  # $\nothing{$ < 円", "semi", "mascot", plot=Path(name))
    assert mark in Path(name).read_bytes()


@pytest.mark.parametrize(
    ("name", "message"), [("a.gif", "writes .png"), ("none/a.png", "cannot write"), ("a.png", "needs matplotlib")]
)
def test_a_plot_that_cannot_be_drawn_is_refused_first(name, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(BadInput, match=message):
        predict("x = = 1", plot=Path(name))
