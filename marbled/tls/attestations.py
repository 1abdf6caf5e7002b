"""Attestations as files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from marbled import _native, files, keys, outputs
from marbled.errors import BadInput, CheckFailed
from marbled.tls.kit import own_errors
from Oracle.attestation import LARGEST_FILE, Attestation, Secrets
from Oracle.choices import Choices
from Oracle.errors import Refused
from Oracle.paths import Path as JsonPath

File = str | os.PathLike[str]


Texts = str | Sequence[str]


def listed(given: Texts | Mapping[str, str], name: str) -> list[str]:
    """One text, several, or headers by name."""
    items = [f"{key}: {value}" for key, value in given.items()] if isinstance(given, Mapping) else given
    if not isinstance(items, Sequence) or not all(isinstance(item, str) for item in items):
        raise BadInput(f"{name} takes a string or a list of strings")
    return [items] if isinstance(items, str) else [*items]


def secrets_beside(attestation: File) -> Path:
    return Path(f"{attestation}.secrets")


def require_room(output: Path, *others: File | None) -> None:
    outputs.require_room(output)
    if output.suffix in (".key", ".pub") and output.exists():
        raise BadInput(f"{output} already exists, and a key is never overwritten")
    if output.exists() and any(other and os.path.exists(other) and output.samefile(other) for other in others):
        raise BadInput(f"{output} is one of this command's own inputs, and would be overwritten")


def _commit(text: bytes, blinder: bytes) -> bytes:
    try:
        return _native.commitment(text, blinder)
    except BadInput:
        raise CheckFailed("an opening in the attestation is false") from None


def check(attestation: File, verifier_key: File) -> dict[str, Any]:
    """What it shows. Raises CheckFailed unless that verifier signed it as it is."""
    key = keys.read_public(Path(verifier_key))
    with own_errors():
        read = Attestation.decoded(files.read(attestation, LARGEST_FILE))
        read.check_signature(key)
        return read.shown(_commit)


def open_more(
    attestation: File,
    output: File,
    *,
    secrets: File | None = None,
    reveal: Texts = (),
    reveal_headers: Texts = (),
    reveal_body: bool = False,
) -> None:
    """Writes a copy that shows more. It needs neither the verifier nor the server."""
    secrets = secrets or secrets_beside(attestation)
    if not (reveal or reveal_headers or reveal_body):
        raise BadInput("name what to open: --reveal, --reveal-header or --reveal-body")
    if os.path.exists(attestation) and not os.path.exists(secrets):
        raise BadInput(f"there is no {secrets}; name the file that was written with the proof, by --secrets")
    require_room(Path(output), attestation, secrets)
    with own_errors():
        choices = Choices(
            [*map(JsonPath.parse, listed(reveal, "reveal"))],
            headers=listed(reveal_headers, "reveal_headers"),
            whole_bodies=reveal_body,
        )
        read = Attestation.decoded(files.read(attestation, LARGEST_FILE))
        try:
            opened = read.opened(Secrets.decoded(files.read(secrets, LARGEST_FILE)), choices, _commit)
            opened.shown(_commit)
        except (Refused, CheckFailed) as error:
            raise BadInput(f"{secrets} does not open {attestation}: {error}") from None
    outputs.replace(Path(output), opened.encoded())
