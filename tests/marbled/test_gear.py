"""Whole runs under LowGear and HighGear with their real parameters, and how `auto` chooses."""

import json
import random
import re
from pathlib import Path

import pytest
from harness import ROOT, marbled, write_inputs, write_program

from marbled import _native, bench, choice
from marbled.local_run import PRIMES, Settings

GEARS = ["lowgear", "highgear"]
PRODUCT = "print_ln('%s', (sint.get_input_from(0) * sint.get_input_from(1)).reveal())"


def run(source, *words):
    write_program(source)
    done = marbled("run", "test.mpc", "--report", "report.json", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout, json.loads(Path("report.json").read_text())


@pytest.mark.parametrize("protocol", GEARS)
def test_matrix_products_open_only_their_operands(protocol):
    rows, inner, columns = 60, 70, 50
    numbers = random.Random(1)
    a = [[numbers.randrange(-999, 999) for _ in range(inner)] for _ in range(rows)]
    b = [[numbers.randrange(-999, 999) for _ in range(columns)] for _ in range(inner)]
    write_inputs([x for row in a for x in row], [x for row in b for x in row])
    source = f"""
        a, b = sint.Matrix({rows}, {inner}), sint.Matrix({inner}, {columns})
        a.input_from(0)
        b.input_from(1)
        large, beside, small = a * b, a[0][0] * b[0][0], a.get_part(0, 1) * b
        print_ln('%s', [large.get_vector().reveal(), beside.reveal(), small.get_vector().reveal()])
    """
    printed, report = run(source, "--protocol", protocol)
    product = [sum(x * y for x, y in zip(row, column, strict=True)) for row in a for column in zip(*b, strict=True)]
    assert json.loads(printed) == [product, a[0][0] * b[0][0], product[:columns]]
    used, ordinary = report["used"], 1 + inner * columns
    assert (used["matrix_triples"], used["triples"]) == (1, ordinary)
    assert used["openings"] == rows * inner + inner * columns + 2 * ordinary + rows * columns + 1 + columns


@pytest.mark.parametrize("protocol", GEARS)
def test_threads_make_the_same_result(protocol):
    source = "x = sint(regint.inc(120000))\nprint_ln('%s', (x * x).sum().reveal())"
    printed, _ = run(source, "--protocol", protocol, "--threads", 2, "-P", PRIMES[64])
    assert int(printed) == sum(i * i for i in range(120_000))


@pytest.mark.parametrize(
    ("protocol", "security", "bits"), [("lowgear", 64, 128), ("lowgear", 128, 192), ("mascot", 128, 192)]
)
def test_the_default_prime_grows_with_the_security(protocol, security, bits):
    write_inputs([6], [-7])
    printed, report = run(PRODUCT, "--protocol", protocol, "--security", security)
    assert (printed, report["security"], report["prime"]) == ("-42\n", security, str(PRIMES[bits]))


@pytest.mark.parametrize(
    ("source", "words", "message"),
    [
        (
            PRODUCT,
            ["lowgear", "-S", 64, "-P", PRIMES[64]],
            "64 bits gives lowgear at most 62 bits of statistical security",
        ),
        (PRODUCT, ["highgear", "-S", 128, "-P", PRIMES[128]], "128 bits gives highgear at most 126 bits"),
        (PRODUCT, ["auto", "-S", 128, "-P", PRIMES[128]], "at most 126 bits"),
        (PRODUCT, ["mascot", "-S", 115, "-P", PRIMES[128]], "128 bits gives mascot at most 114 bits"),
        (PRODUCT.replace("sint", "sgf2n"), ["lowgear", "-S", 128], "GF(2^128) gives MASCOT at most 114 bits"),
        (
            PRODUCT,
            ["lowgear", "-P", 2**127 + 45],
            f"1 modulo 65536 here, and {2**127 + 45} is not. One of the same length is {PRIMES[128]}",
        ),
    ],
    ids=range(6),
)
def test_an_unsuitable_field_is_refused(source, words, message):
    write_inputs([6], [7])
    write_program(source)
    done = marbled("run", "test.mpc", "--protocol", *words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_program_with_no_preprocessing_makes_no_keys():
    assert run("print_ln('%s', (sint(3) + 4).reveal())", "--protocol", "highgear")[1]["bytes"] < 50_000


def test_the_documented_ring_sizes_are_the_real_ones():
    rows = re.findall(r"^\| (\d+) bits \| (\d+) \| (.+) \| (.+) \|$", (ROOT / "docs/bgv.md").read_text(), re.MULTILINE)
    assert rows
    for bits, security, *cells in rows:
        for protocol, cell in zip(GEARS, cells, strict=True):
            options = Settings(protocol, prime=PRIMES[int(bits)], security=int(security)).native_options(2)
            assert cell == "{:,}, {:,}".format(*_native.bgv_size(_native.RunOptions(**options)))


def chosen(products, parties=2, network="local", memory_mb=1e6, **settings):
    options = Settings(**settings).native_options(parties)
    return choice.cheapest(choice.Job(products, parties, network, memory_mb), options)


def test_auto_weighs_the_counts_the_parties_and_the_link():
    assert [chosen(count) for count in (0, 1000, 10**5, 10**9)] == ["mascot", "mascot", "lowgear", "lowgear"]
    assert [chosen(10**6, parties) for parties in (3, 64)] == ["lowgear", "highgear"]
    assert [chosen(10_000, network=network) for network in ("local", "wan")] == ["mascot", "lowgear"]


def test_auto_avoids_what_cannot_run():
    assert chosen(10**6, prime=2**127 + 45) == chosen(10**6, memory_mb=100) == "mascot"
    assert chosen(1, security=120) == "lowgear"


def test_auto_knows_that_mascot_multiplies_matrices_cheaply():
    source = "a = sint.Matrix(32, 32)\na.assign_all(sint(2))\nprint_ln('%s', (a * a)[0][0].reveal())"
    printed, report = run(source)
    assert (int(printed), report["protocol"], chosen(32**3)) == (128, "mascot", "lowgear")


def test_auto_runs_a_long_program_under_lowgear():
    printed, report = run("x = sint(regint.inc(90000))\nprint_ln('%s', (x * x).sum().reveal())")
    assert (int(printed), report["protocol"]) == (sum(i * i for i in range(90_000)), "lowgear")


def test_the_suites_cover_the_tables_rows_and_two_to_eight_parties():
    table = [(row.label, row.settings.prime, row.settings.security) for row in bench.SUITES["triple-table"](Settings())]
    assert len(table) == 9
    assert ("highgear-triples-p128-s64", PRIMES[128], 64) in table
    assert [row.settings.parties for row in bench.SUITES["party-scaling"](Settings())] == [*range(2, 9)] * 3


def test_bench_counts_whole_batches():
    assert marbled("bench", "lowgear-triples", "-P", PRIMES[64], "--report", "bench.json").returncode == 0
    row = json.loads(Path("bench.json").read_text())["lowgear-triples"]
    assert row["items"] % 16384 == 0
    assert 500 < row["bytes"] / row["items"] < 900
