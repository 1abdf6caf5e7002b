"""Runs each fuzzer for some seconds, on a corpus that it keeps in the build folder. `make fuzz` calls this.

A finding is saved there too, and the command that is printed with it runs it again.
"""

import argparse
import random
import re
import shlex
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "samples"
LIMITS = ["-timeout=25", "-rss_limit_mb=1500", "-malloc_limit_mb=256"]

# A circuit of an AND and an XOR, three inputs, a call on one lane and another on eight, and an output.
PLAN = "0 2 1 1 2 2 7 4 4 1 5 2 2 3 2 4 1 1 0 1 1 1 2 1 4 1 0 8 1 2 2 3 1 6 5 2 7 8"
NUMBERS = [b"6 -2 0x1f 1e3", b'1.5, -2.25e-3; "7"\n8, 9;.5', b"1,2,3\n4,5,\n", struct.pack("<2d", 1.5, -3e9)]
FORMATS = [struct.pack("BBbB", *each) for each in [(0, 0, -1, 0), (0, 0, 16, 31), (0, 0, -8, 24), (2, 5, -1, 8)]]
NATIVE = {
    "bytecode": [path.read_bytes() for path in SAMPLES.glob("*.mbc")],
    "instructions": [random.Random(seed).randbytes(100) for seed in range(200)],
    "plan": [b"".join(struct.pack("<I", int(number)) for number in PLAN.split())],
    "numbers": [form + text for form in FORMATS for text in NUMBERS],
    "function_key": [path.read_bytes()[12:-4] for path in SAMPLES.glob("dcf-*.key")] + [b"\x80\7\1\1\1"],
    "polynomials": [bytes([choice]) + bytes(2000) for choice in range(5)],
    "peer": [bytes([run]) + random.Random(run).randbytes(15) for run in range(32)],
}
PYTHON = [
    "bristol",
    "store",
    "stored_key",
    "handshake",
    "records",
    "http",
    "json",
    "assertion",
    "attestation",
    "client",
]


def fuzz(name, build, seconds):
    """Whether it found nothing."""
    corpus, log = build / "corpus" / name, build / f"{name}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(NATIVE.get(name, ())):
        (corpus / f"seed-{number}").write_bytes(seed)
    program = [build / "tests" / f"fuzz_{name}"] if name in NATIVE else [sys.executable, HERE / "in_python.py", name]
    options = [f"-max_total_time={seconds}", "-print_final_stats=1", f"-artifact_prefix={build}/{name}-"]
    if name == "peer":  # a run is slow, and its first change usually ends it
        options += ["-max_len=46", "-len_control=0", "-reduce_inputs=0"]
    with log.open("w") as file:
        status = subprocess.call([*program, *LIMITS, *options, corpus], stdout=file, stderr=file)
    text = log.read_text(errors="replace")
    if status == 0:
        print(f"{name}: {int(re.findall(r'number_of_executed_units: ([0-9]+)', text)[-1]):,} runs", flush=True)
        return True
    print(*text.splitlines()[-60:], f"{name} failed; see {log}", sep="\n", flush=True)
    for finding in re.findall(r"Test unit written to (.+)", text):
        print("Again:", shlex.join(map(str, [*program, *LIMITS, finding])), flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("seconds", type=int)
    parser.add_argument("names", nargs="*", help=f"of {', '.join([*NATIVE, *PYTHON])}; by default all")
    given = parser.parse_args()
    if unknown := set(given.names) - {*NATIVE, *PYTHON}:
        parser.error(f"there is no fuzzer named {unknown.pop()}")
    results = [fuzz(name, given.build.resolve(), given.seconds) for name in given.names or [*NATIVE, *PYTHON]]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
