"""The files of a store. Each is a line with the version and a checksum, a line of JSON, and perhaps a body."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from marbled.errors import BadInput

VERSION = 1
LONGEST_HEADER = 1 << 24
UNFINISHED = "unfinished"


class Damaged(BadInput):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged")
        self.name = path.name


@contextmanager
def on_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot use the store {folder}: {error.strerror}") from None


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace(path: Path, *parts: bytes) -> None:
    """On return the file is whole and on the disk. After a crash it is that, or as it was."""
    unfinished = path.with_name(UNFINISHED)
    try:
        with open(os.open(unfinished, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    sync(path.parent)


def write(path: Path, header: dict[str, Any], body: bytes = b"") -> None:
    line = json.dumps(header | {"name": path.name, "body": _checksum(body)}).encode() + b"\n"
    replace(path, f"marbled-store {VERSION} {_checksum(line)}\n".encode(), line, body)


def _body_length(header: dict[str, Any]) -> int:
    """A batch gives its shape, and any other file with a body gives its length."""
    batch = 8 * header.get("rows", 0) * sum(planes * words for planes, words in header.get("columns", ()))
    return header.get("length", batch)


def _read(path: Path, with_body: bool) -> tuple[dict[str, Any], bytes]:
    with path.open("rb") as file:
        seal, line = re.fullmatch(rb"marbled-store (\d+) (\w{64})\n", file.readline(100)), file.readline(LONGEST_HEADER)
        if seal and int(seal[1]) != VERSION:
            raise BadInput(f"{path} has format version {int(seal[1])}, and this release reads version {VERSION}")
        if not seal or seal[2].decode() != _checksum(line):
            raise Damaged(path)
        try:
            header = json.loads(line)
            if with_body and os.fstat(file.fileno()).st_size - file.tell() > _body_length(header):
                raise Damaged(path)
            body = file.read() if with_body else b""
            if header["name"] != path.name or (with_body and header["body"] != _checksum(body)):
                raise Damaged(path)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise Damaged(path) from None
    return header, body


def read_header(path: Path) -> dict[str, Any]:
    return _read(path, with_body=False)[0]


def read(path: Path) -> tuple[dict[str, Any], bytes]:
    return _read(path, with_body=True)
