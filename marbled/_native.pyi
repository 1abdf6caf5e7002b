from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from Oracle import engines
from Oracle.channel import Channel

Words = NDArray[np.uint64]

max_parties: int
token_number: int
most_cope_values: int
mac_key_name: str

Batch = tuple[list[tuple[int, int]], int, bytes]  # each column's planes and width, the rows, and the words

class Host(Protocol):
    def print(self, party: int | None, text: bytes) -> None: ...
    def write(self, party: int | None, data: bytes) -> None: ...
    def output(self, party: int | None, description: bytes, numbers: str) -> None: ...
    def client(self, action: str, number: int, data: bytes, length: int) -> bytes: ...
    def note(self, line: str) -> None: ...
    def warn(self, message: str) -> None: ...
    def progress(self, made: int, expected: int) -> None: ...

class Program:
    """Verified bytecode."""

    name: str
    prime: str
    prime_bits: int
    security: int
    binary_degree: int
    parties: int
    fewest_parties: int
    products: int  # triples, squares and bits in the prime field
    values: int  # its input masks and random values
    is_garbled: bool
    is_binary: bool  # its only secrets are bits
    keeps_shares: bool
    has_clients: bool
    input_tables: dict[int, bytes]  # each one's description, by its stream
    def __init__(self, file: bytes) -> None: ...
    def spared_by_mascot(self, options: RunOptions) -> int: ...
    def with_conversions(self, parties: int) -> tuple[int, int]:
        """Its products and values, with those that its conversions take."""

class Identity:
    public_key: list[int]
    def __init__(self, secret: list[int] = ...) -> None: ...

class Link:
    """TLS 1.3 with a pinned key, over a socket that it takes over. Nothing blocks."""

    bytes_sent: int
    bytes_received: int
    def __init__(
        self, socket: int, identity: Identity, peer: int, peer_key: list[int] | None, is_server: bool
    ) -> None: ...
    def handshake(self) -> bool: ...
    def send(self, data: bytes) -> int:
        """How many bytes it took."""

    def flush(self) -> bool: ...
    def receive(self, most: int) -> bytes: ...

class CrewMember:
    def __init__(
        self, options: RunOptions, binary_degree: int, network: Network, key: list[int] | None, triples: int
    ) -> None: ...
    def make(self, kind: int, rows: int) -> Batch: ...

class Network:
    bytes_sent: int

class InputFile:
    def __init__(self, name: str, content: str | bytes, problem: str) -> None: ...

class RunOptions:
    def __init__(
        self,
        protocol: str,
        prime: str,
        parties: int,
        security: int,
        message_bytes: int,
        link_nanoseconds: float = 0.0,
        dabit_buckets: bool = False,
    ) -> None: ...

class FunctionFamily:
    depth: int
    def __init__(self, bits: int, is_comparison: bool, is_binary: bool, size: int) -> None: ...
    def deal(self, point: int, value: list[int]) -> tuple[bytes, bytes]: ...
    def evaluate(self, party: int, key: bytes, points: Words, shares: Words) -> None: ...
    def evaluate_everywhere(self, party: int, key: bytes, leaves: Words) -> None: ...

class FunctionParty:
    def __init__(self, network: Network) -> None: ...
    def share_function(
        self, family: FunctionFamily, description: str, point: int, value: list[int], leaves: Words
    ) -> None: ...

class Circuit:
    and_gates: int
    length: int
    def __init__(self, inputs: Sequence[int], gates: bytes, outputs: Sequence[int]) -> None: ...

def Engines(channel: Channel, is_prover: bool, session: bytes) -> engines.Engines: ...
def commitment(text: bytes, blinder: bytes) -> bytes: ...
def connect_tls(party: int, sockets: list[int], identity: Identity, keys: list[list[int]], spin: bool) -> Network: ...
def join_links(party: int, links: list[Link | None], spin: bool, patience: float | None = None) -> Network: ...
def check_prime(decimal: str) -> None: ...
def security_limit(protocol: str, prime_bits: int) -> int: ...
def bgv_size(options: RunOptions) -> tuple[int, int]:
    """The degree, or 0 without BGV, and the modulus's bits. Raises BadInput if the prime does not suit the protocol."""

def keep_freed_memory() -> None: ...
def run_party(
    program: Program,
    options: RunOptions,
    networks: list[Network],
    files: dict[tuple[int, int], InputFile],
    host: Host,
    store: object = None,
    order: list[Any] = ...,
    runs: int = 0,
    crew: object = None,
    token: Network | None = None,
) -> dict[str, Any]: ...
def serve_token(to_evaluator: Network, to_garbler: Network) -> None: ...
def forecast(
    program: Program, options: RunOptions, files: dict[tuple[int, int], InputFile], threads: int
) -> dict[str, Any]: ...
def benchmark_names() -> list[str]: ...
def run_benchmark(
    name: str, options: RunOptions, networks: list[Network], token: Network | None = None
) -> tuple[int, float, int]: ...
