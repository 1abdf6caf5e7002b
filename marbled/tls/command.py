"""The command line of `marbled tls`."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path

from marbled import console, files, keys, outputs
from marbled.errors import BadInput
from marbled.parsing import Parser, positive_number, within
from marbled.tls import attestations, kit, prover, verifier
from Oracle import session
from Oracle.attestation import LONGEST_TEXT, MODES, PROOFS
from Oracle.choices import LONGEST_REQUEST
from Oracle.records import TLS12, TLS13


def _add_verifier(parser: ArgumentParser) -> None:
    limits = verifier.Limits()
    parser.add_argument("--listen", required=True, metavar="HOST:PORT")
    parser.add_argument("--key", required=True, type=Path, metavar="FILE", help="a .key from marbled keygen")
    parser.add_argument(
        "--allow", required=True, action="append", metavar="HOST:PORT", help="a server to attest; repeat for more"
    )
    parser.add_argument("--ca", type=Path, metavar="FILE", help="the trusted roots, in PEM; default: the system's")
    parser.add_argument("--no-proxy", action="store_true", help="refuse proxy mode, and so dial nobody")
    for flag, kind, default, unit, purpose in (
        ("--max-provers", within(1, 1000), limits.provers, "N", "at a time"),
        ("--max-request", within(1, LONGEST_REQUEST), limits.request, "BYTES", "of one proof"),
        ("--max-response", within(1, LONGEST_TEXT), limits.response, "BYTES", "of one proof"),
        ("--timeout", positive_number, limits.seconds, "SECONDS", "for one proof"),
    ):
        parser.add_argument(flag, type=kind, default=default, metavar=unit, help=f"{purpose}; default: %(default)s")


def _add_repeated(parser: ArgumentParser, *flags: str, metavar: str, help: str, dest: str | None = None) -> None:
    parser.add_argument(*flags, action="append", default=[], metavar=metavar, help=help, dest=dest)


def _add_showing(parser: ArgumentParser) -> None:
    parser.add_argument("--output", "-o", required=True, type=Path, metavar="FILE", help="the attestation to write")
    _add_repeated(parser, "--reveal", metavar="JSON.PATH", help="show this value of the response")
    _add_repeated(parser, "--reveal-header", metavar="NAME", help="show this header of the response")
    parser.add_argument("--reveal-body", action="store_true", help="show the whole body, which need not be JSON")


def _add_prove(parser: ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL", help="several share one connection; 2:PATH is in the second")
    parser.add_argument("--verifier", required=True, metavar="HOST:PORT")
    parser.add_argument("--verifier-key", required=True, type=Path, metavar="FILE", help="its .pub")
    _add_showing(parser)
    _add_repeated(
        parser, "--assert", dest="assertions", metavar="'JSON.PATH > 100'", help="prove this of a hidden number"
    )
    _add_repeated(
        parser, "--openable", metavar="JSON.PATH", help="show its structure, so that each value can be opened later"
    )
    _add_repeated(parser, "--header", "-H", metavar="'Name: value'", help="send it, and show it")
    _add_repeated(parser, "--secret-header", metavar="'Name: value'", help="send it, and show its name alone; or @FILE")
    parser.add_argument("--method", "-X", help="default: GET, or POST with --data")
    parser.add_argument("--data", "-d", metavar="TEXT", help="the request's body, which is shown; or @FILE")
    parser.add_argument("--ca", type=Path, metavar="FILE", help="the trusted roots, in PEM; default: the system's")
    parser.add_argument("--mode", choices=MODES, default=MODES[0], help="default: %(default)s")
    parser.add_argument(
        "--proof", choices=PROOFS, default=PROOFS[0], help="groth16 is for proxy mode; default: %(default)s"
    )
    parser.add_argument("--tls", choices=(TLS12, TLS13), help="default: 1.3, and 1.2 if the server refuses that")
    parser.add_argument(
        "--timeout",
        type=positive_number,
        default=prover.SERVER_SECONDS,
        metavar="SECONDS",
        help="of the server's silence; default: %(default)s",
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="write the figures as JSON")


def _add_check(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--verifier-key", required=True, type=Path, metavar="FILE", help="the .pub of a verifier that you trust"
    )


def _add_open(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--secrets", type=Path, metavar="FILE", help="default: FILE.secrets")
    _add_showing(parser)


def _verifier(args: Namespace) -> None:
    listen, allowed = (
        keys.address(args.listen, "--listen", may_be_any_port=True),
        {keys.address(text, "--allow") for text in args.allow},
    )
    limits = verifier.Limits(args.max_provers, min(args.timeout, 1e6), args.max_request, args.max_response)
    dial = None if args.no_proxy else partial(kit.connected, "server", kit.SERVER_SECONDS)
    policy = session.Policy(allowed, limits.request, limits.response, keys.read_secret(args.key), dial)
    server = verifier.Verifier(listen, kit.make(args.ca), policy, limits)
    console.note(f"Listening on {listen[0]}:{server.port}")
    server.serve()


def _secret_headers(given: Sequence[str]) -> list[str]:
    """A file has one on each line, and keeps them out of the list of processes."""
    texts = (keys.read_text(Path(text[1:])).split("\n") if text.startswith("@") else [text] for text in given)
    return [line for lines in texts for line in lines if line.strip()]


def _prove(args: Namespace) -> None:
    data = None if args.data is None else os.fsencode(args.data)
    read = [text[1:] for text in (*args.secret_header, args.data or "") if text.startswith("@")]
    if data and data.startswith(b"@"):
        data = files.read(args.data[1:], LONGEST_REQUEST)
    attestations.require_room(args.output, *read)
    if args.report:
        attestations.require_room(args.report, *read, args.verifier_key, args.ca)
        if args.report.resolve() in (args.output.resolve(), attestations.secrets_beside(args.output).resolve()):
            raise BadInput("the report would overwrite the attestation")
    options = {
        name: getattr(args, name)
        for name in (
            "ca",
            "mode",
            "proof",
            "tls",
            "method",
            "reveal",
            "assertions",
            "openable",
            "reveal_body",
            "timeout",
        )
    }
    report = prover.prove(
        args.urls,
        args.verifier,
        args.verifier_key,
        args.output,
        headers=args.header,
        secret_headers=_secret_headers(args.secret_header),
        data=data,
        reveal_headers=args.reveal_header,
        **options,
    )
    secrets = attestations.secrets_beside(args.output)
    console.note(f"Wrote {args.output}, which you can pass on, and {secrets}, which stays with you")
    console.note(
        f"{report['protocol']}, TLS {report['tls']}: {sum(report['seconds'].values()):.2f} s, "
        f"{report['rounds']} round trips, {report['bytes'] / 1e6:,.1f} MB sent"
    )
    if args.report:
        outputs.replace(args.report, json.dumps(report, indent=2).encode() + b"\n")


def _as_json(value: object, indent: str = "\n") -> str:
    """The library would round a Decimal."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        return (
            "{"
            + ",".join(f"{inner}{json.dumps(key)}: {_as_json(item, inner)}" for key, item in value.items())
            + indent
            + "}"
        )
    if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
        return "[" + ",".join(inner + _as_json(item, inner) for item in value) + indent + "]"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def _check(args: Namespace) -> None:
    print(_as_json(attestations.check(args.file, args.verifier_key)))


