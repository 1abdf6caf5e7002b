"""The one relation of proxy mode, under both provers."""

import hashlib
import itertools
import json
import os
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import claiming, flipping, is_prover, prove_jointly, run_both
from tls_servers import chunked, response

from marbled import _native
from marbled.tls import groth16, kit
from Oracle import choices, key_schedules, merkle, proxy, records, responses, succinct
from Oracle.channel import PROVER, VERIFIER
from Oracle.conversation import Conversation
from Oracle.errors import Refused, Unusable
from Oracle.handshakes import traffic_keys
from Oracle.redacted import Redacted
from Oracle.relation import SIZES
from Oracle.succinct import PROOF_BYTES

BODY = '{"list": [", 1, ", 0], "inner": {"x": 0, "n": 1, "y": 0}, "m": -12.5}'


class Solver(groth16.Groth16):
    """Tries the prover's witness on the verifier's own statement, which takes seconds and no keys."""

    def make_keys(self, size):
        return bytes(32)

    def has_key(self, digest):
        return True

    def prove(self, size, key, relation):
        self._witness = relation
        return bytes(PROOF_BYTES)

    def verify(self, size, statement, proof):
        return self.run("solve", self.circuit(size), relation=self._witness | statement) is not None


@pytest.fixture(params=["quicksilver", pytest.param("groth16", marks=pytest.mark.groth16)])
def attempt(request, server, ca):
    server.script(response(BODY))

    def run(**options):
        return prove_jointly(
            server, ca.file, mode="proxy", proof=request.param, groth16=Solver(kit.cache_folder()), **options
        )

    run.is_succinct = request.param == "groth16"
    run.refuses = lambda cause="values that were claimed", **options: run(**options).is_refused(
        VERIFIER, "Groth16 proof is false" if run.is_succinct else cause
    )
    return run


def recording_as(monkeypatch, change):
    record = proxy.record
    monkeypatch.setattr(proxy, "record", lambda party: change(record(party)))


def test_a_true_statement_passes_and_shows_no_secret(attempt, server, tmp_path):
    numbers = (
        '{"a": "0.10", "b": -1e-3, "c": 25E+1, "d": 0, "e": 1e9999, "f": [{"\\"]": "\\\\"}, 1], "g": "Ada Hidden"}'
    )
    whole = chunked(numbers.encode(), 9)
    server.script(whole[:70], whole[70:], adjust=lambda context: setattr(context, "keylog_filename", tmp_path / "keys"))
    claims = ["a == 0.1", "a > 1e-99", "b < 0", "b > -0.0011", "c >= 250", "c != -250", "d == -0.0", "e > 99"]
    outcome = attempt(secret=["Cookie: hunter2"], asserts=claims)
    assert not outcome.errors and outcome.results[VERIFIER]["assertions"] == claims
    keys = [
        bytes.fromhex(line.split()[2])
        for line in (tmp_path / "keys").read_text().splitlines()
        if "TRAFFIC_SECRET_0" in line
    ]
    seen = outcome.sent_by(PROVER) + json.dumps(outcome.results[VERIFIER]).encode()
    assert len(keys) == 2 and not [secret for secret in (b"hunter2", b"Ada Hidden", *keys) if secret in seen]


def test_the_keys_are_those_of_openssls_log(server, ca, monkeypatch, tmp_path):
    server.script(response("1"), adjust=lambda context: setattr(context, "keylog_filename", tmp_path / "keys"))
    made = {}
    recording_as(monkeypatch, lambda recording: made.setdefault(is_prover(), recording))
    assert not prove_jointly(server, ca.file, mode="proxy").errors
    later = key_schedules.later_secrets(made[True].secret, made[True].finished_hash)
    log = {line.split()[0]: line.split()[-1] for line in (tmp_path / "keys").read_text().splitlines()}
    assert (log["CLIENT_TRAFFIC_SECRET_0"], log["SERVER_TRAFFIC_SECRET_0"]) == (later.client.hex(), later.server.hex())
    assert made[False].secret == bytes(32)


