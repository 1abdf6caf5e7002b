"""Each documented limit refuses what lies past it, with a message and without first taking the memory for it.

Those of clients, handshakes, Groth16, peers and tokens are tested with their protocols.
"""

import os
import shutil
import subprocess
from array import array
from pathlib import Path

import pytest
from harness import COMMAND, ROOT, compile_source, emulate, write_inputs, write_program

from Compiler import bytecode
from Compiler.circuits.netlist import Circuit
from Compiler.exceptions import CompilerError
from marbled import ahead, arguments, files, keys, store_files, table_files, tls
from marbled.errors import BadInput, CheckFailed, ProgramFailed
from marbled.store_guard import Guard
from marbled.table_cells import Column
from marbled.tls import kit
from Oracle import choices
from Oracle.conversation import Conversation
from Oracle.errors import Unusable
from Oracle.paths import Assertion
from Oracle.redacted import Redacted

GIB = 1 << 30
SAMPLES = ROOT / "tests/samples"
ECHO = "print_ln('%s', sint.get_input_from(0).reveal())"
TABLE = "from Compiler.data import *\ntable = read_table(0, {}, {{'a': {}}})\n"


def sparse(name, size):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).touch()
    os.truncate(name, size)
    return Path(name)


def capped(*words, megabytes=2000):
    """The command's status and output, when it may have only so much memory."""
    command = ["prlimit", f"--as={megabytes * 10**6}", *COMMAND, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("(" * 5000 + ")" * 5000, "too many nested parentheses"),
        ("-" * 200_000 + "1", "nests too deeply|too complex"),
        ("def nest(n):\n    n and if_(regint(1))(lambda: nest(n - 1))\nnest(65)", "nest more than 64 deep"),
        ("sint(0, size=2**26 + 1)", "a vector has 1 to 67,108,864 elements"),
        ("sint.Array(2**27).sort()", "a vector has 1 to"),
        ("sint.Array(2**30 + 1)", "more than 1,073,741,824 elements"),
        ("sint(2**300)", "needs a prime of 303 bits, and the limit is 256"),
        ("sint.get_input_from(256)", "from 0 to 255"),
        ("sfloat.set_precision(101, 8)", "vlen from 4 to 100"),
        ("sbits.get_type(3073).get_input_from(0)", "1 to 3072 bits"),
        ("LookupTable(range(2**40))", r"1 to 2\^20 entries"),
        ("LookupTable([(1,) * 5] * 2**20)", "at most 4,194,304 numbers"),
        ("FunctionTable(math.sin, -8, 8, bits=21)", "1 to 20 bits"),
        ("MaskedFunction(lambda x: x, [65])", "1 to 64 bits"),
        ("from oram import *\nOptimalORAM(2**40)", "more than 1,073,741,824 elements"),
        (
            "@garbled\ndef f(x):\n    for_range(2**40)(lambda i: x.iadd(x))\n    return x\nf(sint(1))",
            "4,194,304 iterations",
        ),
        (TABLE.format(2**27, "sint"), "a vector has 1 to"),
        (TABLE.format(3, "integer(255)"), r"integer\(2 to 254\)"),
        (TABLE.format(900_000, "str") + "count_matches([table, table], 'a')", "a vector has 1 to"),
    ],
    ids=lambda text: text[-40:],
)
def test_a_program_past_a_limit(source, cause):
    with pytest.raises(CompilerError, match=cause):
        compile_source(source)


def test_calls_past_their_depth():
    with pytest.raises(ProgramFailed, match="calls nest more than 1000 deep"):
        emulate("@function\ndef f(n):\n    if_(n > 0)(lambda: f(n - 1))\n    print_str('.')\nf(regint(1001))")


def test_a_circuit_file_past_its_size():
    sparse("Programs/Circuits/big.txt", GIB + 1)
    with pytest.raises(CompilerError, match="larger than 1 GiB"):
        compile_source("from circuit import Circuit\nCircuit('big')")


