"""Prints docs/instructions.md from the instruction table."""

from Compiler.instructions import OPS, Effect

INTRODUCTION = """\
# Instructions

`make reference` writes this page from the table in `Compiler/instructions.py`. [Bytecode](bytecode.md) explains the
terms. Operands read `results = sources ; immediates`, and what stands before `...` may repeat. A form gives the kinds
of the fixed results and sources.

| Code | Name | Operands | Forms | Interactive | Meaning |
|---|---|---|---|---|---|
"""


def page() -> str:
    return INTRODUCTION + "".join(
        f"| {op.code} | `{op.name}` | `{' '.join(op.operands.replace('|', '').split())}` | {' '.join(op.forms)} "
        f"| {'yes' if op.effect is Effect.ROUND else ''} | {op.doc.replace('*', '&ast;')} |\n"
        for op in OPS
    )


if __name__ == "__main__":
    print(page(), end="")