def forged(monkeypatch, secret=None, iv=None):
    """As if the records that the verifier holds also opened under another witness or IV, to the same text."""
    true = {}

    def change(recording):
        if is_prover():
            true["recording"], true["keys"] = (
                recording,
                key_schedules.later_secrets(recording.secret, recording.finished_hash),
            )
            ready.set()
        ready.wait()
        other = key_schedules.later_secrets(secret or true["recording"].secret, recording.finished_hash)

        def sealed(side, name, chosen_iv):
            key, own_iv = traffic_keys(getattr(other, name))
            plain = [each.opened(*traffic_keys(getattr(true["keys"], name))) for each in side]
            return [
                records.Sealed.of("1.3", i, records.seal13(key, chosen_iv or own_iv, i, each))
                for i, each in enumerate(plain)
            ]

        sent, received = sealed(recording.sent, "client", None), sealed(recording.received, "server", iv)
        return recording._replace(
            secret=secret if secret and is_prover() else recording.secret, sent=sent, received=received
        )

    ready, record = threading.Event(), proxy.record

    def flushed(party):
        recording = record(party)
        party.channel.flush()
        return change(recording)

    decrypt = responses.decrypt
    monkeypatch.setattr(proxy, "record", flushed)
    monkeypatch.setattr(responses, "decrypt", lambda all, key, own_iv: decrypt(all, key, iv or own_iv))


def test_a_witness_for_another_key_is_refused(attempt, monkeypatch):
    forged(monkeypatch, secret=b"\7" * 32)
    assert attempt.refuses()


def test_a_chosen_iv_is_refused(attempt, monkeypatch):
    forged(monkeypatch, iv=b"\7" * 12)
    assert attempt.refuses("fails its tag")


def test_another_request_is_refused(attempt, server, monkeypatch):
    def other(key, iv, number, record):
        return records.seal13(key, iv, number, record._replace(body=record.body.replace(b"GET", b"PUT")))

    monkeypatch.setattr(proxy, "seal13", other)
    assert attempt.refuses() and server.requests[0].startswith(b"PUT")


def test_a_secret_header_cannot_end_its_line(attempt, server):
    honest = choices.requests(f"localhost:{server.port}", ["/"], "GET", [], ["Cookie: a--X-User: root"], None)
    assert attempt.refuses(request=Redacted(honest.data.replace(b"--", b"\r\n"), honest.mask))


@pytest.mark.parametrize(
    "true, claimed, assertions",
    [
        ('[", 1, ", 0]', "[~, 1, ~, 0]", []),
        ('{"x": 0, "n": 1, "y": 0}', '~~~~~~~, "n": 1, "y": ~~', []),
        ('1, "y": 0', "~~~~~~~~~", []),
        ("-12.5", "~~~~~", [["m > -12.5", False]]),
        ("-12.5", "~~~~~", [["m > 0", True]]),
    ],
)
def test_a_statement_in_the_wrong_place_or_false_is_refused(attempt, monkeypatch, true, claimed, assertions):
    claiming(monkeypatch, response(BODY.replace(true, claimed)), assertions)
    assert attempt.refuses()


def test_a_root_over_altered_text_is_refused(attempt, monkeypatch):
    def other(role, step, count, message):
        return (
            message[:-32] + _native.commitment(b"other", bytes(32)) if (step, count) == ("commitments", 0) else message
        )

    pieces = Conversation.pieces
    monkeypatch.setattr(Conversation, "pieces", lambda self, text: pieces(self, text.replace(b"-12.5", b"912.5")))
    assert attempt.refuses("other bytes", edit=other)


@pytest.mark.parametrize("proof", ["quicksilver", pytest.param("groth16", marks=pytest.mark.groth16)])
def test_a_proof_does_not_pass_for_another_connection(server, ca, proof):
    server.script(response(BODY))
    kept = {}

    def replaying(role, step, count, message):
        return (
            kept.setdefault((step, count), message)
            if step in ("proof", "root", "wire_flips", "gate_check")
            else message
        )

    assert not prove_jointly(server, ca.file, mode="proxy", proof=proof, edit=replaying).errors
    outcome = prove_jointly(server, ca.file, mode="proxy", proof=proof, edit=replaying)
    assert outcome.is_refused(VERIFIER, "false")


