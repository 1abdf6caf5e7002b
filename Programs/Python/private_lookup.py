#!/usr/bin/env python3
"""Fetches one record from two servers that hold the same table. Unless they collude, neither learns which."""

import argparse
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from marbled import fss

BITS, RECORD_BYTES = 20, 32


def table() -> np.ndarray:
    numbers = np.arange(2**BITS)
    return np.char.add("record number ", numbers.astype(str)).astype(f"S{RECORD_BYTES}")


def serve(query: bytes) -> bytes:
    """The XOR of the records that the key selects. Each server selects half of them, and they differ in one."""
    selected = fss.Key.from_bytes(query).evaluate_all().astype(bool)
    words = table().view(np.uint64).reshape(2**BITS, -1)
    return np.bitwise_xor.reduce(words[selected]).tobytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=int, nargs="?", default=271_828)
    if not 0 <= (wanted := parser.parse_args().record) < 2**BITS:
        parser.error(f"the records are 0 to {2**BITS - 1}")
    queries = [bytes(key) for key in fss.dpf(wanted, 1, BITS, fss.Binary())]
    with ProcessPoolExecutor(2) as servers:
        first, second = servers.map(serve, queries)
    record = bytes(a ^ b for a, b in zip(first, second, strict=True)).rstrip(b"\0")
    print(f"{record.decode()}, for {len(queries[0])} bytes to each server and {len(first)} back")


if __name__ == "__main__":
    main()
