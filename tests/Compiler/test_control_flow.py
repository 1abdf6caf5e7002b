import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

LOOPS = [
    "for_range(n)",
    "for_range_opt(n)",
    "for_range_parallel(3, n)",
    "for_range_multithread(2, 2, n)",
    "for_range_opt_multithread(3, n)",
]


@pytest.mark.parametrize("loop", ["for_range", "for_range_opt"])
@pytest.mark.parametrize("kind", ["int", "regint", "cint", "MemValue"])
@settings(max_examples=20)
@given(start=st.integers(-6, 6), stop=st.integers(-6, 6), step=st.integers(-4, 4).filter(bool))
def test_ranges_are_pythons(evaluate, loop, kind, start, stop, step):
    seen, count = evaluate(f"""
        seen, count = regint.Array(12), regint(0)
        @{loop}({kind}({start}), {kind}({stop}), {kind}({step}))
        def _(i):
            seen[count] = i
            count.iadd(1)
        seen, count
    """)
    assert seen[:count] == list(range(start, stop, step))


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("n", ["0", "1", "7", "regint(0)", "regint(7)"])
def test_state_leaves_a_loop_in_every_way(evaluate, loop, n):
    got = evaluate(f"""
        n = {n}
        updated, named, cell, cells, pair = sint(1), sint(1), MemValue(sint(1)), sint.Array(8), [sint(0), sint(1)]
        alias, two, cells[0] = named, sint(2), 1
        @{loop}
        def _(i):
            global named, pair
            updated.update(updated * two)
            named = named * two
            cell.write(cell * two)
            cells[i + 1] = cells[i] * two
            pair = [pair[1], pair[0] + pair[1]]
        updated, named, cell, cells[n], alias, pair
    """)
    count = eval(n, {"regint": int})
    assert got == [*[2**count] * 4, 1, {0: [0, 1], 1: [1, 1], 7: [13, 21]}[count]]


@pytest.mark.parametrize("loop", LOOPS)
def test_grids(evaluate, loop):
    got = evaluate(f"""
        n, cells = [2, regint(3), 2], sint.Tensor([2, 3, 2])
        @{loop}
        def _(i, j, k):
            cells[i][j][k] += sint(i) * 100 + j * 10 + k
        cells
    """)
    assert got == [[[100 * i + 10 * j + k for k in range(2)] for j in range(3)] for i in range(2)]


def test_nonlocal_names_in_nested_loops_and_branches(evaluate):
    got = evaluate("""
        def count():
            total = sfix(0)
            @for_range(5)
            def _(i):
                @for_range(i)
                def _(j):
                    @if_((i + j) % 2)
                    def _():
                        nonlocal total
                        total += 0.5
            return total
        count()
    """)
    assert got == sum(0.5 for i in range(5) for j in range(i) if (i + j) % 2)


@pytest.mark.parametrize("loop", ["for_range(9)", "for_range_opt(9)"])
def test_break_keeps_what_came_before_it(evaluate, loop):
    got = evaluate(f"""
        before, after = sint(0), sint(0)
        @{loop}
        def _(i):
            global before, after
            before += 1
            if_(i == 3)(break_loop)
            after += 1
        before, after
    """)
    assert got == [4, 3]


def test_a_body_that_returns_zero_ends_for_range(evaluate):
    got = evaluate("""
        total = regint(0)
        @for_range(9)
        def _(i):
            global total
            total += i
            return i < 3
        total
    """)
    assert got == 6


def test_while_loops(evaluate):
    got = evaluate("""
        n, steps, once, never, last = cint(27), regint(0), regint(0), regint(0), regint(0)
        @while_do(lambda: n != 1)
        def _():
            global n
            n = (n % 2).if_else(3 * n + 1, n // 2)
            steps.iadd(1)
        @do_while
        def _():
            once.iadd(1)
            return 0
        while_do(lambda: regint(0))(lambda: never.iadd(1))
        @while_do(lambda i: i < 5, 2)
        def _(i):
            last.update(i)
            return i + 2
        steps, once, never, last
    """)
    assert got == [111, 1, 0, 4]


@pytest.mark.parametrize("kind", ["int", "regint", "cint", "cfix", "MemValue"])
@pytest.mark.parametrize("value", [0, 1, -2])
def test_branches(evaluate, kind, value):
    got = evaluate(f"""
        c, x, y, z = {kind}({value}), sint(0), sint(0), sint(0)
        @if_e(c)
        def _():
            global x
            x = x + 1
            if_e(regint(0))(lambda: x.iadd(10))
        @else_
        def _():
            global x
            x = x + 2
        if_statement(c, lambda: y.update(1), lambda: y.update(2))
        if_then(c); z.update(1); else_then(); z.update(2); end_if()
        x, y, z
    """)
    assert got == [1 if value else 2] * 3


def test_conditions_short_circuit(evaluate):
    got = evaluate("""
        a, i = regint.Array(1), regint(5)
        inside, zero = (lambda: i < 1), (lambda: a[i] == 0)
        and_(inside, zero)(), or_(not_(inside), zero)(), and_(not_(inside), lambda: 7)(), or_(inside, inside)()
    """)
    assert got == [0, 1, 1, 0]


def test_foreach_enumerate(evaluate):
    got = evaluate("""
        total = regint(0)
        foreach_enumerate([2, 8, 3])(lambda i, x: total.iadd(i * x))
        foreach_enumerate([(1, 100), (2, 1000)])(lambda i, x, y: total.iadd(x * y))
        total
    """)
    assert got == 2114


def test_a_name_that_a_helper_assigns(evaluate):
    got = evaluate("""
        x = alias = sint(0)
        def bump():
            global x
            x = x + 1
        for_range(3)(lambda i: bump())
        x, alias
    """)
    assert got == [3, 0]