def _open(args: Namespace) -> None:
    attestations.open_more(
        args.file,
        args.output,
        secrets=args.secrets,
        reveal=args.reveal,
        reveal_headers=args.reveal_header,
        reveal_body=args.reveal_body,
    )
    console.note(f"Wrote {args.output}")


_COMMANDS = {
    "verifier": ("serve provers, and sign what they prove", _add_verifier, _verifier),
    "prove": ("fetch from an HTTPS server together with a verifier, and write an attestation", _add_prove, _prove),
    "check": ("verify an attestation, and print what it shows as JSON", _add_check, _check),
    "open": ("write a copy of an attestation that shows more", _add_open, _open),
}


def parse(argv: Sequence[str]) -> Namespace:
    parser = Parser(prog="marbled tls", description="Prove what a TLS server said.", allow_abbrev=False)
    group, commands = parser.add_subparsers(metavar="COMMAND", required=True), {}
    for name, (purpose, add_arguments, _) in _COMMANDS.items():
        commands[name] = group.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        add_arguments(commands[name])
    if not argv or argv[0] not in commands:
        parser.parse_args(argv)  # ends with the help or an error
    args, unknown = commands[argv[0]].parse_known_intermixed_args(argv[1:])
    if unknown:  # only flags are named, since a value could be a secret
        names = [text.partition("=")[0] if text.startswith("--") else "..." for text in unknown]
        raise BadInput(f"unrecognized arguments: {' '.join(names)}")
    return args


def run(argv: Sequence[str]) -> None:
    args = parse(argv)
    _COMMANDS[argv[0]][2](args)
