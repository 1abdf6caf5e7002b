"""One proof from the greeting to the signature, at the prover and at the verifier."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
import socket
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, NamedTuple

from cryptography import x509

from Oracle import attestation, merkle, proxy, relation, responses, shapes, statement, succinct
from Oracle.attestation import GROTH16, LONGEST_TEXT, MODES, MPC, PROOFS, PROXY, QUICKSILVER, Attestation, Secrets
from Oracle.certificates import Identity
from Oracle.channel import PROVER, VERIFIER, Channel
from Oracle.choices import LONGEST_REQUEST, Choices
from Oracle.circuits import Circuits
from Oracle.conversation import authority, requests_in
from Oracle.engines import Engines, Groth16
from Oracle.errors import Unusable
from Oracle.joint_client import JointClient
from Oracle.party import Established, Evidence, Figures, Party
from Oracle.records import TLS12, TLS13
from Oracle.redacted import Redacted

PROTOCOL = 1  # changes whenever a message does
HOST = re.compile(r"[a-z0-9_.:-]{1,253}")
_HELLO = {
    "protocol": str,
    "mode": set(MODES),
    "proof": set(PROOFS),
    "tls": {TLS12, TLS13},
    "server": HOST,
    "port": range(1, 1 << 16),
    "request": [str | int],
    "nonce": shapes.hex_of(32),
}
_WELCOME = {
    "nonce": shapes.hex_of(32),
    "most_response": range(LONGEST_TEXT + 1),
    "time": re.compile(r"[0-9-]{10}T[0-9:]{8}Z"),
}


class Kit(NamedTuple):
    """What either party brings."""

    engines: Callable[[Channel, bool, bytes], Engines]  # for the prover or not, and the session's id
    circuits: Circuits
    digest_of_circuits: str
    roots: Sequence[x509.Certificate]
    groth16: Groth16

    @property
    def protocol(self) -> str:
        return f"{PROTOCOL}:{self.digest_of_circuits}"


@dataclass(frozen=True)
class Order:
    host: str
    port: int
    version: str
    request: Redacted
    choices: Choices
    dial: Callable[[], socket.socket]
    mode: str = MPC
    proof: str = QUICKSILVER


@dataclass(frozen=True)
class Policy:
    allowed: Container[tuple[str, int]]
    most_request: int
    most_response: int
    secret_key: bytes
    dial: Callable[[str, int], socket.socket] | None = None  # without it there is no proxy mode


def _party(
    channel: Channel, kit: Kit, hello: dict[str, Any], welcome: dict[str, Any], request: Redacted, figures: Figures
) -> Party:
    session = hashlib.sha256(json.dumps([hello, welcome], sort_keys=True).encode()).digest()
    identity, random = (
        Identity(hello["server"], kit.roots, datetime.now(UTC)),
        hashlib.sha256(b"client random" + session).digest(),
    )
    engines = kit.engines(channel, channel.is_prover, session)
    return Party(
        channel, engines, kit.circuits, figures, hello["tls"], identity, random, request, welcome["most_response"]
    )


def _by_quicksilver(party: Party, evidence: Evidence, server: str, choices: Choices | None) -> Established:
    proof, read = evidence.proof, responses.read(party, evidence)
    # A response that cannot be claimed is refused before its proof, which may take minutes.
    own = statement.claim(party, server, read.text, read.is_closed, choices) if choices else None
    response = responses.prove_response(party, evidence, read.layout)
    stated = statement.stated(party, server, len(response.wires), response.is_closed, own)
    hidden = proof.wires(statement.prove(party, proof, stated, evidence.request + response.wires))
    party.figures.lap("proof")
    lengths = [piece for span in stated.conversation.spans for piece in span.pieces]
    commitments, blinders = proof.engine.convert(hidden, lengths)
    party.figures.lap("conversion")
    party.figures.used["proven_and_gates"] = proof.engine.and_gates
    return Established(stated, response.is_closed, commitments, 0, read.text, blinders)


def _under_a_root(made: Established) -> Established:
    """Zeros fill the tree, and are the commitment to nothing under no blinder."""
    leaves = 1 << max(len(made.commitments) // merkle.NODE - 1, 0).bit_length()
    commitments, blinders = (part.ljust(leaves * merkle.NODE, b"\0") for part in (made.commitments, made.blinders))
    root = merkle.levels(merkle.split(commitments), merkle.sha256_node)[-1][0]
    return made._replace(commitments=root, leaves=leaves, blinders=blinders)


def _establish(
    party: Party, kit: Kit, hello: dict[str, Any], time: str, choices: Choices | None
) -> tuple[dict[str, Any], bytes, bytes]:
    """What the verifier may sign; and at the prover the whole text and the blinders."""
    server = authority(hello["server"], hello["port"])
    if hello["mode"] == MPC:
        made = _by_quicksilver(party, JointClient(party).run(), server, choices)
    elif hello["proof"] == GROTH16:
        made = succinct.establish(party, proxy.record(party), kit.groth16, server, choices)
    else:
        made = _under_a_root(_by_quicksilver(party, proxy.evidence(party, proxy.record(party)), server, choices))
    stated = made.statement
    signed = {name: hello[name] for name in ("server", "port", "mode", "proof", "tls")} | {
        "time": time,
        "request": stated.conversation.request.segments(),
        "response": stated.conversation.response.segments(),
        "closed": made.is_closed,
        "leaves": made.leaves,
        "assertions": [str(assertion) for assertion, _ in stated.assertions],
        "commitments": made.commitments.hex(),
    }
    return signed, party.request.data + made.response, made.blinders


def _require_possible(kit: Kit, hello: dict[str, Any], request: Redacted) -> None:
    if hello["mode"] == PROXY and hello["tls"] != TLS13:
        raise Unusable("proxy mode needs TLS 1.3")
    if hello["proof"] == GROTH16:
        if hello["mode"] != PROXY:
            raise Unusable("--proof groth16 needs --mode proxy")
        kit.groth16.require()
        relation.require_room_for_request(len(request))


def prove(
    channel: Channel, kit: Kit, order: Order, verifier_key: bytes, figures: Figures
) -> tuple[Attestation, Secrets]:
    hello = {
        "protocol": kit.protocol,
        "mode": order.mode,
        "proof": order.proof,
        "tls": order.version,
        "server": order.host,
        "port": order.port,
        "request": order.request.segments(),
        "nonce": secrets.token_hex(32),
    }
    _require_possible(kit, hello, order.request)
    channel.tell("hello", PROVER, json.dumps(hello).encode())
    welcome = channel.tell_json("welcome", VERIFIER, None, _WELCOME, 1000)
    party = _party(channel, kit, hello, welcome, order.request, figures)
    party.dial = order.dial if order.mode == MPC else None
    signed, text, blinders = _establish(party, kit, hello, welcome["time"], order.choices)
    made = Attestation(signed, channel.tell("signature", VERIFIER, bytes(64)), {})
    made.check_signature(verifier_key)
    return made, Secrets(made.signature, text, blinders)


def greeted(channel: Channel, kit: Kit, policy: Policy) -> dict[str, Any]:
    """The prover's hello, if the policy allows it."""
    hello = channel.tell_json("hello", PROVER, None, dict, 8 * LONGEST_REQUEST)
    if hello.get("protocol") != kit.protocol:
        raise Unusable("the prover runs another release of Marbled")
    shapes.require(hello, _HELLO, "the prover's hello")
    server, request = authority(hello["server"], hello["port"]), Redacted.of_segments(hello["request"], LONGEST_REQUEST)
    if (hello["server"], hello["port"]) not in policy.allowed:
        raise Unusable(f"{server} is not among the servers that it allows")
    if len(request) > policy.most_request:
        raise Unusable(f"the requests are longer than the {policy.most_request:,} bytes that it takes")
    if hello["mode"] == PROXY and not policy.dial:
        raise Unusable("it does not serve proxy mode")
    _require_possible(kit, hello, request)
    requests_in(request, len(request), server)
    return dict(hello)


def verify(channel: Channel, kit: Kit, policy: Policy, hello: dict[str, Any]) -> dict[str, Any]:
    """Gives what it has signed."""
    request = Redacted.of_segments(hello["request"], LONGEST_REQUEST)
    welcome = {
        "nonce": secrets.token_hex(32),
        "most_response": policy.most_response,
        "time": f"{datetime.now(UTC):%FT%TZ}",
    }
    channel.tell_json("welcome", VERIFIER, welcome, _WELCOME, 1000)
    party = _party(channel, kit, hello, welcome, request, Figures())
    if hello["mode"] == PROXY and policy.dial:
        party.dial = partial(policy.dial, hello["server"], hello["port"])
    signed = _establish(party, kit, hello, str(welcome["time"]), None)[0]
    channel.tell("signature", VERIFIER, attestation.sign(signed, policy.secret_key))
    channel.flush()
    return signed
