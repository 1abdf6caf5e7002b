#!/usr/bin/env python3
"""Times two processes that generate a point function and evaluate it everywhere, as in Half-Tree's Table 3."""

import multiprocessing
import socket
import time
from multiprocessing.connection import Connection

from slow_link import relay

from marbled import fss

DOMAIN_BITS = (20, 22, 24, 26, 28)
DELAYS = {"no delay": 0.0, "100 ms": 0.1}  # each way; under a kilobyte is sent, so bandwidth does not matter


def party(number: int, link: socket.socket, other: Connection, label: str) -> None:
    identity = fss.Identity()
    other.send(identity.public_key)
    generator = fss.Generator(number, link, identity, other.recv())
    for group in fss.Binary(127), fss.Binary():
        times = []
        for bits in DOMAIN_BITS:
            other.send(None)
            other.recv()
            began = time.monotonic()
            generator.dpf(12345 * number, number, bits, group)
            times.append(time.monotonic() - began)
        if number == 0:
            print(f"{group.bits:3} bits, {label:9}", *(f"{1000 * seconds:7,.0f}" for seconds in times), flush=True)
    other.send(None)
    other.recv()


def main() -> None:
    print(f"{'milliseconds':19}", *(f" n = {bits}" for bits in DOMAIN_BITS), flush=True)
    for label, delay in DELAYS.items():
        (first, near), (far, second) = socket.socketpair(), socket.socketpair()
        pipes = multiprocessing.Pipe()
        parties = [multiprocessing.Process(target=party, args=(i, (first, second)[i], pipes[i], label)) for i in (0, 1)]
        for process in parties:
            process.start()
        relay(near, far, delay)
        relay(far, near, delay)
        for process in parties:
            process.join()


if __name__ == "__main__":
    main()