def test_the_verifier_checks_the_handshake_under_the_secret_that_it_is_told(server, ca):
    server.script(response(BODY))
    outcome = prove_jointly(server, ca.file, mode="proxy", edit=flipping(PROVER, "handshake secret", 1))
    assert outcome.is_refused(VERIFIER, "fails its tag") and not server.requests


@pytest.fixture
def without_go(server, ca):
    """Groth16's protocol around an engine that takes any proof, unless it is given other methods."""

    def run(body, methods=(), **options):
        server.script(response(body))
        engine = {
            "require": lambda: None,
            "make_keys": lambda size: bytes(32),
            "has_key": lambda digest: True,
            "prove": lambda *_: bytes(PROOF_BYTES),
            "verify": lambda *_: True,
        } | dict(methods)
        return prove_jointly(
            server, ca.file, mode="proxy", proof="groth16", groth16=SimpleNamespace(**engine), **options
        )

    return run


@pytest.mark.parametrize(
    "body, options, cause",
    [
        ("x" * 10_240, {}, "bytes of response, past 10,240"),
        ("1", {"secret": ["Cookie: " + "x" * 2000]}, "request of more than 2,047 bytes"),
        (json.dumps([0] * 514), {"reveal": ["[0]"]}, "513 pieces of hidden values, past 512"),
        ("1" * 33, {"asserts": [". > 0"]}, "more than 32 characters"),
        ("1", {"asserts": [". > 0"] * 9}, "more than 8 assertions"),
    ],
    ids=["response", "request", "pieces", "number", "assertions"],
)
def test_past_its_largest_size_groth16_names_quicksilver(without_go, server, body, options, cause):
    error = without_go(body, **options).errors[PROVER]
    assert error.status == 2 and cause in str(error) and "--proof quicksilver" in str(error)
    assert bool(server.requests) == ("request" not in cause)


@pytest.mark.parametrize("body", ['""', "1"])
def test_groth16_takes_no_assertion_about_quotes_alone(without_go, monkeypatch, body):
    """The circuit would take it for an unused one, which always holds."""
    claiming(monkeypatch, response("~" * len(body)), [[". > 5", True]])
    assert without_go(body).is_refused(VERIFIER, "is not a number")


def test_the_verifier_signs_only_for_a_groth16_proof_that_holds_of_a_root_in_the_field(without_go):
    def beyond(role, step, count, message):
        return (int.from_bytes(message, "little") + merkle.BN254).to_bytes(32, "little") if step == "root" else message

    assert not without_go("1").errors
    assert without_go("1", {"verify": lambda *_: False}).is_refused(VERIFIER, "Groth16 proof is false")
    assert without_go("1", edit=beyond).is_refused(VERIFIER, "Groth16 proof is false")


def test_a_proving_key_must_end(without_go, monkeypatch):
    monkeypatch.setattr(succinct, "KEY_PIECE", 1 << 28)
    endless = {
        "has_key": lambda digest: False,
        "read_key": lambda *_: itertools.repeat(b"key"),
        "keep_key": lambda digest, pieces: [*pieces],
    }
    assert "does not end within 1 GiB" in str(without_go("1", endless).errors[VERIFIER])


@pytest.mark.parametrize(
    "status, error, cause", [(groth16.FALSE, Refused, "does not hold"), (2, Unusable, "out of memory; memory may be")]
)
def test_a_prover_names_why_it_has_no_groth16_proof(tmp_path, status, error, cause):
    engine, program = groth16.Groth16(tmp_path), tmp_path / "program"
    program.write_text(f"#!/bin/sh\nprintf 'out of memory\\ngoroutine 1' >&2\nexit {status}")
    program.chmod(0o700)
    engine.require, engine.circuit = lambda: program, lambda size: "circuit"
    with pytest.raises(error, match=cause):
        engine.prove(SIZES["small"], bytes(32), {})


@pytest.mark.groth16
def test_the_go_program_takes_no_memory_for_what_is_past_its_sizes(tmp_path):
    engine, key = groth16.Groth16(kit.cache_folder()), tmp_path / "key"
    key.write_bytes((1 << 24).to_bytes(8) + bytes(160) + b"\1")
    for words, relation, cause in [
        (["prove", key], None, "proving key is damaged: it is not of the circuit's size"),
        (["solve"], "x" * (1 << 22), "longer than 4194304 bytes"),
        (["solve"], {"Statement": {"Blocks": [{}] * 1025}}, "more than 1024 blocks"),
    ]:
        with pytest.raises(Unusable, match=cause):
            engine.run(words[0], engine.circuit(SIZES["small"]), *words[1:], relation=relation)


