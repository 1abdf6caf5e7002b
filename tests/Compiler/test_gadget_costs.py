"""Triples, random bits and rounds, so that a gadget cannot get dearer, or lose bits of its mask, unnoticed."""

import pytest

COSTS = {
    "sint(1) * sint(2)": (1, 0, 1),
    "sint(1) < sint(2)": (93, 105, 7),
    "sint(1) == sint(2)": (63, 105, 7),
    "sint(1).less_than(2, 8)": (9, 49, 4),
    "sint(1) >> 8": (9, 104, 4),
    "sint(1) % 256": (9, 104, 4),
    "sint(1).round(32, 8)": (0, 72, 1),
    "sint(1).round(32, 8, nearest=True)": (9, 73, 4),
    "sint(1).bit_decompose()": (352, 105, 7),
    "2 ** sint(1)": (21, 104, 7),
    "sint(1) >> sint(1)": (584, 208, 8),
    "sint(1) // sint(3)": (1046, 1753, 46),
    "sint(1) // 3": (294, 494, 9),
    "sint(1).field_div(sint(3))": (2, 0, 2),
    "sint.get_random_int(10)": (0, 10, 0),
    "sfix(1) * sfix(2)": (1, 101, 2),
    "sfix(1) * 3": (0, 0, 0),
    "sfix(1) < sfix(2)": (44, 72, 6),
    "sfix(1) / sfix(3)": (247, 698, 27),
    "sfix(1) / cfix(3)": (0, 118, 1),
    "sfix(1) / 3": (0, 103, 1),
    "sfix(1, size=10).dot(sfix(2, size=10))": (10, 105, 2),
    "sgf2n(1) == sgf2n(2)": (127, 128, 8),
    "sgf2n(1) & sgf2n(2)": (128, 256, 2),
    "sgf2n(1).bit_xor(sgf2n(1))": (0, 0, 0),
    "sgf2n(1).bit_decompose()": (0, 128, 1),
    "sint(1, size=8).secure_shuffle()": (80, 0, 13),
}


@pytest.mark.parametrize("expression", COSTS)
def test_cost(cost, expression):
    assert cost(expression) == COSTS[expression]


@pytest.mark.parametrize("many", ["sfix(1, size=10) / sfix(3)", "[sfix(i) / sfix(3) for i in range(10)]"])
def test_independent_operations_share_their_rounds(cost, many):
    triples, bits, rounds = COSTS["sfix(1) / sfix(3)"]
    assert cost(many) == (10 * triples, 10 * bits, rounds)


def test_masks_grow_with_the_security(cost):
    assert cost("sint(1) < 2", security=60)[1] == cost("sint(1) < 2")[1] + 20
