"""Secret bits under the real protocols."""

import hashlib
import json
import random
from pathlib import Path

import pytest
from harness import ROOT, marbled, write_inputs, write_program


def run(*words):
    done = marbled("run", *words, "--report", "report.json")
    assert done.returncode == 0, done.stderr
    return done.stdout, json.loads(Path("report.json").read_text())


@pytest.mark.parametrize(
    "words", [("auto",), ("yao",), ("semi", "-N", 3), ("tinyot", "-N", 3), ("bmr",), ("bmr", "-N", 4), ("mascot", "-G")]
)
def test_aes_gives_the_published_vector(words):
    printed, report = run("aes_circuit", "--protocol", *words)
    assert printed == "0x69c4e0d86a7b0430d8cdb78070b4c55a\n"
    assert report["used"]["garbled_gates"] == (6400 if {"yao", "bmr", "-G"} & set(words) else 0)


def test_the_sha256_example():
    message = bytes(range(16)) + bytes(range(0, 256, 17))
    printed, report = run("sha256_circuit", "-G")
    assert (printed, report["protocol"]) == (f"0x{hashlib.sha256(message).hexdigest()}\n", "bmr")


@pytest.mark.parametrize("words", [("bmr", "-N", 3), ("yao",)])
def test_garbled_rounds_do_not_grow_with_the_depth(words):
    write_inputs([1], [2])
    write_program("""
        from circuit import Circuit
        key, block = (sbitvec.get_type(128).get_input_from(party) for party in (0, 1))
        for_range(int(program.args[1]))(lambda i: block.update(Circuit('aes_128')(key, block) ^ key))
        print_ln('%s', block.reveal())
    """)
    (_, shallow), (printed, deep) = (run("test.mpc", times, "--protocol", *words) for times in (1, 8))
    assert shallow["rounds"] == deep["rounds"] <= 10
    assert printed == run("test.mpc", 8, "--protocol", "emulate")[0]


@pytest.mark.parametrize("protocol", ["yao", "bmr", "tinyot"])
def test_private_outputs_random_bits_and_branches(protocol):
    write_inputs([-100], [37])
    write_program("""
        x, step = sint.get_input_from(0), sint.get_input_from(1)
        while_do(lambda: (x < 50).reveal())(lambda: x.iadd(step))
        for party in 0, 1:
            print_ln_to(party, '%s', (x + party).reveal_to(party))
        print_ln('%s', 100 < sbits.get_type(300).get_random().popcnt().reveal().to_regint())
    """)
    assert run("test.mpc", "--protocol", protocol)[0] == "85\n[party 1] 86\n1\n"


@pytest.mark.parametrize(
    "words",
    [
        ("semi",),
        ("semi", "-N", 5),
        ("mascot", "-N", 3),
        ("lowgear",),
        ("highgear",),
        ("mascot", "--dabits", "buckets"),
        ("mascot", "--network", "wan"),
    ],
)
def test_every_conversion_under_every_protocol(words):
    write_inputs([6, -3], [7])
    assert run(ROOT / "tests/samples/bits-v2.mbc", "--protocol", *words)[0] == "-21 1 1 [0, 5] 36 5\n"


def test_strict_edabits_among_three_and_rounding_by_them():
    write_program("""
        numbers, rows = sint.get_edabit(5, True, size=200)
        print_ln('%s', (numbers - sint(sbitvec.from_vec(rows))).reveal())
        print_ln('%s', sint(-77, size=200).round(32, 3).reveal())
    """)
    differences, rounded = map(json.loads, run("test.mpc", "-Y", "--protocol", "mascot", "-N", 3)[0].splitlines())
    assert set(differences) == {0} and set(rounded) == {-10, -9}


def test_the_mixed_svm_takes_at_most_twenty_rounds():
    chance = random.Random(5)
    weights, biases, sample = ([chance.getrandbits(25) - 2**24 for _ in range(n)] for n in (102 * 128, 102, 128))
    scores = [biases[c] + sum(w * x for w, x in zip(weights[128 * c :], sample, strict=False)) for c in range(102)]
    write_inputs(weights + biases, sample)
    printed, report = run("svm", "mixed", 102, 128, "--protocol", "mascot")
    assert printed == f"class {scores.index(max(scores))}\n" and report["rounds"] <= 20


@pytest.mark.parametrize("words", [("mixed",), ("--field-bits",), ("-G", "-B", 63)])
def test_the_three_forms_of_the_svm_agree(words):
    assert run("svm", *words)[0] == "class 1\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("millionaires", "--protocol", "yao", "-N", 3), "yao is for two parties"),
        ((ROOT / "tests/samples/bits-v2.mbc", "--protocol", "bmr"), "computes on bits alone"),
        ((ROOT / "tests/samples/bits-v2.mbc", "-G"), "already compiled"),
    ],
)
def test_what_does_not_suit_is_refused(words, message):
    done = marbled("run", *words)
    assert done.returncode == 2 and message in done.stderr
