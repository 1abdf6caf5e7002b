"""A run of all parties on this machine: its settings, its files and its report."""

from __future__ import annotations

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from Compiler.primes import PRIMES
from Compiler.program import DEFAULT_BIT_LENGTH, LEAST_SECURITY, Options
from marbled import _native, ahead, choice, console, inputs, launcher, programs
from marbled.errors import BadInput

PROTOCOLS = ("auto", *choice.ACTIVE, "tinyot", "bmr", "semi", "yao", *choice.TOKEN, "emulate")

DEFAULT_PRIME_BITS = 128

# What a preprocessing thread sends in one step: longer links need more under way to stay full.
MESSAGE_BYTES = {"local": 1 << 20, "lan": 8 << 20, "wan": 24 << 20}
LOCAL_PAIR_BYTES = 384 << 10  # two local parties lose little by more steps, and these stay in the cache
MOST_THREADS, MOST_DEFAULT_THREADS = 64, 8


@dataclass
class Settings:
    protocol: str = "auto"
    parties: int | None = None
    threads: int | None = None
    network: str = "local"
    prime: int | None = None
    security: int = LEAST_SECURITY
    inputs: dict[int, Any] = field(default_factory=dict)  # a party's file, or a list of its inputs
    dabit_buckets: bool = False
    store: Path | None = None
    runs: int = 0  # for which preprocessing is made ahead, in place of a run
    clusters: list[str] = field(default_factory=list)  # a Dask scheduler for each party here

    def thread_count(self, parties: int) -> int:
        return self.threads or max(1, min(len(os.sched_getaffinity(0)) // parties, MOST_DEFAULT_THREADS))

    def compiler_options(self, is_garbled: bool = False, binary: int | None = None, **flags: Any) -> Options:
        is_garbled |= self.protocol in choice.GARBLED
        is_binary, parties = is_garbled or self.protocol in choice.BINARY, self.parties or 2
        length = binary or ((flags.get("bit_length") or DEFAULT_BIT_LENGTH) if is_binary else 0)
        flags["passive"] = self.protocol in choice.PASSIVE
        flags.setdefault("prices", choice.prices(self.protocol, parties, self.network))
        return Options(parties, prime=self.prime, security=self.security, binary=length, garbled=is_garbled, **flags)

    def native_options(self, parties: int, prime_bits: int = 0, security: int = 0) -> dict[str, Any]:
        """With `auto` standing as `mascot` until a program's counts decide."""
        security = max(self.security, security)
        passive = self.protocol in (*choice.PASSIVE, *choice.TOKEN, "emulate")
        fitting = min(
            bits
            for bits in PRIMES
            if bits >= max(prime_bits, DEFAULT_PRIME_BITS)
            and (passive or _native.security_limit(self.protocol, bits) >= security)
        )
        return {
            "protocol": "mascot" if self.protocol == "auto" else self.protocol,
            "prime": str(self.prime or PRIMES[fitting]),
            "parties": parties,
            "security": security,
            "message_bytes": LOCAL_PAIR_BYTES
            if (self.network, parties) == ("local", 2)
            else MESSAGE_BYTES[self.network],
            "link_nanoseconds": choice.SECONDS_PER_BYTE[self.network] * 1e9,
            "dabit_buckets": self.dabit_buckets,
        }


def _memory_mb() -> float:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e6


def _sources(path: Path, parties: int, given: dict[int, Any]) -> list[list[Any]]:
    """Each party's inputs. A shipped example runs on its samples if the user has no inputs at all."""
    given = {party: sources if isinstance(sources, list) else [sources] for party, sources in given.items()}
    for party, sources in given.items():
        if party >= parties:
            raise BadInput(f"--input names party {party}, and the parties are 0 to {parties - 1}")
        inputs.require_files(sources)
    defaults, samples = [*map(inputs.default_path, range(parties))], programs.SHIPPED / "Samples" / path.stem
    is_example = path.resolve().parent == programs.SHIPPED / "Source" and samples.is_dir()
    if given or not is_example or any(map(Path.exists, defaults)):
        return [given.get(party, []) for party in range(parties)]
    console.note(f"Using the example's sample inputs. To give your own, write {defaults[0]}, {defaults[1]} and so on.")
    files = sorted(samples.iterdir())
    return [[files[party % len(files)]] for party in range(parties)]


def options_for(
    loaded: programs.Loaded, program: _native.Program, settings: Settings, parties: int, memory_mb: float, own: int = 0
) -> dict[str, Any]:
    """What all parties must have the same. `memory_mb` is what one may take. Party `own`'s store fills in defaults."""
    if settings.security > max(program.security, LEAST_SECURITY):
        raise BadInput(f"{loaded.path} is compiled for {program.security} bits of security, not {settings.security}")
    if parties < program.fewest_parties:
        place, needed = loaded.last_party_place or loaded.path, program.fewest_parties
        raise BadInput(f"{place}: party {needed - 1} takes part, so this needs at least {needed} parties (--parties)")
    if inputs.trusts_tables(program) and settings.protocol not in (*choice.PASSIVE, "emulate"):
        raise BadInput(f"{loaded.path} is compiled for a passive protocol, and does not prove its tables' ranges")
    if settings.protocol in ("yao", *choice.TOKEN) and parties != 2:
        raise BadInput(f"{settings.protocol} is for two parties; semi and bmr take more")
    if settings.protocol in choice.TOKEN and (settings.store or program.keeps_shares):
        raise BadInput(f"{settings.protocol} makes nothing ahead, and keeps no store")
    stored = ahead.known(program, settings, own)
    options = settings.native_options(parties, program.prime_bits, max(program.security, stored.get("security", 0)))
    if not settings.prime and stored and int(stored["prime"]).bit_length() >= program.prime_bits:
        options["prime"] = stored["prime"]
    if program.prime and not settings.prime:
        options["prime"] = program.prime
    if settings.protocol == "auto" and program.is_binary:
        options["protocol"] = "bmr" if program.is_garbled else "tinyot"
    elif settings.protocol == "auto" and not settings.runs and stored.get("protocol") in choice.ACTIVE:
        options["protocol"] = stored["protocol"]
    elif settings.protocol == "auto":
        counts = *program.with_conversions(parties), program.spared_by_mascot(_native.RunOptions(**options))
        products, values, spared = (count * (settings.runs or 1) for count in counts)
        job = choice.Job(products, values, settings.network, memory_mb, spared)
        options["protocol"] = choice.cheapest(job, options)
    if (degree := program.binary_degree) < DEFAULT_PRIME_BITS and options["protocol"] in choice.ACTIVE:
        console.warn(
            f"GF(2^{degree}) is below {options['security']} bits of statistical security: a MAC check misses a "
            f"lie with probability up to 2^-{degree - 2}, and MASCOT's proof gives "
            f"{_native.security_limit('mascot', degree)} bits"
        )
    return options


def run(loaded: programs.Loaded, settings: Settings, screen: console.Screen | None = None) -> dict[str, Any]:
    """Prints what the program prints, and returns the report."""
    program = programs.verified(loaded.path, loaded.data)
    parties = settings.parties or program.parties or 2
    options = options_for(loaded, program, settings, parties, _memory_mb() / 2 / parties)
    emulated, everyone = options["protocol"] == "emulate", range(parties)
    if settings.runs:
        brought = [{"files": ahead.public_file(program)} for _ in everyone]
    else:
        brought = [inputs.of_party(program, *own) for own in enumerate(_sources(loaded.path, parties, settings.inputs))]
    if emulated:
        brought = [{part: {key: value for own in brought for key, value in own[part].items()} for part in brought[0]}]
    with ExitStack() as stack:
        more = ahead.jobs(loaded.data, program, options, settings, everyone[: len(brought)], None, stack)
        if program.has_clients and not settings.runs:
            from marbled import client_plans

            desks = stack.enter_context(client_plans.local(len(brought), options))
            more = [job | {"clients": desk} for job, desk in zip(more, desks, strict=True)]
        jobs = [{"bytecode": loaded.data, "options": options} | a | b for a, b in zip(brought, more, strict=True)]
        listener = stack.enter_context(console.Console(parties, emulated, screen))
        return report_of(loaded, program, options, _launch(jobs, settings, listener, settings.protocol in choice.TOKEN))


def _launch(jobs: list[dict[str, Any]], settings: Settings, listen: launcher.Listener, has_token: bool) -> list[Any]:
    if not has_token:
        return launcher.launch(jobs, settings.thread_count(len(jobs)), listen)
    return launcher.launch([job | {"has_token": True} for job in (*jobs, launcher.TOKEN_JOB)], 1, listen)[:-1]


def report_of(
    loaded: programs.Loaded, program: _native.Program, options: dict[str, Any], reports: list[dict[str, Any]]
) -> dict[str, Any]:
    first = reports[0]
    extras: dict[str, Any] = {key: first[key] for key in ("stored", "workers_batches") if key in first}
    if "wide_area_bytes" in first:
        extras["wide_area_bytes"] = sum(report["wide_area_bytes"] for report in reports)
    return {
        "protocol": options["protocol"],
        "parties": options["parties"],
        "prime": options["prime"],
        "security": program.security,
        "rounds": first["rounds"],
        "bytes": sum(report["bytes"] for report in reports),
        "peak_memory_mb": max(report["peak_memory_mb"] for report in reports),
        "seconds": {"compile": loaded.seconds} | first["seconds"],
        "used": first["used"],
        "timers": first["timers"],
        "sections": {
            number: section | {"bytes": sum(report["sections"].get(number, {}).get("bytes", 0) for report in reports)}
            for number, section in first["sections"].items()
        },
    } | extras


def benchmark(names: list[str], settings: Settings) -> dict[str, dict[str, float]]:
    """Runs primitives among one set of parties."""
    parties = settings.parties or 2
    job = {"benchmarks": names, "options": settings.native_options(parties)}
    results = _launch([job] * parties, settings, lambda *_event: None, "rot-token" in names and parties == 2)
    return {
        name: {"items": items, "seconds": seconds, "bytes": sum(result[name][2] for result in results)}
        for name, (items, seconds, _) in results[0].items()
    }
