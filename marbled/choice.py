"""What the protocols cost, and which active one is the cheapest for a program. It sees only public figures."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from Compiler.passes.methods import Prices
from marbled import _native
from marbled.errors import BadInput

ACTIVE = ("mascot", "lowgear", "highgear")
TOKEN = ("token-yao", "token-malicious")
PASSIVE = ("semi", "yao", "token-yao")
GARBLED = ("bmr", "yao", *TOKEN)
BINARY = ("tinyot", *GARBLED)

# Beyond the processor's part, which the costs below include: 1 Gbit/s and 50 Mbit/s.
SECONDS_PER_BYTE = {"local": 0.0, "lan": 8e-9, "wan": 160e-9}
SECONDS_PER_ROUND = {"local": 15e-6, "lan": 250e-6, "wan": 50e-3}


class Cost(NamedTuple):
    """Of one party: time alone, time for each peer, and bytes sent to each peer."""

    seconds: float
    peer_seconds: float
    peer_bytes: float

    def total(self, peers: int, network: str) -> float:
        return self.seconds + peers * (self.peer_seconds + self.peer_bytes * SECONDS_PER_BYTE[network])


class Costs(NamedTuple):
    setup: Cost
    product: Cost
    value: Cost
    size: int  # at which they were measured: bits of the prime, or of BGV's modulus
    megabytes: float = 0.0
    peer_megabytes: float = 0.0


# Fitted to `marbled bench party-scaling` and the `-keys` and `-inputs` benchmarks. Only their ratios matter.
MEASURED = {
    "mascot": Costs(Cost(0, 0.03, 3e4), Cost(0, 35e-6, 7_700), Cost(0, 3e-6, 2_000), 128),
    "lowgear": Costs(Cost(0.25, 0.2, 22e6), Cost(1e-6, 6.3e-6, 510), Cost(0.25e-6, 0.35e-6, 42), 437, 230, 35),
    "highgear": Costs(Cost(0.5, 0.3, 26e6), Cost(9.5e-6, 3.5e-6, 1_050), Cost(1.7e-6, 0.6e-6, 200), 759, 290, 35),
}
MEASURED_DEGREE = 32_768
SEMI = Costs(Cost(0, 0.03, 3e4), Cost(0, 6.3e-6, 2_560), Cost(0, 0.03e-6, 8), 128)
SILENT_VALUE = Cost(0, 0.7e-6, 19)

# Of secret bits: the first batches with their rounds, an AND gate on shares, and what garbling adds for each party.
BIT_SETUP, BIT_SETUP_ROUNDS = Cost(0, 0.05, 3e6), 130
AND_GATE, PASSIVE_AND_GATE, GARBLED_ROWS = Cost(0, 0.8e-6, 115), Cost(0, 0.05e-6, 4), Cost(0, 0.15e-6, 64)


def prices(protocol: str, parties: int, network: str) -> list[Prices]:
    """For the compiler's choice between field bits, edaBits and garbling."""

    def price(cost: Cost) -> float:
        return cost.total(parties - 1, network)

    def under(name: str) -> Prices:
        is_active, costs, exchange = name in ACTIVE, MEASURED.get(name, SEMI), SECONDS_PER_ROUND[network]
        value = price(SILENT_VALUE if name == "mascot" else costs.value) + price(Cost(0, 0.1e-6, 16))
        return Prices(
            setup=price(costs.setup),
            bit_setup=price(BIT_SETUP) + BIT_SETUP_ROUNDS * exchange,
            product=price(costs.product),
            part=parties * (1 + is_active) * value,
            and_gate=price(AND_GATE if is_active else PASSIVE_AND_GATE),
            garbled_gate=price(AND_GATE) + 3 * parties * price(GARBLED_ROWS) if is_active else math.inf,
            round=exchange,
            parties=parties,
        )

    return [under(name) for name in (*ACTIVE, "semi") if protocol == name or (protocol == "auto" and name in ACTIVE)]


@dataclass(frozen=True)
class Job:
    products: int  # triples, squares and bits in the prime field
    values: int  # its input masks and random values
    network: str
    memory_mb: float  # that one party may take
    spared_by_mascot: int = 0  # products, through its triples of matrices


def seconds(job: Job, options: dict[str, Any]) -> float:
    """An estimate, infinite if memory is short. Raises BadInput if the prime does not suit the protocol."""
    costs, peers = MEASURED[options["protocol"]], options["parties"] - 1
    degree, modulus_bits = _native.bgv_size(_native.RunOptions(**options))
    products, values, setups = job.products, job.values, 1.0
    if degree:
        # BGV fills whole polynomials, and the first of each kind bears a whole proof.
        scale, setups = modulus_bits / costs.size, degree / MEASURED_DEGREE
        products, values = (
            degree * (math.ceil(count / degree) + 1) if count else 0 for count in (products, values + 1)
        )
        if (costs.megabytes + peers * costs.peer_megabytes) * scale * setups > job.memory_mb:
            return math.inf
    else:
        scale = (int(options["prime"]).bit_length() / costs.size) ** 2
        products = max(0, products - job.spared_by_mascot)
        # MASCOT authenticates five values for a product. Past COPE it uses silent VOLE, which costs next to nothing.
        values = min(values + 5 * products, _native.most_cope_values)
    counted = (costs.setup, setups), (costs.product, products), (costs.value, values)
    return scale * sum(count * cost.total(peers, job.network) for cost, count in counted)


def cheapest(job: Job, options: dict[str, Any]) -> str:
    """If none suits, `lowgear`, which bears the most security, and whose run then says why."""
    estimates = {}
    for protocol in ACTIVE:
        with suppress(BadInput):
            estimates[protocol] = seconds(job, options | {"protocol": protocol})
    return min(estimates, key=estimates.__getitem__, default="lowgear")