@pytest.mark.parametrize(
    "words",
    ["--parties 257", "-S 129", "--threads 65", "-B 1025", "-F 256", f"-P {2**521 - 1}", "--runs 1000001"],
    ids=lambda words: words[:14],
)
def test_an_option_past_its_range(words):
    with pytest.raises(BadInput, match=r"must (be from|have)"):
        arguments.parse(["prep", "tutorial", "--store", "store", *words.split()])


@pytest.mark.parametrize(
    ("size", "cause"), [(2 * GIB + 1, "it is larger than 2 GiB"), (2 * GIB, "it does not fit in memory")]
)
def test_a_program_file_past_its_size(size, cause):
    assert capped("run", sparse("big.mpc", size), megabytes=300) == (2, f"error: cannot read big.mpc: {cause}\n")


def test_circuits_that_declare_many_inputs_take_no_memory_for_them():
    code = bytecode.decode((SAMPLES / "bits-v2.mbc").read_bytes())
    code.circuits += [Circuit("wide", [2**26 - 2], array("I"), [2])] * 1000
    Path("wide.mbc").write_bytes(bytecode.encode(code))
    write_inputs([6, -3], [7])
    assert capped("run", "wide.mbc", "--protocol", "emulate", megabytes=500)[0] == 0


def test_an_input_takes_only_the_memory_that_it_needs():
    write_inputs([5])
    status, printed = capped("run", write_program(ECHO), "--protocol", "emulate")
    assert status == 0 and printed.startswith("5\n")


def test_an_input_past_its_size():
    status, printed = capped("run", write_program(ECHO), "--input", f"0={sparse('big', 2 * GIB + 1)}")
    assert status == 2 and "cannot read big: it is larger than 2 GiB" in printed


def test_a_public_input_past_its_size_in_prep():
    sparse("Programs/Public-Input/test", 2 * GIB + 1)
    status, printed = capped("prep", write_program("print_ln('%s', public_input())"), "--store", "store")
    assert status == 2 and "it is larger than 2 GiB" in printed


def test_an_endless_stream_is_refused_and_not_cut_short():
    with pytest.raises(OSError, match="it is larger than"):
        files.read_at_most("/dev/zero", 3 << 20)
    assert files.read_at_most(sparse("whole", 3 << 20), 3 << 20) == bytes(3 << 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "larger than 2 GiB"),
        ("a\n" + "1," * 2**20, "longer than 1,048,576 characters"),
        ("a\n" + "1" * 140_000, "longer than 131,072 characters"),
        ("a\n" + "1" * 1001, "longer than 1,000 characters"),
        ("a\n1e999999999", "exponent outside"),
        ("\n" * 100 + "a\n1", "no header in the first 100 lines"),
        ("a\n" + "1\n" * 4, "bound of 3"),
    ],
    ids=lambda text: str(text)[-20:],
)
def test_a_table_past_a_limit(text, cause):
    Path("t.csv").write_text(text) if text else sparse("t.csv", 2 * GIB + 1)
    with pytest.raises(BadInput, match=cause):
        table_files.read("t.csv", 3, [Column("a", "integer", 64)], "t.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = " + "[" * 100_000, "nests too deeply"),
        ("a." * 400_000 + "a = 1", "nests too deeply"),
        ("[" + "'a' . \"b\"." * 50_000 + "a]", "nests too deeply"),
        ("version = " + "1" * 5000, "a number that is too long"),
        ("[[party]]\n" * 257, "2 to 256 parties"),
    ],
    ids=lambda text: text[:20],
)
def test_a_parties_file_past_a_limit(text, cause):
    Path("parties.toml").write_text(text)
    with pytest.raises(BadInput, match=cause):
        keys.read_config(Path("parties.toml"))


def test_a_key_file_past_its_size():
    with pytest.raises(BadInput, match="longer than 1 MiB"):
        keys.read_public(sparse("big.pub", 1 << 40))


@pytest.mark.parametrize("name", ["state", "00000000000000002-000000000.batch"])
def test_a_file_of_a_store_that_has_grown(name):
    shutil.copy(SAMPLES / "store-v1/P0" / name, name)
    assert store_files.read(Path(name))
    with pytest.raises(store_files.Damaged):
        store_files.read(sparse(name, 1 << 40))


