"""Who the server is: its chain, name and dates, and its signature."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.x509.verification import Criticality, ExtensionPolicy, PolicyBuilder, Store, VerificationError

from Oracle import messages
from Oracle.errors import Refused, printable
from Oracle.records import TLS12

LEAST_RSA_BITS, MOST_INTERMEDIATES = 2048, 8
# The library's words, and ours.
_CAUSES = {
    "no interior errors|signature does not match": "no trusted root has issued it",
    "exceeds max depth": f"its chain has more than {MOST_INTERMEDIATES} intermediate certificates",
    "signature check limit": "its chain offers too many ways to a root",
}
_HASHES: dict[int, hashes.HashAlgorithm] = {4: hashes.SHA256(), 5: hashes.SHA384(), 6: hashes.SHA512()}


def _serves(_policy: object, _certificate: object, uses: x509.ExtendedKeyUsage | None) -> None:
    if uses is not None and x509.ExtendedKeyUsageOID.SERVER_AUTH not in uses:
        raise ValueError("it is not for TLS servers")


def _issues(_policy: object, _certificate: object, uses: x509.KeyUsage | None) -> None:
    if uses is not None and not uses.key_cert_sign:
        raise ValueError("its issuer may not sign certificates")


def _signs(_policy: object, _certificate: object, uses: x509.KeyUsage | None) -> None:
    if uses is not None and not uses.digital_signature:
        raise ValueError("its key may not sign")


def _policies() -> dict[str, ExtensionPolicy]:
    """RFC 5280's rules, as OpenSSL applies them. The library's default also wants what only public CAs must write."""
    either, common = Criticality.AGNOSTIC, ExtensionPolicy.permit_all()
    common = common.may_be_present(x509.ExtendedKeyUsage, either, _serves)
    issuer = common.require_present(x509.BasicConstraints, either, None).may_be_present(x509.KeyUsage, either, _issues)
    leaf = common.require_present(x509.SubjectAlternativeName, either, None).may_be_present(
        x509.KeyUsage, either, _signs
    )
    return {
        "ca_policy": issuer.may_be_present(x509.NameConstraints, either, None),
        "ee_policy": leaf.may_be_present(x509.BasicConstraints, either, None),
    }


class Identity(NamedTuple):
    """What the server must prove to be."""

    host: str
    roots: Sequence[x509.Certificate]
    time: datetime

    def key_in(self, chain: Sequence[bytes]) -> Any:
        address = messages.address_of(self.host)
        messages.require(chain, "it has no certificate")
        try:
            leaf, *others = map(x509.load_der_x509_certificate, chain)
            if not leaf.not_valid_before_utc <= self.time <= leaf.not_valid_after_utc:
                raise ValueError(
                    f"it is valid from {leaf.not_valid_before_utc:%F} to {leaf.not_valid_after_utc:%F}, "
                    "and has expired or not begun"
                )
            if leaf.version is not x509.Version.v3:
                raise ValueError("it has no subjectAltName")
            policy = PolicyBuilder().store(Store([*self.roots])).time(self.time).extension_policies(**_policies())
            policy = policy.max_chain_depth(MOST_INTERMEDIATES)
            policy.build_server_verifier(x509.IPAddress(address) if address else x509.DNSName(self.host)).verify(
                leaf, others
            )
            return leaf.public_key()
        except (VerificationError, ValueError, x509.InvalidVersion, UnsupportedAlgorithm) as error:
            cause = str(error).removeprefix("validation failed: ").partition(" (encountered")[0]
            cause = next((ours for theirs, ours in _CAUSES.items() if re.search(theirs, cause)), cause)
            raise Refused(f"the server's certificate does not hold for {self.host}: {printable(cause)}") from None


def check_signature(version: str, key: Any, fields: messages.Fields, signed: bytes) -> None:
    scheme, signature = fields.number(2), fields.last_vector(2)
    messages.require(scheme in messages.SCHEMES, "its signature scheme was not offered")
    high, low = divmod(scheme, 256)
    is_rsa = isinstance(key, rsa.RSAPublicKey) and key.key_size >= LEAST_RSA_BITS
    how: tuple[Any, ...]
    if (
        low == 3
        and isinstance(key, ec.EllipticCurvePublicKey)
        and (version == TLS12 or key.key_size == 8 * _HASHES[high].digest_size)
    ):
        how = (ec.ECDSA(_HASHES[high]),)
    elif low == 7 and isinstance(key, ed25519.Ed25519PublicKey):
        how = ()
    elif high == 8 and low in _HASHES and is_rsa:
        how = padding.PSS(padding.MGF1(_HASHES[low]), padding.PSS.DIGEST_LENGTH), _HASHES[low]
    elif low == 1 and is_rsa and version == TLS12:
        how = padding.PKCS1v15(), _HASHES[high]
    else:
        raise Refused("the server's key is too short, or does not suit its signature")
    try:
        key.verify(signature, signed, *how)
    except InvalidSignature:
        raise Refused("the server's signature over the handshake is false") from None
