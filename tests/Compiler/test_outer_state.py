"""Functions and tapes that reach values outside them, also from loops, branches and recursion."""

import pytest


def test_a_concurrent_loop_that_recursion_enters_again(evaluate):
    source = """
        cells, results = sint.Array(2).assign_all(1), sint.Array(2)
        @function
        def f(depth):
            power = sint(2)
            @for_range_opt(2)
            def _(i):
                power.update(power * power)
                cells[i] = cells[i] * cells[i] + 1
                if_(depth > 0)(lambda: f(depth - 1))
            results[depth] = power
        f(1)
        [results, cells]
    """
    assert evaluate(source) == [[16, 16], [26, 26]]


@pytest.mark.parametrize("decorator", ["function", "(lambda f: f)"])
def test_a_nonlocal_that_a_callee_assigns(evaluate, decorator):
    source = f"""
        def main():
            x = regint(5)
            start = x
            @{decorator}
            def step():
                nonlocal x
                x = x + 1
            if_(regint(0))(lambda: step())
            for_range(3)(lambda i: step())
            return [start, x]
        main()
    """
    assert evaluate(source) == [5, 8]


def test_a_function_first_called_in_an_untaken_if_then(evaluate):
    source = """
        x = regint(5)
        @function
        def step():
            global x
            x = x + 1
        if_then(regint(0))
        step()
        end_if()
        step()
        x
    """
    assert evaluate(source) == 6


def test_a_tape_assigns_a_global_each_time_it_runs(evaluate):
    source = """
        x = regint(0)
        def work():
            global x
            x = x + 1
        tape = program.new_tape(work)
        program.run_tapes([tape, tape])
        x
    """
    assert evaluate(source) == 2


def test_a_function_sees_a_replaced_list_item(evaluate):
    source = """
        items = [[regint(1)]]
        first = function(lambda: items[0][0])
        before = first()
        items[0][0] = regint(2)
        [before, first()]
    """
    assert evaluate(source) == [1, 2]


def test_a_recursive_function_cannot_assign_a_global(refused):
    source = """
        n = regint(0)
        @function
        def f(depth):
            global n
            n = n + 1
            if_(depth > 0)(lambda: f(depth - 1))
        f(3)
    """
    refused(source, "cannot assign 'n'")


def test_a_recursive_functions_values_cannot_be_captured(refused):
    source = """
        @function
        def f(depth):
            show = function(lambda: print_ln('%s', depth))
            if_(depth > 0)(lambda: f(depth - 1))
            show()
        f(2)
    """
    refused(source, "pass it as an argument", line=4)
