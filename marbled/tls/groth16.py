"""The optional Groth16 component, which is a Go program, and the files that it works from."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import Oracle
from marbled import console
from Oracle.errors import Refused, Unusable, printable
from Oracle.relation import Size
from Oracle.succinct import LARGEST_KEY

PROGRAM, SOURCES = "marbled-groth16", Path(Oracle.__path__[0], "groth16")
MOST_FETCHED = 6
FALSE = 3  # its status for a witness or a proof


def digest_of_sources() -> str:
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sorted([*SOURCES.glob("*.go"), SOURCES / "go.mod"])))
    ).hexdigest()


class Groth16:
    def __init__(self, cache: Path) -> None:
        self._folder = cache / "groth16" / digest_of_sources()[:16]

    def require(self) -> str:
        if not (program := shutil.which(PROGRAM, path=Path(__file__).parents[1]) or shutil.which(PROGRAM)):
            raise Unusable(
                "Groth16 is an optional part, and is not built. With Go 1.24 or later, run `make groth16` in a "
                f"checkout, or else `go build -C DIR -o ~/.local/bin/{PROGRAM}`, where DIR is the package's "
                "Oracle/groth16"
            )
        return program

    def run(self, *words: object, relation: object = None) -> bytes | None:
        """None if the witness or the proof is false."""
        done = subprocess.run(
            [self.require(), *map(str, words)], input=json.dumps(relation).encode(), capture_output=True, check=False
        )
        if done.returncode not in (0, FALSE):
            cause = printable(done.stderr.strip().partition(b"\n")[0])  # Go's stack traces follow
            raise Unusable(
                f"{PROGRAM} {words[0]} failed with status {done.returncode}: {cause}; memory may be short, or a key "
                "or circuit damaged, which removing groth16 from the cache mends"
            )
        return None if done.returncode else done.stdout

    @contextmanager
    def _making(self, name: str) -> Iterator[Path | None]:
        """Gives a place to write to, unless another process has made it. It appears whole or not at all.

        One thing of a kind is made at a time.
        """
        if (self._folder / name).exists():
            yield None
            return
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with (
                open(self._folder / f"{name.partition('-')[0]}.lock", "w") as lock,
                tempfile.TemporaryDirectory(dir=self._folder) as scratch,
            ):
                fcntl.flock(lock, fcntl.LOCK_EX)
                place = None if (self._folder / name).exists() else Path(scratch, name)
                yield place
                if place:
                    place.rename(self._folder / name)
        except OSError as error:
            raise Unusable(f"cannot keep Groth16's files in the cache: {error.strerror}") from None

    def circuit(self, size: Size) -> Path:
        with self._making(name := f"circuit-{_name(size)}") as place:
            if place:
                self.run("compile", _name(size), place)
        return self._folder / name

    def _keys(self, size: Size) -> Path:
        return self._folder / f"keys-{_name(size)}"

    def _set_up(self, size: Size, place: Path) -> None:
        console.note(f"Making Groth16 keys for {16 * size.response:,} bytes of response, once")
        place.mkdir()
        start = time.monotonic()
        self.run("setup", self.circuit(size), place / "proving", place / "verifying")
        (place / "digest").write_bytes(_digest_of(place / "proving"))
        console.note(f"Made them in {time.monotonic() - start:.0f} s")

    def make_keys(self, size: Size) -> bytes:
        with self._making(self._keys(size).name) as place:
            if place:
                limit = signal.setitimer(signal.ITIMER_REAL, 0)  # this is not the prover's time
                try:
                    self._set_up(size, place)
                finally:
                    signal.setitimer(signal.ITIMER_REAL, *limit)
        return (self._keys(size) / "digest").read_bytes()

    def read_key(self, size: Size, piece: int) -> Iterator[bytes]:
        with open(self._keys(size) / "proving", "rb") as key:
            yield from iter(lambda: key.read(piece), b"")

    def has_key(self, digest: bytes) -> bool:
        """A damaged one is removed, since it would give false proofs for as long as it is kept."""
        path = self._folder / f"fetched-{digest.hex()}"
        with suppress(OSError):
            if path.stat().st_size <= LARGEST_KEY and _digest_of(path) == digest:
                return True
            path.unlink()
        return False

    def keep_key(self, digest: bytes, pieces: Iterable[bytes]) -> None:
        with self._making(f"fetched-{digest.hex()}") as place, open(place or "/dev/null", "wb") as key:
            found = hashlib.sha256()
            for piece in pieces:
                key.write(piece)
                found.update(piece)
            if found.digest() != digest:
                raise Refused("the verifier sent another proving key than it had named")
        for old in sorted(self._folder.glob("fetched-*"), key=os.path.getmtime)[:-MOST_FETCHED]:
            old.unlink(missing_ok=True)

    def prove(self, size: Size, key: bytes, relation: dict[str, Any]) -> bytes:
        if not (
            proof := self.run("prove", self.circuit(size), self._folder / f"fetched-{key.hex()}", relation=relation)
        ):
            raise Refused("the statement does not hold of this connection, or the verifier's key does not fit it")
        return proof

    def verify(self, size: Size, statement: dict[str, Any], proof: bytes) -> bool:
        return self.run("verify", self._keys(size) / "verifying", proof.hex(), relation=statement) is not None


def _digest_of(path: Path) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _name(size: Size) -> str:
    return ",".join(map(str, size))
