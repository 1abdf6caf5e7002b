#!/usr/bin/env python3
"""Runs a command, and follows each line that it prints with the floor of the work done since the line before.

python benchmarks/floors.py marbled bench mascot-triples
python benchmarks/floors.py python benchmarks/learning.py

The floor is what the AES blocks, transforms and bytes alone would take on this machine's cores, at the rates below.
After a primitive of `marbled bench` it is for one item. Run `make` first.
"""

import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "release"
BUTTERFLIES = 32_768 // 2 * 15  # of the transform that `marbled bench ntt` times
# The best of `marbled bench aes ntt channel-megabyte`. A byte costs its sender and its receiver this much in all.
BLOCK_SECONDS, TRANSFORM_SECONDS, BYTE_SECONDS = 0.79e-9, 77e-6, 0.75e-9

Tallies = dict[Path, tuple[int, ...]]  # of each process: AES blocks, butterflies, bytes sent, items


def counting_package(folder: Path) -> None:
    """Fills the folder with the checkout, around the module that counts."""
    subprocess.run(["cmake", "--build", BUILD, "--target", "counted"], check=True, stdout=subprocess.DEVNULL)
    (folder / "marbled").mkdir()
    for path in [*ROOT.iterdir(), *(ROOT / "marbled").iterdir()]:
        if path != ROOT / "marbled":
            target = BUILD / "benchmarks" / path.name if path.suffix == ".so" else path
            (folder / path.relative_to(ROOT)).symlink_to(target)


def read_tallies(folder: Path) -> Tallies:
    return {path: struct.unpack("4Q", path.read_bytes() or bytes(32)) for path in folder.iterdir()}


def floor_between(before: Tallies, after: Tallies) -> str:
    work = [[new - old for new, old in zip(after[path], before.get(path, (0,) * 4), strict=True)] for path in after]
    if not any(map(any, work)):
        return ""
    blocks, butterflies, sent, items = zip(*work, strict=True)
    each, cores = max(*items, 1), min(len(os.sched_getaffinity(0)), sum(map(any, work)))
    busy = [a * BLOCK_SECONDS + b / BUTTERFLIES * TRANSFORM_SECONDS for a, b in zip(blocks, butterflies, strict=True)]
    seconds = max(*busy, sum(busy) / cores) + sum(sent) * BYTE_SECONDS / cores
    return (
        f"    floor {seconds / each:.3g} s: {sum(blocks) / each:.4g} AES blocks, "
        f"{sum(butterflies) / BUTTERFLIES / each:.4g} transforms and {sum(sent) / each:.4g} bytes of all parties\n"
    )


def main() -> int:
    if not sys.argv[1:]:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as package, tempfile.TemporaryDirectory() as tallies:
        counting_package(Path(package))
        settings = os.environ | {"PYTHONPATH": package, "PYTHONUNBUFFERED": "1", "MARBLED_TALLIES": tallies}
        with subprocess.Popen(sys.argv[1:], env=settings, stdout=subprocess.PIPE, text=True) as command:
            before: Tallies = {}
            for line in command.stdout or ():
                after = read_tallies(Path(tallies))
                print(line + floor_between(before, after), end="", flush=True)
                before = after
        print(floor_between(before, read_tallies(Path(tallies))), end="")
        return command.returncode


if __name__ == "__main__":
    sys.exit(main())
