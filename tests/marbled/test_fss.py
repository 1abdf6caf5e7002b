"""marbled.fss, against plain Python."""

import socket
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from marbled import fss
from marbled.errors import BadInput, Error, PeerLost

GROUPS = [fss.Ring(), fss.Ring(2), fss.Ring(1001), fss.Ring(2**64 - 59), *map(fss.Binary, (1, 7, 64, 65, 128))]


def order(group):
    return group.modulus if isinstance(group, fss.Ring) else 2**group.bits


def numbers(shares):
    return [x if isinstance(x, int) else x[0] + (x[1] << 64) for x in shares.tolist()]


def expected(kind, point, value, points):
    return [value if (x == point if kind == "dpf" else x < point) else 0 for x in points]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(["dpf", "dcf"]), st.sampled_from(GROUPS), st.integers(1, 9), st.data())
def test_stored_keys_add_up_to_the_function(kind, group, bits, data):
    point, value = data.draw(st.integers(0, 2**bits - 1)), data.draw(st.integers(0, order(group) - 1))
    first, second = (fss.Key.from_bytes(bytes(key)) for key in getattr(fss, kind)(point, value, bits, group))
    everywhere = range(2**bits)
    assert numbers(group.add(first.evaluate_all(), second.evaluate(everywhere))) == expected(
        kind, point, value, everywhere
    )


def test_points_keep_their_shape_and_reach_64_bits():
    first, second = fss.dcf(2**64 - 2, -1, 64)
    points = np.array([[0, 2**64 - 3], [2**64 - 2, 2**64 - 1]], np.uint64).T
    assert fss.Ring().add(first.evaluate(points), second.evaluate(points)).astype(np.int64).tolist() == [
        [-1, 0],
        [-1, 0],
    ]
    assert fss.Ring().add(first.evaluate(5), second.evaluate(np.int8(5))) == 2**64 - 1
    assert first.evaluate([]).shape == (0,)


def test_the_first_key_format_still_reads():
    first, second = (fss.Key.from_bytes((ROOT / f"tests/samples/dcf-{party}-v1.key").read_bytes()) for party in (0, 1))
    assert (first.bits, first.group, second.party) == (5, fss.Ring(1001), 1)
    assert first.group.add(first.evaluate_all(), second.evaluate_all()).tolist() == [77] * 19 + [0] * 13


def test_no_damaged_key_is_read():
    data = bytes(fss.dpf(3, 1, 4, fss.Ring(10))[0])
    for place in range(len(data)):
        for damaged in (data[:place], data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]):
            with pytest.raises(BadInput):
                fss.Key.from_bytes(damaged)
    for body, message in ((data[:-5], "wrong length"), (data[:-5] + b"\1", "not in its group")):
        with pytest.raises(BadInput, match=message):
            fss.Key.from_bytes(body + zlib.crc32(body).to_bytes(4, "little"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fss.dpf(16, 1, 4), "the point must be from 0 to 15"),
        (lambda: fss.dpf(1.5, 1, 4), "must be an integer, not float"),
        (lambda: fss.dpf(1, 2, 4, fss.Binary()), "the value must be from 0 to 1"),
        (lambda: fss.dpf(1, 1, 65), "from 1 to 64"),
        (lambda: fss.dpf(1, 1, 4, 2**32), "must be a Ring or a Binary"),
        (lambda: fss.Ring(2**64 + 1), "modulus"),
        (fss.dpf(1, 1, 31)[0].evaluate_all, "1 to 30 bits; use evaluate"),
        (lambda: fss.dpf(1, 1, 4)[0].evaluate([3, -1]), "from 0 to 15"),
        (lambda: fss.dpf(1, 1, 4)[0].evaluate([0.5]), "must be an integer"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def together(work, wrong_key=False):
    identities = fss.Identity(), fss.Identity()
    keys = [fss.Identity().public_key if wrong_key else each.public_key for each in identities]
    ends = socket.socketpair()

    def party(number):
        with ends[number] as end:
            generator = fss.Generator(number, end, identities[number], keys[1 - number])
        return work(number, generator)

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(party, (0, 1)))


def test_two_parties_share_functions_without_a_dealer():
    cases = [(kind, group) for kind in ("dpf", "dcf") for group in GROUPS]

    def work(party, generator):
        return [getattr(generator, kind)((200, 200 ^ 77)[party], party, 8, group) for kind, group in cases]

    for (kind, group), first, second in zip(cases, *together(work), strict=True):
        assert numbers(group.add(first, second)) == expected(kind, 77, 1, range(256))


def test_parties_that_want_different_functions_are_told():
    with pytest.raises(BadInput, match="party 1 has a dpf of 5 bits"):
        together(lambda party, generator: generator.dpf(0, 0, 4 + party))


def test_closing_tells_the_other_party():
    with pytest.raises(PeerLost):
        together(lambda party, generator: generator.dpf(0, 0, 4) if party else generator.close())


def test_plain_lists_of_any_64_bit_numbers_serve_as_points_and_shares():
    group = fss.Binary(64)
    first, second = (key.evaluate([7, 2**63]).tolist() for key in fss.dpf(2**63, 2**63 + 1, 64, group))
    assert group.add(first, second).tolist() == [0, 2**63 + 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fss.Ring(1000).add([5000], [1]), "a share must be from 0 to 999"),
        (lambda: fss.Ring(1000).add([1.5], [1]), "a share must be an integer"),
        (lambda: fss.Binary().add(np.array([2]), [1]), "a share must be from 0 to 1"),
        (lambda: fss.Ring().add([1], [1, 2]), "do not belong together"),
        (lambda: fss.dpf(0, 0, 4)[0].evaluate([[1, 2], [3]]), "must be an integer"),
        (lambda: fss.Key.from_bytes(None), "must be bytes"),
        (lambda: fss.Generator(0, None, fss.Identity(), b""), "must be a socket"),
    ],
)
def test_wrong_shares_and_objects_are_named(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def test_a_stranger_is_refused():
    with pytest.raises(Error):
        together(lambda party, generator: None, wrong_key=True)


def test_the_private_lookup_example():
    command = [sys.executable, ROOT / "Programs/Python/private_lookup.py", "12345"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.startswith(
        "record number 12345, "
    )
