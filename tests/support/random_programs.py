"""Random programs, each as source in the language and as the lines that plain Python says it prints."""

import random
from dataclasses import dataclass, field

LENGTH, ROWS, COLUMNS = 8, 3, 4
LARGEST = 1 << 60


class Overflow(Exception):
    """The program leaves the range that comparisons take, so it has no defined result."""


class Break(Exception):
    pass


def checked(value):
    if abs(value) >= LARGEST:
        raise Overflow
    return value


@dataclass
class Program:
    """Statements are written twice, line by line: for Marbled and for Python."""

    random: random.Random
    ours: list = field(default_factory=list)
    python: list = field(default_factory=list)
    indices: list = field(default_factory=list)  # of the enclosing loops, each with its values
    depth: int = 0
    names: int = 0

    def line(self, ours, python=None):
        self.ours.append("    " * self.depth + ours)
        self.python.append("    " * self.depth + (ours if python is None else python))

    def index(self, length, span=1):
        choices = [str(self.random.randrange(length - span + 1))]
        for name, values in self.indices:
            scale, offset = self.random.choice([1, 1, 1, 2, -1]), self.random.randrange(length)
            for text, places in (
                (name, values),
                (f"{offset} + {scale} * {name}", [offset + scale * v for v in values]),
            ):
                if all(0 <= place <= length - span for place in places):
                    choices += [text] * 3
            choices.append(f"({name} * {scale} + {offset}) % {length - span + 1}")
        return self.random.choice(choices)

    def cell(self):
        name = self.random.choice("abm")
        return f"m[{self.index(ROWS)}][{self.index(COLUMNS)}]" if name == "m" else f"{name}[{self.index(LENGTH)}]"

    def expression(self, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            kind = self.random.randrange(10)
            if kind == 0:
                party = self.random.randrange(2)
                return f"sint.get_input_from({party})", f"next(inputs[{party}])"
            if kind == 1:
                return "cell.read()", "cell[0]"
            if kind < 4:
                name = self.random.choice("xy")
                return f"({name} + 0)", f"{name}[0]"
            return (cell := self.cell()), cell
        (p, q), (r, s) = self.expression(depth - 1), self.expression(depth - 1)
        constant = self.random.randrange(-5, 6)
        ours, python = self.random.choice(
            [
                *[(f"{p} {sign} {r}", f"{q} {sign} {s}") for sign in ["+", "-", "*", "*", "<", "=="]],
                (f"{p} * {constant}", f"{q} * {constant}"),
                (f"({p} * {r}) % 16", f"checked({q} * {s}) % 16"),
                (f"{p} >> 2", f"{q} >> 2"),
                (f"{p}.max({r})", f"max({q}, {s})"),
                (f"sint({p}.reveal() % 7)", f"{q} % 7"),
                (f"twice({p})", f"2 * {q}"),
            ]
        )
        return f"({ours})", f"checked(int({python}))"

    def assignment(self):
        ours, python = self.expression()
        kind = self.random.randrange(8)
        if kind == 0:
            name = self.random.choice("xy")
            self.line(f"{name}.update({ours})", f"{name}[0] = {python}")
        elif kind == 1:
            self.line(f"cell.write({ours} + cell)", f"cell[0] = checked({python} + cell[0])")
        elif kind == 2:
            self.line(f"print_ln('%s', {ours}.reveal())", f"lines.append(str({python}))")
        elif kind == 3:
            size, source, target = self.random.randint(1, 3), *self.random.choices("ab", k=2)
            start, end = self.index(LENGTH, size), self.index(LENGTH, size)
            self.line(
                f"{target}.assign_vector({source}.get_vector({start}, {size}) * {ours}, {end})",
                f"f = {python}; at = {end}; "
                f"{target}[at : at + {size}] = [checked(v * f) for v in {source}[{start} :][:{size}]]",
            )
        else:
            cell = self.cell()
            self.line(f"{cell} = {ours}", f"{cell} = {python}")

    def body(self):
        self.depth += 1
        for _ in range(self.random.randint(1, 3)):
            self.statement()
        self.depth -= 1

    def loop(self):
        self.names += 1
        name, count = f"i{self.names}", self.random.randint(2, 4)
        bounds = self.random.choice([(count,), (count,), (1, count), (count - 1, -1, -1), (0, 2 * count, 2)])
        text = ", ".join(map(str, bounds))
        decorators = [f"for_range({text})", *[f"for_range_opt({text})"] * 4]
        if len(bounds) == 1:
            decorators += [f"for_range_parallel(2, {count})", f"for_range_opt((a[0] * 0).reveal() + {count})"]
        self.line(f"@{self.random.choice(decorators)}", f"@loop({text})")
        self.line(f"def _({name}):")
        self.indices.append((name, range(*bounds)))
        self.body()
        self.indices.pop()

    def branch(self):
        ours, python = self.expression(1)
        self.line(f"@if_(({ours} > 0).reveal())", f"@branch({python} > 0)")
        self.line("def _():")
        if self.indices and self.random.random() < 0.2:
            self.line("    break_loop()", "    raise Break")
        else:
            self.body()

    def statement(self):
        kinds = [self.assignment] * 4 + ([self.loop] * 2 + [self.branch] if self.depth < 3 else [])
        self.random.choice(kinds)()


PROLOGUE = f"""\
a, b = sint.Array({LENGTH}).input_from(0), sint.Array({LENGTH}).input_from(1)
m = sint.Matrix({ROWS}, {COLUMNS}).input_from(0)
x, y, cell = sint(1), sint(-2), MemValue(sint(3))
twice = function(lambda value: value + value)
"""
EPILOGUE = "\nprint_ln('%s', [v.reveal() for v in (a, b, m, x, y, cell)])\n"


def _loop(*bounds):
    def run(body):
        try:
            for index in range(*bounds):
                body(index)
        except Break:
            pass

    return run


def generate(seed):
    """The source, both parties' inputs, and the expected lines. Raises Overflow for a seed that is of no use."""
    program = Program(random.Random(seed))
    for _ in range(program.random.randint(2, 5)):
        program.statement()
    numbers = [[program.random.randint(-4, 4) for _ in range(600)] for _ in range(2)]
    first, second = map(iter, numbers)
    state = {
        "a": [next(first) for _ in range(LENGTH)],
        "b": [next(second) for _ in range(LENGTH)],
        "m": [[next(first) for _ in range(COLUMNS)] for _ in range(ROWS)],
        "x": [1],
        "y": [-2],
        "cell": [3],
    }
    lines = []
    helpers = {"loop": _loop, "branch": lambda holds: lambda body: holds and body(), "Break": Break, "checked": checked}
    exec("\n".join(program.python), state | helpers | {"inputs": [first, second], "lines": lines})
    lines.append(str([value if len(value) > 1 else value[0] for value in state.values()]))
    return PROLOGUE + "\n".join(program.ours) + EPILOGUE, numbers, lines
