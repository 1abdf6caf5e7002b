"""The handshake's checks, in the clear against OpenSSL, and the key schedules."""

import hashlib
import hmac
import socket
import ssl
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from hypothesis import given
from hypothesis import strategies as st
from oracle import engines_of, prove_jointly, run_both
from tls_servers import certificate, free_ports, names, new_key, openssl_server, response

from Oracle import messages, records, sha256
from Oracle.certificates import Identity
from Oracle.channel import PROVER
from Oracle.errors import Failure, Refused, Unusable
from Oracle.handshakes import Handshake12, Handshake13, traffic_keys
from Oracle.key_schedules import EMPTY_HASH, Schedule13, expand_label, extracted
from Oracle.messages import message, vector
from Oracle.plan import on_wires
from Oracle.proof import Proof

KEY = new_key()
POINT = KEY.public_key().public_bytes(serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint)[1:]


class Direct:
    def __init__(self, port, edit=lambda record: record):
        self.connection, self._edit = socket.create_connection(("127.0.0.1", port), 20), edit

    def send(self, *flight):
        self.connection.sendall(b"".join(record.encoded() for record in flight))

    def receive(self):
        data = records.read_record(self.connection)
        return self._edit(records.Record(data[0], data[5:])) if data else None


def shake(version, ca, port, edit=lambda record: record):
    """`edit` sees TLS 1.3's records decrypted."""
    identity, keys, numbers = Identity("localhost", [ca.root], datetime.now(UTC)), [], iter(range(99))

    def through(record):
        if record.kind != records.DATA:
            return edit(record)
        number = next(numbers)
        return records.seal13(*keys, number, edit(records.Sealed.of("1.3", number, record).opened(*keys)))

    server = Direct(port, through)
    with server.connection:
        if version == "1.2":
            return Handshake12(server, identity, bytes(32), POINT)
        handshake = Handshake13(server, identity, bytes(32), POINT)
        shared = KEY.exchange(
            ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\4" + handshake.server_point)
        )
        salt = expand_label(hmac.digest(bytes(32), bytes(32), "sha256"), b"derived", EMPTY_HASH)
        secret = expand_label(hmac.digest(salt, shared, "sha256"), b"s hs traffic", handshake.transcript.digest())
        keys += traffic_keys(secret)
        handshake.authenticate(secret)
        return handshake


@pytest.mark.parametrize(
    "version, kind, cause",
    [
        ("1.2", messages.SERVER_KEY_EXCHANGE, "signature"),
        ("1.3", messages.CERTIFICATE_VERIFY, "signature"),
        ("1.3", messages.FINISHED, "Finished"),
    ],
)
@pytest.mark.parametrize("key", ["rsa", "ecdsa"])
def test_a_false_signature_or_finished_is_refused(ca, server, version, kind, cause, key):
    def edit(record):
        is_it = record.kind == records.HANDSHAKE and record.body[0] == kind
        return record._replace(body=record.body[:-1] + bytes([record.body[-1] ^ 1])) if is_it else record

    server.script(identity=ca.issue(key))
    assert shake(version, ca, server.port).server_point
    with pytest.raises(Refused, match=cause):
        shake(version, ca, server.port, edit)


@pytest.mark.parametrize("version", ["1.2", "1.3"])
@given(number=st.integers(0, 4), place=st.integers(0, 120), byte=st.integers(0, 255))
def test_a_damaged_handshake_fails_only_in_our_own_ways(ca, server, version, number, place, byte):
    def edit(record):
        seen.append(record)
        body = bytearray(record.body)
        if len(seen) == number + 1 and place not in (1, 2, 3):  # a longer message would be waited for
            body[place % len(body) if place < len(body) else 0] = byte
        return record._replace(body=bytes(body))

    seen = []
    server.script()
    try:
        assert len(shake(version, ca, server.port, edit).server_point) == 64
    except Failure as failure:
        assert failure.status in (2, 3, 4)
    except ValueError as error:  # from this test's own key exchange
        assert "point" in str(error).lower() or "key" in str(error).lower()


