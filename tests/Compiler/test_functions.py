import pytest


@pytest.mark.parametrize("decorator", ["function", "function_block", "function_call_tape"])
def test_arguments_and_results(evaluate, decorator):
    got = evaluate(f"""
        traced = []
        @{decorator}
        def f(x, cell, cells, scale=1):
            traced.append(1)
            cell.iadd(1)
            cells[0] += x
            return x * scale, [x + 1, 5]
        cell, m = MemValue(sint(0)), sfix.Matrix(2, 1)
        f(sint(1), cell, m[0]), f(sint(2), cell, m[1]), f(sfix(0.5), cell, m[1], scale=3), cell, m, len(traced)
    """)
    assert got == [[1, [2, 5]], [2, [3, 5]], [1.5, [1.5, 5]], 3, [[1], [2.5]], 2]


def test_arguments_are_passed_by_value(evaluate):
    got = evaluate("""
        @function
        def f(x):
            x.iadd(1)
            return x
        a = sint([1, 2])
        f(a), f(f(a)), a, f(4)
    """)
    assert got == [[2, 3], [3, 4], [1, 2], 5]


def test_recursion(evaluate):
    got = evaluate("""
        leaves = MemValue(sint(0))
        @function
        def branch(n):
            @if_e(n < 2)
            def _():
                leaves.iadd(n)
            @else_
            def _():
                branch(n - 1)
                branch(n - 2)
        branch(10)
        leaves
    """)
    assert got == 55


def test_outer_names_follow_python(evaluate):
    got = evaluate("""
        total, step = sint(0), sint(1)
        @function
        def advance():
            global total
            before, total = total, total + step
            return before
        seen = [advance(), advance()]
        total, step = total + 10, sint(100)
        seen.append(advance())
        @for_range(2)
        def _(i):
            advance()
        seen, advance(), total
    """)
    assert got == [[0, 1, 12], 312, 412]


def test_a_first_call_in_a_skipped_branch(evaluate):
    got = evaluate("""
        total = sint(5)
        @function
        def add(x):
            global total
            total += x
        if_(regint(0))(lambda: add(100))
        add(1)
        total
    """)
    assert got == 6


def test_methods(evaluate):
    got = evaluate("""
        class Counter:
            def __init__(self):
                self.count = MemValue(0)
            @method_block
            def add(self, n):
                self.count += n
        a, b = Counter(), Counter()
        a.add(1), b.add(2), a.add(3)
        a.count, b.count
    """)
    assert got == [4, 2]
