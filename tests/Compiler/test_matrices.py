import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SIDES = st.integers(1, 4)
PAIRS = [
    ("sint", "sint"),
    ("sfix", "sfix"),
    ("sfix", "cfix"),
    ("cint", "sint"),
    ("sint", "sfix"),
    ("cfix", "sint"),
    ("regint", "regint"),
    ("cfix", "cfix"),
]


def numbers(kind, *shape):
    cells = np.random.default_rng(shape).integers(-40, 40, shape)
    return cells / 4 if "fix" in kind else cells


def tensor(kind, cells):
    return f"{kind}.Tensor({cells.shape}).assign({cells.tolist()})"


@pytest.mark.parametrize("left, right", PAIRS)
@settings(max_examples=8)
@given(rows=SIDES, inner=SIDES, columns=SIDES)
def test_products(evaluate, left, right, rows, inner, columns):
    a, b = numbers(left, rows, inner), numbers(right, inner, columns)
    *products, with_array = evaluate(f"""
        a, b = {tensor(left, a)}, {tensor(right, b)}
        at, bt = a.transpose(), b.transpose()
        filled = [(a * b).same_shape() for _ in range(6)]
        filled[0][:], filled[1][:], filled[2][:] = a.direct_mul(b), a.direct_mul_trans(bt), at.direct_trans_mul(b)
        filled[3][:] = a.direct_mul(b, reduce=False).reduce_after_mul()
        a.mul_trans_to(bt, filled[4]), at.trans_mul_to(b, filled[5])
        a * b, a.dot(b), a @ b, a.mul_trans(bt), at.trans_mul(b), *filled, a.dot(bt[0])
    """)
    assert products == [(a @ b).tolist()] * 11
    assert with_array == (a @ b[:, 0]).tolist()


def test_products_of_chosen_rows_and_columns(evaluate):
    a, b = numbers("sfix", 7, 4), numbers("sfix", 4, 5)
    got = evaluate(f"""
        a, b = {tensor("sfix", a)}, {tensor("sfix", b)}
        at, bt = a.transpose(), b.transpose()
        i = regint.inc(3, 0, 3), regint([0, 2]), regint([3, 1]), regint(4)
        a.direct_mul(b, indices=i), a.direct_mul_trans(bt, indices=i), at.direct_trans_mul(b, indices=i)
    """)
    assert got == [(a[::3, [0, 2]] @ b[[3, 1], 4]).tolist()] * 3


@pytest.mark.parametrize("kind", ["sint", "sfix", "cint"])
def test_elementwise(evaluate, kind):
    a = numbers(kind, 2, 3)
    got = evaluate(f"""
        a, b = {tensor(kind, a)}, {tensor(kind, a + 1)}
        c = a + 0
        c.iadd(b)
        c -= 1
        a + b, a - b, 1 - a, -a, a.schur(b), 2 * a, a / 2, c, a.concat(b), a.concat_columns(b)
    """)
    b = a + 1
    expected = [a + b, a - b, 1 - a, -a, a * b, 2 * a, a / 2, 2 * a, np.vstack([a, b]), np.hstack([a, b])]
    assert got == [cells.tolist() for cells in expected]


def test_rows_columns_and_diagonals(evaluate):
    m = numbers("sint", 3, 3)
    got = evaluate(f"""
        m = {tensor("sint", m)}
        read = m.get_column(regint(1)), m.diag(), m.trace(), m.get_columns(), m[1, 2], m[-1][:], m.reveal_list()
        m.set_column(2, sint([7, 8]))
        m[0] = m[2]
        read, m.reveal_nested(), Matrix.create_from([sint([1, 2]), [3, 4]])
    """)
    read = [part.tolist() for part in (m[:, 1], m.diagonal(), m.trace(), m.T, m[1, 2], m[-1], m.flatten())]
    m[:2, 2] = 7, 8
    m[0] = m[2]
    assert got == [read, m.tolist(), [[1, 2], [3, 4]]]


@given(indices=st.tuples(*(st.none() | st.integers(-2, 1) for _ in range(3))))
def test_access_by_indices(evaluate, indices):
    cells = numbers("sint", 2, 3, 4)
    got = evaluate(f"""
        cells = {tensor("sint", cells)}
        before = list(cells.get_vector_by_indices(*{indices}))
        cells.assign_vector_by_indices(99, *{indices})
        before, cells
    """)
    chosen = tuple(slice(None) if index is None else index for index in indices)
    before = cells[chosen].flatten().tolist()
    cells[chosen] = 99
    assert got == [before, cells.tolist()]


def test_parts_of_a_tensor(evaluate):
    cells = numbers("sfix", 3, 2, 2)
    got = evaluate(f"""
        c = {tensor("sfix", cells)}
        read = c.get_part_vector(regint(1), 2), c.get_slice_vector(regint([2, 0])), c.get_vector(3, 2), c[1:], c.sum()
        c.assign_part_vector(sfix(1, size=4), 2)
        c.get_part(1, 1)[0][1].assign_all(2)
        read, c, c.to_array()[7], c.total_size(), c.part_size(), len(c)
    """)
    read = [part.flatten().tolist() for part in (cells[1:], cells[[2, 0]], cells.flatten()[3:5], cells[1:])]
    read.append(cells.sum())
    cells[2], cells[1, 1] = 1, 2
    assert got == [read, cells.tolist(), 2, 12, 4, 3]


@pytest.mark.parametrize("index", [":, 1", "1, ::2", "1:, :2", "::-1, 0, 1"])
def test_slices_in_several_dimensions(evaluate, index):
    cells = numbers("sint", 2, 3, 2)
    got = evaluate(f"c = {tensor('sint', cells)}\nbefore = c[{index}]\nc[{index}] = 99\nbefore, c, c == 99")
    chosen = eval(f"np.s_[{index}]")
    before = cells[chosen].flatten().tolist()
    cells[chosen] = 99
    assert got == [before, cells.tolist(), (cells == 99).tolist()]