@pytest.mark.parametrize(
    "version, key, flags",
    [
        ("1.2", "rsa", ["-sigalgs", "RSA+SHA384"]),
        ("1.2", "rsa", ["-sigalgs", "rsa_pss_rsae_sha512", "-max_send_frag", "512"]),
        ("1.3", ec.generate_private_key(ec.SECP384R1()), ["-max_send_frag", "512"]),
        ("1.3", ed25519.Ed25519PrivateKey.generate(), []),
    ],
)
def test_other_signatures_and_messages_that_span_records(ca, tmp_path, version, key, flags):
    with openssl_server(tmp_path, ca.issue(key), port := free_ports(1)[0], *flags):
        assert shake(version, ca, port).server_point


def test_a_short_rsa_key_is_refused(ca, server):
    def weaken(context):
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.load_cert_chain(ca.issue(rsa.generate_private_key(65537, 1024)))

    server.script(identity=ca.issue("rsa"), adjust=weaken)
    with pytest.raises(Refused, match="too short"):
        shake("1.2", ca, server.port)


RETRY = bytes.fromhex("cf21ad74e59a6111be1d8c021e65b891c2a211167abb8c5e079e09e2c8a8339c")
SHARE = {51: b"\0\x17\0\x41\4" + POINT}


def listed(extensions):
    return vector(2, b"".join(kind.to_bytes(2) + vector(2, body) for kind, body in extensions.items()))


def hello(random, extensions, compression=b"\0", rest=b""):
    head = b"\3\3" + random + vector(1, messages.session_id("1.3", bytes(32))) + b"\x13\1" + compression
    return message(2, head + listed({43: b"\3\4", **extensions}) + rest)


FAULTS = [
    ("1.3", hello(bytes(32), SHARE, compression=b"\1"), "it compresses"),
    ("1.3", hello(bytes(32), SHARE, rest=b"\0"), "bytes past its end"),
    ("1.3", hello(bytes(32), SHARE) + message(8, listed({})), "follows the last of a flight"),
    ("1.3", hello(RETRY, SHARE), "asks again for the key share"),
    ("1.3", hello(bytes(32), SHARE | {44: b"\0\1a"}), "third hello"),
    ("1.3", hello(bytes(32), SHARE | {41: b"\0\0"}), "extension 41 was not offered"),
    ("1.3", hello(bytes(32), SHARE | {43: b"\3\3"}), "not of TLS 1.3"),
    ("1.3", hello(bytes(32), {51: b"\0\x18\0\x41\4" + POINT}), "curve was not offered"),
    ("1.3", hello(bytes(32), {51: b"\0\x17\0\x41\6" + POINT}), "no point of P-256"),
    ("1.3", message(8, listed({16: b"\0\3\2h2"})), "not HTTP/1.1"),
    ("1.3", message(11, vector(1, b"x") + vector(3, b"")), "has a context"),
    ("1.3", message(11, b"\0" + vector(3, vector(3, b"x") + listed({5: b""}))), "certificate has extensions"),
    ("1.3", message(11, b"\0" + vector(3, b"")), "has no certificate"),
    ("1.3", message(15, b"\2\3" + vector(2, b"")), "scheme was not offered"),
    ("1.2", message(2, b"\3\3" + bytes(33) + b"\xc0\x2b\0" + listed({0xFF01: b"\1x"})), "it renegotiates"),
    ("1.2", message(12, b"\3\0\x18" + vector(1, b"\4" + POINT)), "curve was not offered"),
    ("1.2", message(12, b"\3\0"), "cut short"),
    ("1.2", message(14, b"x"), "has a body"),
]


@pytest.mark.parametrize("version, false, cause", FAULTS, ids=[f"{each[0]} {each[2]}" for each in FAULTS])
def test_each_fault_of_a_handshake_is_named(ca, server, version, false, cause):
    def edit(record):
        return (
            record._replace(body=false) if record.kind == records.HANDSHAKE and record.body[0] == false[0] else record
        )

    server.script()
    with pytest.raises(Refused, match=cause):
        shake(version, ca, server.port, edit)


