"""From the server's records to its text on wires. Every record's tag is checked, and its type is proven."""

from __future__ import annotations

from typing import NamedTuple

from Oracle import messages
from Oracle.channel import PROVER
from Oracle.errors import Refused, Unusable
from Oracle.gcm import Tags
from Oracle.party import Evidence, Party
from Oracle.plan import Secret, joined
from Oracle.records import ALERT, DATA, HANDSHAKE, LONGEST_BODY, TLS12, Record, Sealed, too_long

CLOSE_NOTIFY = 0
_KEY_UPDATES = [Record(HANDSHAKE, messages.message(messages.KEY_UPDATE, asks)) for asks in (b"\0", b"\1")]


class Response(NamedTuple):
    wires: Secret
    is_closed: bool


class Reading(NamedTuple):
    """Nothing in it is proven, and the verifier has only the layout."""

    layout: list[tuple[int, int]]
    text: bytes
    is_closed: bool


def gates_to_prove(records: list[Sealed], request_bytes: int) -> int:
    """A little more than all that was not garbled: the client's tags, the server's side, and the statement."""
    return 150_000 + 160 * request_bytes + sum(15_000 + 350 * len(record.ciphertext) for record in records)


def _require_order(version: str, kinds_and_lengths: list[tuple[int, int]]) -> None:
    """Data, then alerts. TLS 1.2 begins with the server's Finished, and 1.3 may have tickets anywhere."""
    has_alert = False
    for kind, length in kinds_and_lengths[version == TLS12 :]:
        if (kind, length) == (ALERT, 2):
            has_alert = True
        elif not ((kind == DATA and not has_alert) or (kind == HANDSHAKE and version != TLS12)):
            raise Unusable("the server renegotiates, or sent a record out of place")


def layout(party: Party, records: list[Sealed], plain: list[Record]) -> list[tuple[int, int]]:
    """Each record's type, and its length without TLS 1.3's padding."""
    found = [(record.kind, len(record.ciphertext)) for record in records]
    if party.version != TLS12:
        own, shape = [(record.kind, len(record.body)) for record in plain], [(range(256), range(LONGEST_BODY))]
        told = party.channel.tell_json("layout", PROVER, own, shape, 20 * len(records) + 2)
        if len(told) != len(found) or any(length >= whole for (_, length), (_, whole) in zip(told, found, strict=True)):
            raise Refused("the prover's layout does not fit the records")
        found = [(kind, length) for kind, length in told]
    if sum(length for kind, length in found if kind == DATA) > party.most_response:
        raise too_long(party.most_response)
    _require_order(party.version, found)
    return found


def decrypt(records: list[Sealed], key: bytes, iv: bytes) -> list[Record]:
    plain: list[Record] = []
    for record in records:
        if plain and plain[-1] in _KEY_UPDATES:
            raise Unusable("the server updated its key, which is not supported")
        plain.append(record.opened(key, iv))
    return plain


def _decrypted(evidence: Evidence) -> list[Record]:
    key, iv = evidence.proof.secret(evidence.cipher.key), evidence.proof.secret(evidence.cipher.iv)
    return decrypt(evidence.records, key, iv) if evidence.proof.is_prover else []


def read(party: Party, evidence: Evidence) -> Reading:
    plain = _decrypted(evidence)
    text, alerts = (b"".join(record.body for record in plain if record.kind == kind) for kind in (DATA, ALERT))
    return Reading(layout(party, evidence.records, plain), text, is_close_notify(alerts))


def is_close_notify(alerts: bytes) -> bool:
    return alerts[1:2] == bytes([CLOSE_NOTIFY])


def prove_response(party: Party, evidence: Evidence, kinds_and_lengths: list[tuple[int, int]]) -> Response:
    proof = evidence.proof
    tags = Tags(party.engines, proof, evidence.cipher)
    parts: list[Secret | bytes] = [b""]
    alerts = b""
    for record, (kind, length) in zip(evidence.records, kinds_and_lengths, strict=True):
        finished = evidence.finished if record.number == 0 else None
        skipped = length if kind == HANDSHAKE and party.version != TLS12 else 0  # a ticket
        mask, stream = evidence.cipher.stream(record.varying, skipped, len(record.ciphertext))
        tags.check(record, mask)
        text = proof.detached(stream ^ record.ciphertext[skipped:])
        if party.version != TLS12:
            proof.require(text[length - skipped :], bytes([kind]).ljust(len(record.ciphertext) - length, b"\0"))
        if finished is not None:
            if length != len(finished) or any(proof.secret(text ^ finished)):
                raise Refused("the server's Finished is false")
            proof.require(text ^ finished, bytes(length))
        elif kind == DATA:
            parts.append(text[:length])
        elif kind == ALERT:
            alerts += proof.open(text[:2])
    return Response(proof.detached(joined(parts)), is_close_notify(alerts))
