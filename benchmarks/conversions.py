#!/usr/bin/env python3
"""What one more conversion of 63 bits costs under lowgear, as in the thesis's Table 8.4."""

import tempfile
from pathlib import Path
from typing import Any

from Compiler.program import Options
from marbled import local_run, programs

FEW, MANY = 1000, 9000
SOURCES = {
    "field to garbled": "garbled(lambda x: sbitvec(x))(sint(5, size={count}))",
    "garbled to field": "sint(sbitvec.get_type(63).get_random(size={count}))",
}


def run(source: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "convert.mpc")
        path.write_text(f"({source}).sum().reveal()")
        loaded = programs.load(str(path), [], Options(bit_length=63, security=64))
        return local_run.run(loaded, local_run.Settings("lowgear", threads=1))


def figures(report: dict[str, Any]) -> list[float]:
    seconds = report["seconds"]
    return [
        report["bytes"] * 8e-3,
        seconds["preprocessing"] * 1e3,
        report["used"]["garbled_gates"],
        seconds["online"] * 1e3,
    ]


def main() -> None:
    print(f"{'':18}{'kbit':>10}{'ms before':>12}{'AND gates':>12}{'ms online':>12}")
    for name, source in SOURCES.items():
        few, many = (figures(run(source.format(count=count))) for count in (FEW, MANY))
        kilobits, before, gates, online = ((b - a) / (MANY - FEW) for a, b in zip(few, many, strict=True))
        print(f"{name:18}{kilobits:10,.0f}{before:12.3f}{gates:12.0f}{online:12.3f}")


if __name__ == "__main__":
    main()
