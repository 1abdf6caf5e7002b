"""Whole proofs in which one party cheats. The other must refuse, and the verifier sign nothing."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from oracle import claiming, engines_of, flipping, is_prover, prove_jointly, prove_regardless, run_both
from tls_servers import Authority, chunked, response

from marbled import _native
from Oracle import certificates, choices, gcm, records, responses, statement
from Oracle.channel import PROVER, VERIFIER
from Oracle.errors import Unusable
from Oracle.garble_then_prove import GarbleThenProve, xor
from Oracle.handshakes import Handshake12
from Oracle.party import Evidence
from Oracle.plan import Input, on_wires
from Oracle.proof import Proof
from Oracle.redacted import Redacted

BODY = '{"owner": "Ada Hidden", "note": "x", "balance": 98765.43, "inner": {"balance": 1}, "shown": 5}'
ANSWER = response(BODY, "Set-Cookie: sessioncookie", 'X-Echo: "balance": 7')
BOTH = pytest.mark.parametrize("version", ["1.2", "1.3"])
CLAIMED = "values that were claimed"
STEPS = Path(__file__).parents[1] / "support" / "steps.h"


@pytest.fixture
def attempt(server, ca):
    server.script(ANSWER[:40], ANSWER[40:100], ANSWER[100:])
    return lambda *args, **options: prove_jointly(server, ca.file, *args, **{"reveal": ["shown"]} | options)


@BOTH
def test_the_verifier_receives_no_secret_and_no_key(attempt, server, version, tmp_path):
    server.script(
        chunked(BODY.encode(), 500), adjust=lambda context: setattr(context, "keylog_filename", tmp_path / "keys")
    )
    outcome = attempt(version, secret=["Authorization: Bearer hunter2hunter2"], asserts=["balance > 100"])
    assert not outcome.errors and b"Bearer hunter2hunter2" in server.requests[0]
    seen = outcome.sent_by(PROVER) + outcome.sent_by(VERIFIER) + json.dumps(outcome.results[VERIFIER]).encode()
    logged = [line.split() for line in (tmp_path / "keys").read_text().splitlines() if not line.startswith("#")]
    keys = [bytes.fromhex(secret) for label, _, secret in logged if "HANDSHAKE" not in label]
    assert keys and b"shown" in seen
    for secret in b"hunter2", b"Ada Hidden", b"98765.43", *keys:
        assert secret not in seen and secret.hex().encode() not in seen


def test_a_changed_message_of_any_step_ends_in_a_refusal_or_the_truth(attempt, server):
    honest = attempt("1.2", secret=["Cookie: secret"])
    request, truth = server.requests[0], honest.results[VERIFIER]["response"]
    harmless, late = set(), {(VERIFIER, "base_ot")}  # whose first part is unused in its direction
    for role, channel in honest.channels.items():
        for step in dict.fromkeys(channel.steps):
            outcome = attempt(
                "1.2", secret=["Cookie: secret"], edit=flipping(role, step, offset=-1 if (role, step) in late else 0)
            )
            if not outcome.errors:
                harmless.add((role, step))
                assert outcome.results[VERIFIER]["response"] == truth
    assert set(server.requests) == {request}
    row = re.search(r"Sweep::tls_proof,\s*{(.*?)}", STEPS.read_text(), re.DOTALL)[1]
    assert set(re.findall(r"\w+", row)) <= {step for channel in honest.channels.values() for step in channel.steps}
    # Of each pair of blocks in these, the receiver reads one.
    assert {step for _, step in harmless} <= {"half_gates", "pool_products", "silent_trees", "ot_trees"}


@BOTH
def test_a_garbled_circuit_that_leaks_is_caught(attempt, monkeypatch, version):
    """The prover garbles with other masks than it has committed to, and everything works until the proof."""
    garble = GarbleThenProve._garble

    def cheat(self, node, sources):
        if isinstance(node, Input) and len(node) == 16 and node.value:
            node.value = xor(node.value, b"\1" * 16)
        return garble(self, node, sources)

    monkeypatch.setattr(GarbleThenProve, "_garble", cheat)
    assert attempt(version).is_refused(VERIFIER, CLAIMED)


def rearranging(monkeypatch, change):
    """The prover passes on other records than it received, and claims what the true ones held."""
    rest, decrypted, true = records.Server.rest, responses._decrypted, {}

    def cheat(self, most_bytes):
        if not is_prover():
            yield from rest(self, most_bytes)
            return
        true["records"] = [
            records.Record(data[0], data[5:]) for data in iter(lambda: records.read_record(self._connection), b"")
        ]
        for record in [*change(true["records"][:-1]), None]:  # without the close_notify
            self._channel.tell("record", PROVER, bytes([record.kind]) + record.body if record else b"")
            if record:
                yield record

    def opened(self, key, iv):
        return records.Record(records.DATA, bytes(len(self.ciphertext) - 1))

    def unchecked(evidence):
        with pytest.MonkeyPatch.context() as patch:
            if is_prover():
                patch.setattr(records.Sealed, "opened", opened)
            return decrypted(evidence)

    check = gcm.Tags.check
    monkeypatch.setattr(records.Server, "rest", cheat)
    monkeypatch.setattr(responses, "_decrypted", unchecked)
    monkeypatch.setattr(
        gcm.Tags,
        "check",
        lambda self, sealed, mask: self._proof.open(mask) if is_prover() else check(self, sealed, mask),
    )


@BOTH
@pytest.mark.parametrize(
    "change",
    [
        lambda all: [
            *all[:-1],
            all[-1]._replace(body=xor(all[-1].body, bytes(20) + b"\1".ljust(len(all[-1].body) - 20, b"\0"))),
        ],
        lambda all: [*all[:-2], all[-1]],
        lambda all: [*all[:-2], all[-1], all[-2]],
        lambda all: [*all, all[-1]],
    ],
    ids=["changed", "dropped", "reordered", "repeated"],
)
def test_the_verifier_checks_every_record(attempt, monkeypatch, version, change):
    rearranging(monkeypatch, change)
    monkeypatch.setattr(statement, "claim", lambda *_: {})
    assert attempt(version).is_refused(VERIFIER, "fails its tag")


def test_the_verifier_checks_the_tag_of_the_request(attempt, monkeypatch):
    show = gcm.Sealer.show_tags

    def cheat(self):
        self.sealed = [record._replace(tag=bytes(16)) for record in self.sealed]
        show(self)

    monkeypatch.setattr(gcm.Sealer, "show_tags", cheat)
    assert attempt().is_refused(VERIFIER, CLAIMED)


def test_the_verifier_never_gets_the_means_to_tag_a_request(attempt, monkeypatch):
    prove, kept = gcm.Sealer.prove_tags, []

    def noting(self, proof):
        prove(self, proof)
        kept.extend(map(proof.secret, [self._cipher.hash_key, *(mask.block for mask in self._masks)]))

    monkeypatch.setattr(gcm.Sealer, "prove_tags", noting)
    sent = attempt("1.2").sent_by(PROVER)
    assert [secret in sent for secret in kept if any(secret)] == [False] * 3


def test_the_verifier_checks_the_servers_finished(attempt, monkeypatch):
    monkeypatch.setattr(Handshake12, "server_seed", lambda *_: bytes(47))  # as if the server had seen other messages
    assert attempt("1.2").is_refused(PROVER, "Finished is false")
    monkeypatch.setattr(responses, "any", lambda _: False, raising=False)
    assert attempt("1.2").is_refused(VERIFIER, CLAIMED)


def test_a_record_cannot_pass_for_a_ticket(attempt, server, monkeypatch):
    server.script(ANSWER[:17], b"X-Warning: stale\r\n", ANSWER[17:])
    decrypted = responses._decrypted
    monkeypatch.setattr(
        responses,
        "_decrypted",
        lambda evidence: [each._replace(kind=22) if b"stale" in each.body else each for each in decrypted(evidence)],
    )
    assert attempt().is_refused(VERIFIER, CLAIMED)


def hiding(*parts):
    text = ANSWER
    for part in parts:
        assert part in text
        text = text.replace(part, b"~" * len(part))
    return text


@pytest.mark.parametrize(
    "text, assertions, cause",
    [
        (ANSWER.replace(b"98765", b"99999"), [], CLAIMED),
        (hiding(b"98765.43"), [["balance > 98765.43", False]], CLAIMED),
        (hiding(b"98765.43"), [["balance < 9000", True]], CLAIMED),  # its inner digits, as if it were quoted
        (ANSWER, [["balance < 5", False]], "is false"),
        (hiding(b'"x"'), [["note != 0", True]], CLAIMED),
        (ANSWER.replace(b": 5}", b": ~}"), [["shown > 0", True]], "not a number"),  # too short to be quoted
        (hiding(b'"x", "balance": 98765.43, "inner": {"balance": 1}'), [], CLAIMED),  # several values as one
        (hiding(b'sessioncookie\r\nX-Echo: "balance": 7'), [], CLAIMED),  # a header within another
    ],
)
def test_a_false_statement_is_refused(attempt, monkeypatch, text, assertions, cause):
    claiming(monkeypatch, text, assertions)
    assert attempt(reveal=[]).is_refused(VERIFIER, cause)


@pytest.mark.parametrize(
    "body, claimed",
    [
        ('{"a": {"x": 0, "balance": 1, "y": 0}}', '{"a": ~~~~~~~, "balance": 1, "y": ~~}'),  # under another key
        ('[", 1, ", 0]', "[~, 1, ~, 0]"),  # within a string
        ('["\\", 1, ", 0]', "[~~~, 1, ~, 0]"),
    ],
)
def test_a_match_in_the_wrong_place_does_not_count(attempt, server, monkeypatch, body, claimed):
    assert json.loads(body) and len(body) == len(claimed)
    server.script(response(body))
    claiming(monkeypatch, response(claimed))
    assert attempt().is_refused(VERIFIER, CLAIMED)


@BOTH
def test_truncation_is_refused(attempt, server, monkeypatch, version):
    server.script(cut := b"HTTP/1.1 200 OK\r\n\r\n12", notifies=False)
    claiming(monkeypatch, cut)
    assert attempt(version).is_refused(VERIFIER, "cut short")


def test_a_secret_header_cannot_smuggle_a_line(attempt, server):
    honest = choices.requests(f"localhost:{server.port}", ["/"], "GET", [], ["Cookie: a--X-User: root"], None)
    outcome = attempt(request=Redacted(honest.data.replace(b"--", b"\r\n"), honest.mask))
    assert b"\r\nX-User: root\r\n" in server.requests[0] and outcome.is_refused(VERIFIER, CLAIMED)


def test_the_request_is_the_one_that_is_shown(attempt, server, monkeypatch):
    garble = GarbleThenProve._garble

    def cheat(self, node, sources):
        text = getattr(getattr(node, "public", None), "value", None) or b""
        if is_prover() and text.startswith(b"GET / "):
            self._labels[node] = self._garbling.fixed(text.replace(b"GET", b"PUT"))
            return self._labels[node]
        return garble(self, node, sources)

    monkeypatch.setattr(GarbleThenProve, "_garble", cheat)
    monkeypatch.setattr(GarbleThenProve, "prove", prove_regardless)
    assert attempt().is_refused(VERIFIER, CLAIMED) and server.requests[0].startswith(b"PUT")


def test_a_commitment_to_other_bytes_is_refused(attempt):
    def other(role, step, count, message):
        return (
            message[:-32] + _native.commitment(b"other", bytes(32)) if (step, count) == ("commitments", 0) else message
        )

    assert attempt(edit=other).is_refused(VERIFIER, "other bytes")


@BOTH
@pytest.mark.parametrize(
    "fault, cause",
    [({"host": "other.example"}, "subjectAltName"), ({"days": (-9, -1)}, "expired"), (None, "no trusted root")],
)
def test_the_verifier_checks_the_certificate_itself(attempt, server, ca, monkeypatch, tmp_path, version, fault, cause):
    server.script(ANSWER, identity=ca.issue(**fault) if fault else Authority(tmp_path / "other").issue())
    key_in = certificates.Identity.key_in

    def trusting(self, chain):
        return (
            certificates.x509.load_der_x509_certificate(chain[0]).public_key() if is_prover() else key_in(self, chain)
        )

    monkeypatch.setattr(certificates.Identity, "key_in", trusting)
    outcome = attempt(version)
    assert (
        outcome.is_refused(VERIFIER, cause)
        and outcome.is_refused(PROVER, "the verifier refused")
        and not server.requests
    )


@BOTH
def test_a_verifier_cannot_alter_the_request(attempt, server, monkeypatch, version):
    def altering(role, step, count, message):
        return xor(message, b"\1" * len(message)) if step == "output" and len(message) > 60 else message

    monkeypatch.setattr("hmac.compare_digest", lambda *_: True)  # so that the verifier goes on
    assert attempt(version, edit=altering).is_refused(PROVER, "false outputs") and not server.requests


@pytest.mark.parametrize("cheater, honest", [(VERIFIER, PROVER), (PROVER, VERIFIER)])
def test_false_powers_give_no_tag(attempt, server, monkeypatch, cheater, honest):
    flips = (
        flipping(cheater, "pool_flips", 1)
        if cheater == VERIFIER
        else lambda role, step, count, message: (
            bytes(len(message)) if (step, count) == ("pool_products", 1) else message
        )
    )
    seal = gcm.Sealer.seal

    def insisting(self):
        if self._channel.role == cheater:
            self._powers_hold.value = b"\1"
        seal(self)

    monkeypatch.setattr(gcm.Sealer, "seal", insisting)
    assert attempt(edit=flips).is_refused(honest, "powers for GHASH") and not server.requests


def test_the_prover_checks_the_disclosed_key_share(attempt):
    assert attempt(edit=flipping(VERIFIER, "key_disclosure")).is_refused(PROVER, "share of the key exchange is false")


def test_the_verifier_discloses_nothing_until_it_holds_every_record(attempt):
    order = []

    def noting(role, step, count, message):
        order.append(step)
        return message

    attempt(edit=noting)
    last = max(place for place, step in enumerate(order) if step in ("record", "tag"))
    assert last < min(map(order.index, ("key_disclosure", "disclosed input", "wire_values")))
    # The prover's share is committed between the last step of the key exchange and the first output.
    assert "wire_flips" in order[len(order) - order[::-1].index("point_shares") : order.index("output")]
    assert order.index("gate_check") < order.index("conversion_disclosure")


def test_the_prover_checks_the_verifiers_share_against_the_key_exchange(attempt, monkeypatch):
    disclose = GarbleThenProve.disclose

    def shifted(self):
        disclose(self)
        for node in self._nodes:
            if isinstance(node, Input) and node.owner == VERIFIER and len(node) == 32:
                node.value = bytes(32)

    monkeypatch.setattr(GarbleThenProve, "disclose", shifted)
    assert attempt().is_refused(PROVER, "share of the key exchange was false")


@pytest.mark.parametrize(
    "step, change, cause",
    [
        ("layout", lambda layout: layout[1:], "does not fit"),
        ("layout", lambda layout: [[23, 9999]] * len(layout), "does not fit"),
        ("claim", lambda claim: claim | {"response": claim["response"][:-1]}, "shorter"),
        ("claim", lambda claim: claim | {"response": [1 << 40]}, "longer"),
        ("claim", lambda claim: claim | {"response": [*claim["response"], 1, -1]}, "text is malformed"),
        ("hello", lambda hello: hello | {"port": "443"}, "hello is malformed"),
        ("claim", lambda claim: claim | {"assertions": [["shown > 1", False]] * 101}, "at most 100"),
    ],
)
def test_what_the_prover_says_of_the_response_must_fit_it(attempt, step, change, cause):
    def edit(role, name, count, message):
        return json.dumps(change(json.loads(message))).encode() if name == step else message

    assert cause in str(attempt(edit=edit).errors[VERIFIER])


@pytest.mark.parametrize("step, message", [("other", b"ab"), ("due", b"a"), ("due", b"abc")])
def test_the_receiver_fixes_step_and_length(step, message):
    def body(channel):
        return channel.tell(step, PROVER, message) if channel.is_prover else channel.tell("due", PROVER, bytes(2))

    assert run_both(body).is_refused(VERIFIER, "wrong kind or length")


def test_a_response_that_cannot_be_claimed_is_refused_before_its_proof(attempt, server, monkeypatch):
    server.script(response("[" * 201))
    monkeypatch.setattr(gcm.Tags, "check", lambda *_: pytest.fail("the proof has begun"))
    assert "more than 200 deep" in str(attempt(reveal=["[0]"]).errors[PROVER])


def test_the_verifier_stores_only_so_many_records():
    endless = SimpleNamespace(tell=lambda *_: b"\x17" + bytes(17))
    with pytest.raises(Unusable, match="too many records"):
        for count, _ in enumerate(records.Server(endless, None, PROVER).rest(10_000)):
            assert count < 100


@pytest.mark.parametrize("contents, is_closed", [([b"\1\0"], True), ([b"\2\x50"], False), ([b"\1\0", None], None)])
def test_only_a_last_close_notify_vouches_for_the_end(circuits, contents, is_closed):
    plain = [records.Record(records.ALERT, each) if each else records.Record(records.DATA, b"x") for each in contents]
    sealed = [
        records.Sealed.of("1.3", i, records.seal13(bytes(16), bytes(12), i, each)) for i, each in enumerate(plain)
    ]

    def body(channel):
        party = SimpleNamespace(channel=channel, engines=engines_of(channel), version="1.3", most_response=9)
        cipher = gcm.Cipher(circuits, "1.3", on_wires(bytes(16)), on_wires(bytes(12)))
        evidence = Evidence(Proof(party.engines.quicksilver(), channel), None, cipher, sealed)
        return responses.prove_response(party, evidence, responses.read(party, evidence).layout).is_closed

    outcome = run_both(body)
    assert outcome.results.get(VERIFIER) is is_closed and (
        is_closed is not None or "out of place" in str(outcome.errors[VERIFIER])
    )
