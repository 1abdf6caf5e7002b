"""One party's process. It talks to the launcher over standard input and output, and imports little."""

from __future__ import annotations

import io
import marshal
import os
import resource
import socket
import sys
import threading
from contextlib import ExitStack, closing
from typing import Any, NoReturn

from marbled import _native
from marbled.errors import Error, PeerLost, ProgramFailed
from marbled.files import LARGEST_INPUT, read_at_most

TOKEN = 2  # its place after the two parties
_sending = threading.Lock()

Links = list[list[_native.Link | None]]  # for each thread, to each process


def send(*message: Any) -> None:
    data = marshal.dumps(message)
    with _sending:
        sys.stdout.buffer.write(len(data).to_bytes(8, "little") + data)
        sys.stdout.buffer.flush()


class LauncherHost:
    def __init__(self, party: int) -> None:
        self.party = party
        self.desk: Any = None

    def print(self, party: int | None, text: bytes) -> None:
        # Party 0 tells the order of all output, and each other party gives its own private text.
        if self.party in (0, party):
            send("print", party, text)

    def write(self, party: int | None, data: bytes) -> None:
        if party is not None or self.party == 0:
            send("write", party, data)

    def output(self, party: int | None, description: bytes, numbers: str) -> None:
        if party is not None or self.party == 0:
            send("output", description, numbers)

    def client(self, action: str, number: int, data: bytes, length: int) -> bytes:
        return bytes(self.desk.handle(action, number, data, length))

    def note(self, line: str) -> None:
        if self.party == 0:
            send("note", line)

    def warn(self, message: str) -> None:
        send("warn", message)

    def progress(self, made: int, expected: int) -> None:
        if self.party == 0:
            send("progress", made, expected)


class DeployedHost(LauncherHost):
    """The launcher hears only this party, and so takes it for party 0."""

    def __init__(self, own: int) -> None:
        super().__init__(0)
        self.own = own

    def print(self, party: int | None, text: bytes) -> None:
        super().print(None, text)

    def write(self, party: int | None, data: bytes) -> None:
        super().write(self.own, data)


def read_input(path: str, source: str | int, is_binary: bool) -> _native.InputFile:
    name = path.encode(errors="replace").decode()
    try:
        data = read_at_most(source, LARGEST_INPUT)
        return _native.InputFile(
            name, data if is_binary else io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read(), ""
        )
    except OSError as error:
        return _native.InputFile(name, "", error.strerror or str(error))
    except UnicodeDecodeError:
        return _native.InputFile(name, "", "it is not UTF-8 text; save it as UTF-8")


def connect(job: dict[str, Any]) -> Links:
    """The key is made here, and only its public half leaves."""
    if not job["threads"]:
        return []
    identity, party = _native.Identity(), job["party"]
    with socket.socket(fileno=job["launcher"]) as launcher:
        sockets = []
        for _ in range(job["processes"] - 1):
            _, received, _, _ = socket.recv_fds(launcher, 1, job["threads"])
            sockets.append(received)
            launcher.send(b".")
    sockets.insert(party, [-1] * job["threads"])
    send("key", identity.public_key)
    keys = marshal.load(sys.stdin.buffer)

    def link(peer: int, descriptor: int) -> _native.Link | None:
        number = _native.token_number if "has_token" in job and peer == TOKEN else peer
        return None if peer == party else _native.Link(descriptor, identity, number, keys[peer], party < peer)

    return [[link(*each) for each in enumerate(row)] for row in zip(*sockets, strict=True)]


def joined(job: dict[str, Any], own: int, links: Links) -> tuple[list[_native.Network], _native.Network | None]:
    """A network of the parties for each thread, and one with the token."""
    spin, patience = job["spin"] and "meeting" not in job, job.get("patience")
    networks = [_native.join_links(own, row[: job["options"]["parties"]], spin, patience) for row in links]
    return networks, _native.join_links(0, [None, links[0][TOKEN]], False, patience) if "has_token" in job else None


