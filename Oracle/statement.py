"""Proves a redacted conversation: that what it shows is true, and what it hides is no more than it seems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from Oracle import automata
from Oracle.channel import PROVER
from Oracle.choices import Choices
from Oracle.conversation import LINE, VALUE, Conversation
from Oracle.errors import Refused, Unusable
from Oracle.party import Party, Statement
from Oracle.paths import LONGEST_NUMBER, Assertion
from Oracle.plan import Secret, call, joined
from Oracle.proof import Proof
from Oracle.redacted import Redacted

MOST_ASSERTIONS = 100
_CLAIM = {"response": [str | int], "assertions": [(str, bool)]}


def claim(party: Party, server: str, text: bytes, is_closed: bool, choices: Choices) -> dict[str, object]:
    plain = Conversation(party.request.blanked(), Redacted.of(text), server, is_closed)
    response = choices.redact(plain)
    Conversation(
        plain.request, response.blanked(), server, is_closed
    )  # so that a fault is not first seen by the verifier
    values = [plain.value_at(assertion.path) for assertion in choices.assertions]
    quoted = [exchange.body.data[value.place.start] == ord('"') for exchange, value in values]
    return {"response": response.segments(), "assertions": [*zip(map(str, choices.assertions), quoted, strict=True)]}


def stated(party: Party, server: str, length: int, is_closed: bool, own_claim: object) -> Statement:
    longest = 7 * length + 1_000_000  # a byte takes up to 6.5 characters, and the rest is for assertions
    told = party.channel.tell_json("claim", PROVER, own_claim, _CLAIM, longest)
    response = Redacted.of_segments(told["response"], length)
    if len(response) != length:
        raise Refused("the claim is shorter than the response")
    if len(told["assertions"]) > MOST_ASSERTIONS:
        raise Unusable(f"a proof has at most {MOST_ASSERTIONS} assertions")
    assertions = [(Assertion.parse(text), is_quoted) for text, is_quoted in told["assertions"]]
    return Statement(Conversation(party.request.blanked(), response, server, is_closed), assertions)


def hidden_numbers(statement: Statement) -> Iterator[tuple[Assertion, bool, list[range]]]:
    """The assertions that need a proof, with their places in the text. It checks the others."""
    for assertion, is_quoted in statement.assertions:
        exchange, value = statement.conversation.value_at(assertion.path)
        if value.is_hidden:
            yield assertion, is_quoted, exchange.parts(value.place)
        elif not assertion.holds(exchange.body[value.place].data):
            raise Refused(f"the assertion {assertion} is false")


def _gathered(wires: Secret, parts: Sequence[range]) -> Secret:
    return joined([b"", *(wires[part.start : part.stop] for part in parts)])


def _prove_number(party: Party, proof: Proof, assertion: Assertion, is_quoted: bool, text: Secret) -> None:
    if not 2 * is_quoted < len(text) <= LONGEST_NUMBER + 2 * is_quoted:
        raise Refused(f"the value at {assertion.path} is not a number")
    if is_quoted:
        proof.require(text[:1] + text[-1:], b'""')
    start, wanted = assertion.for_automaton()
    state = proof.fold(party.circuits["number_step"], start, text[1:-1] if is_quoted else text)
    proof.require(call(party.circuits["number_verdict"], state, wanted), b"\1")


def prove(party: Party, proof: Proof, statement: Statement, wires: Secret) -> Secret:
    """From the wires of the whole conversation. Gives those of its hidden spans, in their order."""
    conversation = statement.conversation
    for run, is_hidden in conversation.text.runs():
        if not is_hidden:
            proof.require(wires[run.start : run.stop], conversation.text[run].data)
    steps = {LINE: ("line_step", bytes(automata.LINE_BYTES)), VALUE: ("value_step", bytes(automata.VALUE_BYTES))}
    for span in conversation.spans:
        if span.kind in steps:
            name, zero = steps[span.kind]
            proof.require(proof.fold(party.circuits[name], zero, _gathered(wires, span.parts)), zero)
    for assertion, is_quoted, parts in hidden_numbers(statement):
        _prove_number(party, proof, assertion, is_quoted, _gathered(wires, parts))
    return _gathered(wires, [part for span in conversation.spans for part in span.parts])
