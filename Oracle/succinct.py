"""Proxy mode with Groth16: the same relation as with QuickSilver, in one short proof.

The verifier makes the keys. It checks no tag: it has the records from the server itself, and the keys are proven.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterator

from Oracle import key_schedules, merkle, relation, responses, statement
from Oracle.channel import PROVER, VERIFIER
from Oracle.choices import Choices
from Oracle.engines import Groth16
from Oracle.errors import Refused, Unusable
from Oracle.handshakes import traffic_keys
from Oracle.party import Established, Party
from Oracle.proxy import Recording
from Oracle.records import ALERT, DATA, HANDSHAKE, Record
from Oracle.relation import Content, Layout, Size

NEW_TICKET = 4
PROOF_BYTES, KEY_PIECE, LARGEST_KEY = 196, 1 << 20, 1 << 30


def _ticket_headers(party: Party, length: int, text: bytes) -> dict[int, int]:
    """They must fill the record. With no tags to fail, a key update among them would turn what follows into noise."""
    shown, at = dict[int, int](), 0
    while at < length:
        header = party.channel.tell("ticket", PROVER, text[at : at + 4].ljust(4, b"\0"))
        shown.update(enumerate(header, at))
        if header[0] != NEW_TICKET or (at := at + 4 + int.from_bytes(header[1:])) > length:
            raise Unusable("the server sent a handshake message that is no whole ticket; use --proof quicksilver")
    return shown


def _contents(party: Party, recording: Recording, plain: list[Record]) -> tuple[list[Content], bool]:
    """With whether the server has closed in good order."""
    contents, alerts, layout = [], b"", responses.layout(party, recording.received, plain)
    for sealed, (kind, length) in zip(recording.received, layout, strict=True):
        text, shown = plain[sealed.number].body if plain else bytes(length), {}
        if kind == ALERT:
            alerts += party.channel.tell("alert", PROVER, text)
            shown = dict(enumerate(alerts[-2:]))
        elif kind == HANDSHAKE:
            shown = _ticket_headers(party, length, text)
        contents.append(Content(sealed, kind, length, shown))
    return contents, responses.is_close_notify(alerts)


def _share_key(party: Party, engine: Groth16, size: Size) -> bytes:
    """Gives the proving key's digest. The prover fetches a key that it lacks."""
    channel = party.channel
    digest = channel.tell(
        "key digest", VERIFIER, channel.awaited(VERIFIER, lambda: engine.make_keys(size)) or bytes(32)
    )
    if channel.tell("has key", PROVER, bytes([channel.is_prover and engine.has_key(digest)])) == b"\1":
        return digest

    def passed(pieces: Iterator[bytes]) -> Iterator[bytes]:
        for _ in range(LARGEST_KEY // KEY_PIECE):
            if not (piece := channel.tell("key", VERIFIER, next(pieces, b""), KEY_PIECE)):
                return
            party.figures.used["key_bytes"] += len(piece)
            yield piece
        raise Unusable(f"the proving key does not end within {LARGEST_KEY >> 30} GiB")

    if channel.is_prover:
        engine.keep_key(digest, passed(iter([])))
    else:
        sum(map(len, passed(engine.read_key(size, KEY_PIECE))))
    return digest


def establish(party: Party, recording: Recording, engine: Groth16, server: str, choices: Choices | None) -> Established:
    channel, later = party.channel, key_schedules.later_secrets(recording.secret, recording.finished_hash)
    plain = responses.decrypt(recording.received, *traffic_keys(later.server)) if channel.is_prover else []
    contents, is_closed = _contents(party, recording, plain)
    text = b"".join(record.body for record in plain if record.kind == DATA)
    own = statement.claim(party, server, text, is_closed, choices) if choices else None
    stated = statement.stated(party, server, sum(each.length for each in contents if each.kind == DATA), is_closed, own)
    layout = Layout(recording, contents, stated)
    party.figures.used["key_bytes"] = 0
    key = _share_key(party, engine, layout.size)
    party.figures.lap("setup")

    salts = [secrets.randbelow(merkle.BN254).to_bytes(merkle.NODE, "little") for _ in range(layout.size.leaves)]
    pieces = [*stated.conversation.pieces(party.request.data + text), *[b""] * len(salts)]
    root = (
        merkle.levels([*map(merkle.mimc_leaf, pieces, salts)], merkle.mimc_node)[-1][0]
        if choices
        else bytes(merkle.NODE)
    )
    root = channel.tell("root", PROVER, root)
    inner_states = channel.tell(
        "inner states", PROVER, b"".join(map(key_schedules.inner_state, (recording.secret, *later)))
    )
    public = {"Statement": layout.statement(inner_states, root)}
    witness = {
        "HandshakeSecret": relation.words(recording.secret),
        "Salts": [str(int.from_bytes(salt, "little")) for salt in salts],
    }
    proof = channel.tell(
        "proof",
        PROVER,
        channel.awaited(PROVER, lambda: engine.prove(layout.size, key, public | witness)) or bytes(PROOF_BYTES),
    )
    if not channel.is_prover and not (
        int.from_bytes(root, "little") < merkle.BN254 and engine.verify(layout.size, public, proof)
    ):
        raise Refused("the Groth16 proof is false")
    party.figures.lap("proof")
    return Established(stated, is_closed, root, len(salts), text, b"".join(salts))