@pytest.mark.parametrize(
    "kind, body, cause",
    [
        (records.HANDSHAKE, message(11, b""), "11 stands where 2 belongs"),
        (records.DATA, message(2, b""), "out of place"),
    ],
    ids=["early", "data"],
)
def test_a_transcript_takes_only_the_message_that_is_due(kind, body, cause):
    with pytest.raises(Refused, match=cause):
        messages.Transcript("1.3", lambda: records.Record(kind, body)).take(messages.SERVER_HELLO)


@pytest.mark.parametrize(
    "version, kind, length", [("1.3", records.HANDSHAKE, 40), ("1.3", records.DATA, 15), ("1.2", records.DATA, 23)]
)
def test_a_record_that_cannot_be_a_sealed_one_is_refused(version, kind, length):
    with pytest.raises(Refused, match="not encrypted"):
        records.Sealed.of(version, 0, records.Record(kind, bytes(length)))


def test_a_record_of_padding_alone_is_refused():
    keys = bytes(16), bytes(12)
    with pytest.raises(Refused, match="no type"):
        records.Sealed.of("1.3", 0, records.seal13(*keys, 0, records.Record(0, b""))).opened(*keys)


def test_a_retry_with_a_cookie_restarts_the_transcript_from_a_hash(ca):
    retry = hello(RETRY, {44: b"\0\3abc"})
    answer = hello(bytes(32), SHARE)

    class Scripted:
        def __init__(self, *hellos):
            self.sent, self._hellos = [], iter(hellos)

        def send(self, record):
            self.sent.append(record.body)

        def receive(self):
            return records.Record(22, next(self._hellos))

    identity = Identity("localhost", [], datetime.now(UTC))
    transcript = Handshake13(server := Scripted(retry, answer), identity, bytes(32), POINT).transcript.text
    first, second = server.sent
    assert transcript == b"\xfe\0\0\x20" + hashlib.sha256(first).digest() + retry + second + answer
    assert second.endswith(b"\0\x2c\0\5\0\3abc")
    with pytest.raises(Refused):
        Handshake13(Scripted(retry, retry), identity, bytes(32), POINT)


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_a_request_for_a_certificate_gets_an_empty_one(ca, server, version):
    server.script(response("1"), adjust=lambda context: setattr(context, "verify_mode", ssl.CERT_OPTIONAL))
    assert not prove_jointly(server, ca.file, version).errors


def test_tls_12_works_with_and_without_the_extended_master_secret(ca, server):
    no_extended_master_secret = 1  # OpenSSL's option
    for option, label in (0, b"extended master"), (no_extended_master_secret, b"master secret"):
        server.script(
            response("1"), adjust=lambda context, option=option: setattr(context, "options", context.options | option)
        )
        assert shake("1.2", ca, server.port).master_seed.startswith(label)
        assert not prove_jointly(server, ca.file, "1.2").errors


CA = x509.BasicConstraints(True, None)
NO_USE = dict.fromkeys(x509.KeyUsage.__init__.__code__.co_varnames[1:10], False)


@pytest.mark.parametrize(
    "of_issuer, of_leaf, holds",
    [
        ([CA], [], True),
        ([CA], [x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])], True),
        ([CA, x509.NameConstraints([x509.DNSName("localhost")], None)], [], True),
        ([], [], False),
        ([x509.BasicConstraints(False, None)], [], False),
        ([CA, x509.KeyUsage(**NO_USE | {"crl_sign": True})], [], False),
        ([CA, x509.NameConstraints([x509.DNSName("example.org")], None)], [], False),
        ([CA, x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])], [], False),
        ([CA], [x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])], False),
        ([CA], [x509.KeyUsage(**NO_USE | {"key_encipherment": True})], False),
    ],
)
def test_a_chain_is_held_to_its_extensions(of_issuer, of_leaf, holds):
    root, issuer = ("root", new_key()), ("issuer", new_key())
    chain = [certificate("localhost", KEY, issuer, [names(), *of_leaf]), certificate(*issuer, root, of_issuer)]
    identity = Identity("localhost", [certificate(*root, root, [CA])], datetime.now(UTC))
    encoded = [each.public_bytes(serialization.Encoding.DER) for each in chain]
    if holds:
        assert identity.key_in(encoded) == KEY.public_key()
    else:
        with pytest.raises(Refused, match="certificate"):
            identity.key_in(encoded)


