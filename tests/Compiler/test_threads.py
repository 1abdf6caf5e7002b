import pytest


@pytest.mark.parametrize("items", ["0", "2", "25", "regint(0)", "regint(2)", "regint(25)"])
@pytest.mark.parametrize("max_size", [None, 4])
def test_multithread_covers_each_item_once(evaluate, items, max_size):
    visits, largest = evaluate(f"""
        visits, largest = regint.Array(26), regint(0)
        @multithread(3, {items}, {max_size})
        def _(base, size):
            largest.update(largest.max(size))
            @for_range(size)
            def _(i):
                visits[base + i] += 1
        visits, largest
    """)
    count = eval(items, {"regint": int})
    assert visits == [1] * count + [0] * (26 - count)
    assert largest <= (max_size or 9)


def test_thread_numbers(evaluate):
    got = evaluate("""
        numbers = regint.Array(6)
        @for_range_opt_multithread(3, 6)
        def _(i):
            numbers[i] = get_thread_number()
        numbers, get_thread_number()
    """)
    assert got == [[1, 1, 2, 2, 3, 3], 0]


def test_reductions(evaluate):
    got = evaluate("""
        sums = map_sum_opt(3, 10, [sint, sfix])(lambda i: (sint(i) ** 2, sfix(i) / 2))
        vectors = map_sum_simple(3, regint(10), sint, 2)(lambda i: sint(regint.inc(2, i)))
        largest = map_reduce(2, 1, 7, lambda: sint(0), lambda a, b: a[0].max(b[0]))(lambda i: sint(i * 3 % 7))
        sums(), vectors(), largest(), map_sum(2, 2, 4, 1, regint)(lambda i: i)()
    """)
    assert got == [[285, 22.5], [45, 55], 6, 6]


@pytest.mark.parametrize("values", [[4], [4, 9], [3, -1, 4, 1, 5, 2, 9]])
def test_tree_reduce_multithread(evaluate, values):
    assert evaluate(f"tree_reduce_multithread(2, lambda x, y: x.max(y), sint({values}))") == max(values)


def test_tapes_see_pythons_variables_as_they_were_when_made(evaluate):
    got = evaluate("""
        cells, tapes = sint.Array(3), []
        for i in range(3):
            tapes.append(program.new_tape(lambda: cells.assign(get_arg() + i, i)))
        program.join_tapes(program.run_tapes([tapes[0], (tapes[1], 10), (tapes[2], cint(20))]))
        cells
    """)
    assert got == [0, 11, 22]


def test_thread_objects(evaluate):
    got = evaluate("""
        cell = MemValue(0)
        threads = MPCThread(lambda n: cell.iadd(n * get_arg()), 'a', [2], 5), function_tape(cell.iadd)(100)
        for thread in threads:
            thread.start(), thread.join()
        cell
    """)
    assert got == 110
