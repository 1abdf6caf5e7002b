"""One party of a run among separate hosts, or its token."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marbled import ahead, choice, console, inputs, keys, launcher, local_run, programs
from marbled.errors import BadInput, CheckFailed, PeerLost

CONFIG = Path("parties.toml")
WAIT_SECONDS, STALL_SECONDS, ANSWER_SECONDS = 600, 60, 3600
MEMORY_MB = 4000  # that `auto` assumes of every host, so that all choose alike


@dataclass(frozen=True)
class Seat:
    """A party's place among the others."""

    members: list[keys.Member]
    id: int
    secret: bytes
    timeout: float | None
    clients: list[bytes]
    token: keys.Member | None = None

    @classmethod
    def of(cls, config: Path, party: int, key: Path, timeout: float | None) -> Seat:
        (members, clients, token), secret = keys.read_config(config), keys.read_secret(key)
        if not isinstance(party, int) or not 0 <= party < len(members):
            raise BadInput(f"{config} has the parties 0 to {len(members) - 1}, and not {party!r}")
        if (public := keys.public_key(secret)) != members[party].key:
            owner = next((f"party {i}'s" for i, member in enumerate(members) if member.key == public), "no party's")
            raise BadInput(f"{key} is {owner} key in {config}, not party {party}'s")
        if timeout is not None and not timeout > 0:
            raise BadInput(f"the timeout is a positive number of seconds, not {timeout}")
        return cls(members, party, secret, timeout, clients, token)

    def __repr__(self) -> str:
        return f"<party {self.id} of {len(self.members)}>"


def _meeting_job(seat: Seat, threads: int, has_token: bool) -> dict[str, Any]:
    if has_token and not (seat.token and len(seat.members) == 2):
        raise BadInput("a token needs a [token] section beside two [[party]] sections")
    members = seat.members + ([seat.token] if has_token and seat.token else [])
    marks = {"has_token": True} if has_token else {}
    plan = {
        "id": seat.id,
        "secret": seat.secret,
        "keys": [member.key for member in members],
        "addresses": [member.address for member in members],
        "listen": members[seat.id].listen,
        "threads": threads,
        "wait": seat.timeout or WAIT_SECONDS,
        "timeout": seat.timeout or STALL_SECONDS,
    }
    return {"meeting": plan | marks, "patience": ANSWER_SECONDS + (seat.timeout or 0)} | marks


def serve_as_token(config: Path, key: Path, timeout: float | None, runs: int | None) -> None:
    """Each run has a process of its own, so no seed outlives it. One that fails does not stop the next."""
    (members, _, token), secret = keys.read_config(config), keys.read_secret(key)
    if token and keys.public_key(secret) != token.key:
        raise BadInput(f"{key} is not the token's key in {config}")
    job = _meeting_job(Seat(members, len(members), secret, timeout, [], token), 1, True)
    job["meeting"]["wait"] = math.inf
    for number in range(1, runs + 1) if runs else itertools.count(1):
        try:
            launcher.launch([job | launcher.TOKEN_JOB], 0, lambda _process, _event, message: console.note(message))
            console.note(f"Served run {number}")
        except (CheckFailed, PeerLost) as error:
            if number == runs:
                raise
            console.warn(f"run {number} failed: {error}")


def run(
    loaded: programs.Loaded, settings: local_run.Settings, seat: Seat, sources: Sequence[object], screen: console.Screen
) -> dict[str, Any]:
    """The party's own inputs are read first, so the others go on waiting while a bad file is mended."""
    if settings.protocol == "emulate":
        raise BadInput("emulate has all inputs in one process; use it with marbled run")
    program, parties = programs.verified(loaded.path, loaded.data), len(seat.members)
    options = local_run.options_for(loaded, program, settings, parties, MEMORY_MB, seat.id)
    inputs.require_files(sources)
    has_token = settings.protocol in choice.TOKEN
    threads = 1 if has_token else settings.thread_count(parties=1)
    job: dict[str, Any] = {"bytecode": loaded.data, "options": options}
    job |= _meeting_job(seat, threads, has_token)
    job |= {"files": ahead.public_file(program)} if settings.runs else inputs.of_party(program, seat.id, sources)
    if program.has_clients and not settings.runs:
        from marbled import client_plans

        job["clients"] = client_plans.deployed(seat, options)
        if not seat.timeout:
            job["patience"] = None  # a peer may be waiting for a client
    with ExitStack() as stack:
        job |= ahead.jobs(loaded.data, program, options, settings, [seat.id], seat.timeout, stack)[0]
        listener = stack.enter_context(console.Console(parties, False, screen))
        return local_run.report_of(loaded, program, options, launcher.launch([job], 0, listener))