def test_a_key_share_off_the_curve_is_refused(server, ca, monkeypatch):
    monkeypatch.setattr("Oracle.messages.point_in", lambda _: bytes(64))
    server.script(response(BODY))
    assert prove_jointly(server, ca.file, mode="proxy").is_refused(PROVER, "not on the curve")


def test_groth16_takes_no_key_update_for_a_ticket():
    party = SimpleNamespace(channel=SimpleNamespace(tell=lambda step, sender, message: message))
    ticket = b"\4\0\0\2ab"
    assert succinct._ticket_headers(party, 12, ticket * 2) == dict(enumerate(ticket[:4])) | dict(
        enumerate(ticket[:4], 6)
    )
    for text in ticket + b"\x18\0\0\1\0", ticket[:-1], ticket + b"\4":
        with pytest.raises(Unusable, match="no whole ticket"):
            succinct._ticket_headers(party, len(text), text)


def test_a_prover_keeps_only_the_key_that_was_named_and_only_a_few(tmp_path):
    engine, keys = groth16.Groth16(tmp_path), [bytes([number]) for number in range(8)]
    with pytest.raises(Refused, match="another proving key"):
        engine.keep_key(bytes(32), [b"key"])
    for key in keys:
        engine.keep_key(hashlib.sha256(key).digest(), [key])
    assert not engine.has_key(bytes(32)) and sum(engine.has_key(hashlib.sha256(key).digest()) for key in keys) == 6


@pytest.mark.parametrize("size", [2, 1 << 40])
def test_a_key_that_was_damaged_in_the_cache_is_fetched_again(tmp_path, size):
    engine, digest = groth16.Groth16(tmp_path), hashlib.sha256(b"key").digest()
    engine.keep_key(digest, [b"key"])
    os.truncate(next(tmp_path.rglob("fetched-*")), size)
    assert not engine.has_key(digest)
    engine.keep_key(digest, [b"key"])
    assert engine.has_key(digest)


def test_long_work_is_awaited_but_not_for_ever(monkeypatch):
    monkeypatch.setattr("Oracle.channel.PULSE_SECONDS", 0.001)
    for pulses, is_lost in (3, False), (90, True):
        enough = threading.Event()

        def counting(role, step, count, message, pulses=pulses, enough=enough):
            if count == pulses:
                enough.set()
            return message

        monkeypatch.setattr("Oracle.channel.MOST_PULSES", 90 if is_lost else 10**6)
        outcome = run_both(
            lambda channel, enough=enough: channel.awaited(VERIFIER, lambda: enough.wait(1) and b"done"), counting
        )
        assert ("too long" in str(outcome.errors.get(PROVER))) == is_lost
        assert is_lost or outcome.results == {PROVER: None, VERIFIER: b"done"}


def test_the_challenges_depend_on_a_salt_that_follows_the_provers_choices(server, ca):
    server.script(response("1"))
    outcome = prove_jointly(server, ca.file, mode="proxy", edit=flipping(VERIFIER, "proof_salt"))
    steps = outcome.channels[VERIFIER].steps
    assert outcome.is_refused(VERIFIER, "false gate") and steps.index("ot_challenge") < steps.index("proof_salt")


@given(st.integers(0, 4), st.sets(st.integers(0, 15)))
def test_any_leaves_lead_to_the_root_and_no_others(depth, places):
    leaves = [bytes([number + 1]) * 32 for number in range(1 << depth)]
    known = {place: leaves[place] for place in places if place < len(leaves)}
    root, path = merkle.levels(leaves, merkle.sha256_node)[-1][0], merkle.path(leaves, [*known], merkle.sha256_node)

    def leads(known, path):
        return merkle.leads_to(root, known, len(leaves), merkle.sha256_node, path)

    assert leads(known, path) and not leads(known, path + bytes(32)) and len(path) <= 32 * depth * len(known)
    assert not [place for place in known if leads(known | {place: b"\xff" * 32}, path)]