def test_a_mark_that_has_grown_counts_as_set():
    guard = Guard(sparse("store/in-use", 1 << 40).parent)
    assert guard.is_exposed()
    guard.close()


def test_a_prep_that_no_store_could_hold():
    program = write_program("(sint(1, size=2**17) * sint(2, size=2**17)).sum().reveal()")
    status, printed = capped("prep", program, "--store", "store", "--runs", ahead.MOST_RUNS, "--protocol", "mascot")
    assert status == 2 and "more than the 400,000 batches" in printed and not Path("store").exists()


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"[" * 201 + b"\0" + b"]" * 201, "more than 200 deep"), (b"[" + b"\0," * 100_001 + b"1]", "more than 100,000")],
    ids=["deep", "wide"],
)
def test_a_response_past_a_limit(body, cause):
    texts = b"GET / HTTP/1.1\r\nHost: bank\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n" + body
    with pytest.raises(Unusable, match=cause):
        Conversation(*(Redacted(text, bytes(byte == 0 for byte in text)) for text in texts), "bank", True)


def test_too_many_hidden_values_are_refused_before_the_rest_is_read(monkeypatch):
    monkeypatch.setattr("Oracle.json_shape.MOST_HIDDEN", 2)
    request, head = choices.requests("bank", ["/"], "GET", [], [], None), b"HTTP/1.1 200 OK\r\n"
    plain = Conversation(request, Redacted.of(head + b"A: b\r\n" * 3 + b"\r\nno JSON"), "bank", True)
    with pytest.raises(Unusable, match="more than 2 separate"):
        choices.Choices().redact(plain)
    with pytest.raises(Unusable, match="more than 2 separate"):
        Conversation(request, Redacted.of_segments([head.decode() + "\r\n[", *[1, ","] * 3, "?"], 99), "bank", True)


@pytest.mark.parametrize(
    ("text", "number", "cause"),
    [
        ("a > " + "1" * 41, "1", "at most 40 digits"),
        ("a > 1e10000", "1", "exponent past 9,999"),
        ("a" * 3997 + " > 1", "1", "at most 4,000 characters"),
        ("a > 1", "1" * 1001, "more than 1,000 characters"),
        ("a > 1", "1e10000", "exponent past 9,999"),
    ],
    ids=lambda text: text[-12:],
)
def test_an_assertion_past_a_limit(text, number, cause):
    with pytest.raises(Unusable, match=cause):
        Assertion.parse(text).holds(number.encode())


@pytest.mark.parametrize(("urls", "length"), [(1, 65_500), (1 << 20, 1 << 20)])
def test_requests_past_their_size(urls, length):
    with pytest.raises(Unusable, match="longer than 65,536 bytes"):
        choices.requests("bank", ["/"] * urls, "POST", [], [], bytes(length))


def test_trusted_roots_past_their_size():
    with pytest.raises(BadInput, match="larger than 16,777,216 bytes"):
        kit.read_roots(sparse("roots.pem", 1 << 40))


def test_the_limit_on_a_stores_files_lets_the_circuits_of_tls_be_kept(monkeypatch):
    digest = kit._circuits()[1]
    monkeypatch.setattr("Oracle.circuits.build", lambda: pytest.fail("they were compiled again"))
    assert kit._circuits.__wrapped__()[1] == digest


def test_an_attestation_past_its_size():
    with pytest.raises(BadInput, match="larger than 33,554,432 bytes"):
        tls.check(sparse("big.json", 1 << 40), SAMPLES / "attestation-v1.pub")


@pytest.mark.parametrize("text", ["[" * 100_000, "1" * 100_000], ids=["deep", "long"])
def test_an_attestation_that_json_cannot_bear(text):
    Path("bad.json").write_text(text)
    with pytest.raises(CheckFailed, match="malformed"):
        tls.check("bad.json", SAMPLES / "attestation-v1.pub")