def serve_as_token(links: Links, patience: float | None) -> None:
    _native.serve_token(*(_native.join_links(1, [link, None], False, patience) for link in links[0][:TOKEN]))


def token_traffic(own: int, sent: int, link: _native.Link) -> dict[str, int]:
    """Each party counts both directions of its link to the token, which stands beside party 0."""
    total = sent + link.bytes_sent + link.bytes_received
    return {"bytes": total, "wide_area_bytes": total if own else sent}


def meet(plan: dict[str, Any]) -> Any:
    from marbled.meeting import Meeting

    def stop(error: Error) -> NoReturn:
        send("error", error.status, str(error))
        os._exit(error.status)

    return Meeting(plan, lambda message: send("note", message), stop)


def exit_with_launcher() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def run(job: dict[str, Any]) -> dict[str, Any]:
    links = connect(job)
    threading.Thread(target=exit_with_launcher, daemon=True).start()
    if "is_token" in job:
        serve_as_token(meet(job["meeting"]).links() if "meeting" in job else links, job.get("patience"))
        return {}
    if "crew_member" in job:
        from marbled import crew_member

        crew_member.serve(job["crew_member"], lambda card: send("card", card))
    options = _native.RunOptions(**job["options"])
    if "benchmarks" in job:
        networks, token = joined(job, job["party"], links)
        return {name: _native.run_benchmark(name, options, networks, token) for name in job["benchmarks"]}
    files = {
        key: read_input(path, job["opened"].get(path, path), is_binary=key[1] == 1)
        for key, path in job["files"].items()
    }
    files |= {key: _native.InputFile(name, text, "") for key, (name, text) in job.get("contents", {}).items()}
    program = _native.Program(job["bytecode"])
    if "forecast" in job:
        return _native.forecast(program, options, files, job["forecast"])
    own = job["meeting"]["id"] if "meeting" in job else job["party"]
    host = DeployedHost(own) if "meeting" in job else LauncherHost(own)
    with ExitStack() as stack:
        store, crew = equip(job, host, stack)
        meeting = meet(job["meeting"]) if "meeting" in job else None
        links = meeting.links() if meeting else links
        networks, token = joined(job, own, links)
        order, runs = job.get("order", []), job.get("runs", 0)
        try:
            report = _native.run_party(program, options, networks, files, host, store, order, runs, crew, token)
        except PeerLost as error:
            raise (meeting and meeting.stall) or error from None
    if token and (link := links[0][TOKEN]):
        report |= token_traffic(own, report["bytes"], link)
    report |= {"stored": dict(store.holdings())} if store else {}
    report |= {"workers_batches": crew.batches, "bytes": report["bytes"] + crew.bytes_sent()} if crew else {}
    return report | {"peak_memory_mb": peak_memory_mb()}


def equip(job: dict[str, Any], host: LauncherHost, stack: ExitStack) -> tuple[Any, Any]:
    """The store and the crew, or None. Most runs need neither, and start sooner without their modules."""
    store = crew = None
    if "clients" in job:
        from marbled.client_desk import Desk

        host.desk = stack.enter_context(closing(Desk(job["clients"], lambda message: send("note", message))))
    if "store" in job:
        from marbled.store import Store

        store = stack.enter_context(closing(Store(job["store"], host.warn)))
        if "crew" in job:
            from marbled.crew import Crew

            crew = Crew(job["crew"], job["options"], store, host.warn)
    return store, crew


def peak_memory_mb() -> float:
    # getrusage would include what the launcher held when it started this process.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold secrets
    _native.keep_freed_memory()
    try:
        try:
            send("done", run(marshal.load(sys.stdin.buffer)))
        except MemoryError:
            send("error", ProgramFailed.status, "the program needs more memory than this machine has")
        except Error as error:
            send("error", error.status, str(error))
    except (BrokenPipeError, EOFError):
        os._exit(1)  # the launcher has gone


if __name__ == "__main__":
    main()
