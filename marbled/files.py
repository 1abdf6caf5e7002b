"""Reads a whole file within a limit. A party's process uses it too, so it imports little."""

from __future__ import annotations

import errno
import io
import os

from marbled.errors import BadInput

LARGEST_INPUT = 1 << 31
_PIECE = 1 << 20


def read_at_most(source: str | int | os.PathLike[str], limit: int) -> bytes:
    """Raises OSError, also for a file or a pipe that is too long. Its `strerror` says why."""
    size = f"{limit:,} bytes" if limit % 2**30 else f"{limit >> 30} GiB"
    too_large = OSError(errno.EFBIG, f"it is larger than {size}")
    with open(source, "rb") as file, io.BytesIO() as data:
        if os.fstat(file.fileno()).st_size > limit:
            raise too_large
        try:
            # One call would reserve the whole limit, which a host that caps memory refuses.
            while piece := file.read(_PIECE):
                if data.tell() + len(piece) > limit:
                    raise too_large
                data.write(piece)
            return data.getvalue()
        except MemoryError:
            raise OSError(errno.ENOMEM, "it does not fit in memory") from None


def read(path: str | os.PathLike[str], limit: int) -> bytes:
    """Of a file that the user named."""
    try:
        return read_at_most(path, limit)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
