"""The ways a command can fail, each with its exit status."""


class Error(Exception):
    status: int


class ProgramFailed(Error):
    """The program crashed, indexed out of range, or overflowed under emulation."""

    status = 1


class BadInput(Error):
    """Bad usage, program, file or input."""

    status = 2


class CheckFailed(Error):
    """A security check failed."""

    status = 3


class PeerLost(Error):
    """A party was lost, or stopped."""

    status = 4


def from_status(status: int, message: str) -> Error:
    return (ProgramFailed, BadInput, CheckFailed, PeerLost)[status - 1](message)
