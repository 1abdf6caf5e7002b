"""What a run or a `prep` asks of a store, worked out before the parties start."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from marbled import _native, choice, cluster, console, files, inputs, launcher, programs, store_files, store_guard
from marbled.errors import BadInput
from marbled.store import MOST_FILES, STATE, read_state

if TYPE_CHECKING:
    from marbled.local_run import Settings

SHARES_FOLDER = Path("Persistence")
MOST_RUNS = 1_000_000
LARGEST_BATCH = 1 << 18  # items, of any kind


def _folder(program: _native.Program, settings: Settings, party: int) -> Path | None:
    """Shares of one security level mean nothing at another, so each has its own."""
    if settings.store is None and not program.keeps_shares:
        return None
    names = {"emulate": "emulated", **dict.fromkeys(choice.PASSIVE, f"P{party}-passive")}
    return (settings.store or SHARES_FOLDER) / names.get(settings.protocol, f"P{party}")


def known(program: _native.Program, settings: Settings, party: int) -> dict[str, Any]:
    """The state of the party's store, if it has one. The party itself reads it again, under the lock."""
    is_ahead = settings.store is not None and (settings.runs or not program.keeps_shares)
    if is_ahead and settings.protocol in ("emulate", *choice.PASSIVE):
        raise BadInput(f"preprocessing is made ahead only for the active protocols, not for {settings.protocol}")
    if (folder := _folder(program, settings, party)) is None or not (folder / STATE).exists():
        return {}
    with store_files.on_disk(folder):
        state = read_state(folder)
    return state if state["settled"] else {}


def public_file(program: _native.Program) -> dict[tuple[int, int], str]:
    return {(inputs.PUBLIC, inputs.TEXT): str(programs.public_input_path(program.name))}


def forecast(data: bytes, program: _native.Program, options: dict[str, Any], threads: int = 1) -> dict[str, Any]:
    """The figures of marbled/native/forecast.h, from a process of its own."""
    job = {"bytecode": data, "options": options, "files": public_file(program), "forecast": threads}
    return dict(launcher.launch([job], 0, lambda *_event: None)[0])


def _fingerprint(data: bytes, program: _native.Program, options: dict[str, Any]) -> str:
    """Of all that the demand depends on."""
    public = programs.public_input_path(program.name)
    numbers = files.read(public, files.LARGEST_INPUT) if public.is_file() else b""
    parts = [data, numbers, json.dumps(options, sort_keys=True).encode()]
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def _require_room(demand: dict[str, int], runs: int) -> None:
    """The store has the exact limit. This refuses an order that is sure to reach it, hours before it would."""
    if sum(demand.values()) * runs > MOST_FILES * LARGEST_BATCH:
        raise BadInput(f"{runs:,} runs take more than the {MOST_FILES:,} batches that a store holds; give fewer --runs")


def jobs(
    data: bytes,
    program: _native.Program,
    options: dict[str, Any],
    settings: Settings,
    parties: Sequence[int],
    timeout: float | None,
    stack: ExitStack,
) -> list[dict[str, Any]]:
    """What each of these parties' jobs gains. Their Dask tasks last as long as `stack`."""
    if settings.clusters and len(settings.clusters) != len(parties):
        raise BadInput(
            f"give --dask {'once' if len(parties) == 1 else f'{len(parties)} times'}: each party needs a cluster "
            "of its own, since a cluster holds its party's secrets"
        )
    if _folder(program, settings, 0) is None:
        return [{} for _ in parties]
    state, fingerprint = known(program, settings, parties[0]), _fingerprint(data, program, options)
    plan = {key: options[key] for key in ("parties", "prime", "security")}
    plan |= {"keeps_shares": program.keeps_shares, "demand": {}}
    if not state and not settings.runs:
        folder = settings.store or SHARES_FOLDER
        if not program.keeps_shares:
            raise BadInput(f"{folder} holds no store of party {parties[0]}; marbled prep makes one")
        console.note(f"Beginning a new store in {folder}")
    more = {}
    if settings.runs:
        foreseen = forecast(data, program, options)
        if foreseen["stopped"]:
            console.warn(
                f"on inputs that are all 1 the program stops early ({foreseen['stopped']}), "
                "so a run will make the rest of its preprocessing itself"
            )
        _require_room(foreseen["demand"], settings.runs)
        plan["notes"] = {"program": fingerprint, "demand": foreseen["demand"], "protocol": options["protocol"]}
        more = {"order": foreseen["order"], "runs": settings.runs}
    elif fingerprint in state.get("plans", {}):
        plan["demand"] = state["plans"][fingerprint]
    elif state.get("protocol") or not program.keeps_shares:
        plan["demand"] = forecast(data, program, options)["demand"]
    made: list[dict[str, Any]] = [
        more | {"store": plan | {"party": own, "folder": str(_folder(program, settings, own))}} for own in parties
    ]
    for job in made:
        stack.callback(store_guard.clear_if_safe, Path(job["store"]["folder"]))
    for job, own, address in zip(made, parties, settings.clusters, strict=False):
        taken = [other["crew"]["cluster"] for other in made if "crew" in other]
        job["crew"] = stack.enter_context(cluster.crew(address, own, program, settings.runs, timeout, taken))
    return made