def test_a_chain_has_at_most_eight_intermediates():
    def key_below(count):
        owners = [(f"issuer {number}", new_key()) for number in range(count + 1)]
        root, *others = (
            certificate(*owner, issuer, [x509.BasicConstraints(True, None)])
            for owner, issuer in zip(owners, owners[:1] + owners, strict=False)
        )
        chain = [certificate("localhost", KEY, owners[-1], [names()]), *others]
        encoded = [each.public_bytes(serialization.Encoding.DER) for each in chain]
        return Identity("localhost", [root], datetime.now(UTC)).key_in(encoded)

    assert key_below(8) == KEY.public_key()
    with pytest.raises(Refused, match="more than 8 intermediate"):
        key_below(9)


def test_a_record_past_its_length_is_refused_by_its_header():
    ours, servers = socket.socketpair()
    with ours, servers, pytest.raises(Unusable, match="16,641 bytes, and TLS allows 16,640"):
        servers.sendall(records.HEADER.pack(records.DATA, records.WIRE_VERSION, records.LONGEST_BODY + 1))
        servers.close()
        records.read_record(ours)


@pytest.mark.parametrize("lengths", [[(1 << 17) - 3], [(1 << 24) - 1], [1 << 16, 1 << 16]])
def test_a_handshake_past_its_length_is_refused_by_a_header(lengths):
    text = b"".join(message(2, bytes(length)) for length in lengths)[: -lengths[-1]]
    parts = (records.Record(records.HANDSHAKE, text[at : at + 1000]) for at in range(0, len(text), 1000))
    transcript = messages.Transcript("1.3", lambda: next(parts, None))
    with pytest.raises(Unusable, match="longer than 131,072 bytes"):
        for _ in lengths:
            transcript.take(2)


def test_a_self_signed_certificate_can_be_its_own_root():
    own = certificate("localhost", KEY, ("localhost", KEY), [CA, names()])
    assert Identity("127.0.0.1", [own], datetime.now(UTC)).key_in([own.public_bytes(serialization.Encoding.DER)])


@given(st.binary(min_size=64, max_size=64), st.binary(max_size=150))
def test_sha256_goes_on_from_the_middle(key, message):
    assert sha256.finished(sha256.compress(sha256.START, key), message) == hashlib.sha256(key + message).digest()


def test_the_key_schedule_gives_the_trace_of_rfc_8448(circuits):
    def body(channel):
        proof = Proof(engines_of(channel).quicksilver(), channel)
        shared = on_wires(bytes.fromhex("8bd4054fb55b9d63fdfbacf9f04b9f0d35e6d63f537563efd46272900f89492d"))
        schedule = Schedule13(circuits, extracted(circuits, shared))
        schedule.hello_hash.value = bytes.fromhex("860c06edc07858ee8e78f0e7428c58edd6b43f2ca3e6e95f02ed063cf0e1cad8")
        schedule.finished_hash.value = bytes.fromhex("9608102a0f1ccc6db6250b7b7e417b1a000eaada3daae4777a7686c9ff83df13")
        secrets = (
            schedule.server_handshake.secret,
            schedule.server_key,
            schedule.server_iv,
            schedule.client_key,
            schedule.client_iv,
        )
        return [proof.open(secret).hex() for secret in secrets]

    assert run_both(body).results[PROVER] == [
        "b67b7d690cc16c4e75e54213cb2d37b4e9c912bcded9105d42befd59d391ad38",
        "9f02283b6c9c07efc26bb9f2ac92e356",
        "cf782b88dd83549aadf1e984",
        "17422dda596ed5d9acd890e3c63f5051",
        "5b78923dee08579033e523d9",
    ]
