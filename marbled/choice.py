"""Which actively secure protocol is the cheapest for a program. It sees only public figures."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from marbled import _native
from marbled.errors import BadInput

ACTIVE = ("mascot", "lowgear", "highgear")

# Beyond the processor's part, which the costs below include: 1 Gbit/s and 50 Mbit/s.
SECONDS_PER_BYTE = {"local": 0.0, "lan": 8e-9, "wan": 160e-9}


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


@dataclass(frozen=True)
class Job:
    products: int  # triples, squares and bits in the prime field
    values: int  # its input masks and random values
    network: str
    memory_mb: float  # that one party may take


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
