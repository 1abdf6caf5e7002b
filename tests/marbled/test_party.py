"""Deployments over loopback, with the command running each party on its own."""

import json
import os
import signal
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import pytest
from deployments import Deployment, Party
from harness import write_program

from marbled import command, deployment, keys, launcher, meeting

SUM = """
    from Compiler.data import output
    output('sum', sum(sint.get_input_from(party) for party in range(program.number_of_parties())).reveal())
"""
ENDLESS = "print_ln('running')\nx = sint(2)\nfor_range(10**12)(lambda i: x.update(x * x))\nx.reveal()"


@pytest.fixture
def deploy():
    with ExitStack() as stack:
        yield lambda parties, program=SUM: stack.enter_context(Deployment(parties, program))


def is_dropped(connection):
    try:
        while connection.recv(1 << 16):
            pass
    except OSError as error:
        return isinstance(error, ConnectionError)
    return True


def with_setting(statement):
    """Runs a statement in the party's own process before it starts."""

    def change():
        launcher.PARTY_COMMAND[2] = launcher.PARTY_COMMAND[2].replace("main()", f"{statement}; main()")

    return change


def test_three_commands_each_with_only_its_own_files(deploy):
    hosts = deploy(
        3,
        """
        from Compiler.data import output, read_table
        total = sum(read_table(party, 3, {'age': sint})['age'][:].sum() for party in range(3))
        output('total', total.reveal())
        output('own', (total + 1).reveal_to(1))
        print_ln('for all')
        print_ln_to(2, 'for party 2: %s', (total + 2).reveal_to(2))
        """,
    )
    runs = []
    for party in range(3):
        (folder := Path(f"host{party}")).mkdir()
        Path(f"p{party}.key").rename(folder / "own.key")
        (folder / "own.csv").write_text(f"Age\n{party}\n10\n")
        words = f"party ../test.mpc --config ../parties.toml --id {party} --key own.key --input own.csv"
        words += f" --output out.json --report report.json --threads {party + 2}"
        runs.append(Party(words.split(), folder.name, partial(os.chdir, folder)))
        hosts.callback(runs[-1].interrupt)
    assert [run.ends(0) for run in runs] == ["for all\n", "for all\n", "for all\nfor party 2: 35\n"]
    results = [json.loads(Path(f"host{party}/out.json").read_text()) for party in range(3)]
    assert results == [{"total": 33}, {"total": 33, "own": 34}, {"total": 33}]
    assert json.loads(Path("host2/report.json").read_text())["protocol"] == "mascot"


def test_parties_start_last_first_and_say_for_whom_they_wait(deploy):
    hosts = deploy(3)
    last = hosts.start(2)
    last.says("Waiting for parties 0, 1\n")
    middle = hosts.start(1)
    last.says("Waiting for party 0\n")
    assert [party.ends(0) for party in (hosts.start(0), middle, last)] == ["sum: 111\n"] * 3


@pytest.mark.parametrize("restarted", [0, 1])
def test_a_party_restarts_while_another_waits(restarted, deploy):
    hosts = deploy(3)
    leaving, staying = hosts.start(restarted, "--threads", "1"), hosts.start(1 - restarted, "--threads", "3")
    staying.says("Waiting for party 2\n")
    os.kill(leaving.worker, signal.SIGKILL)
    leaving.ends(4, f"party {restarted} was lost")
    others = [hosts.start(party, "--threads", "2") for party in (2, restarted)]
    assert [party.ends(0) for party in (staying, *others)] == ["sum: 111\n"] * 3


def test_a_wrong_address_is_mended_while_the_others_wait(deploy):
    hosts = deploy(3)
    first, second = hosts.start(0), hosts.start(1)
    astray = hosts.start(2, config=hosts.config.replace(f':{hosts.ports[1]}"', f':{hosts.free_port()}"'))
    first.says("Waiting for parties 1, 2 to reach all the others\n")
    astray.interrupt()
    assert [party.ends(0) for party in (hosts.start(2), first, second)] == ["sum: 111\n"] * 3


def test_a_party_started_twice_does_not_displace_itself(deploy):
    hosts = deploy(3)
    first, second = hosts.start(0), hosts.start(2)
    first.says("Waiting for party 1\n")
    hosts.start(2, "--timeout", "0.3").ends(4, "parties 0, 1 did not come")
    hosts.start(0).ends(2, f"cannot listen on 127.0.0.1:{hosts.ports[0]}: Address already in use")
    assert [party.ends(0) for party in (hosts.start(1), first, second)] == ["sum: 111\n"] * 3


@pytest.mark.parametrize("descriptors", [None, 64])
def test_strangers_do_not_disturb_the_run(descriptors, deploy):
    hosts, call = deploy(2), meeting.CALL.pack
    limit = f"import resource as r; r.setrlimit(r.RLIMIT_NOFILE, ({descriptors},) * 2)" if descriptors else "pass"
    first = hosts.start(0, before=with_setting(limit))
    first.says("Waiting for party 1")
    for garbage in (
        b"GET / HTTP/1.1\r\n\r\n",
        bytes(range(256)) * 1000,
        call(meeting.MAGIC, 0),
        call(meeting.MAGIC, 2),
        call(meeting.MAGIC, 1) + b"\xff" * 100,
    ):
        assert is_dropped(hosts.call(garbage))
    for cut in b"", b"MARB", call(meeting.MAGIC, 1):
        hosts.call(cut).close()
    idle = [hosts.call([b"", b"MAR", call(meeting.MAGIC, 1)][i % 3]) for i in range(meeting.MOST_STRANGERS + 50)]
    assert is_dropped(idle[0])
    assert [party.ends(0) for party in (hosts.start(1), first)] == ["sum: 11\n"] * 2
    assert first.err.read_text().splitlines()[:-1] == ["Waiting for party 1"]


def test_an_idle_connection_is_dropped_in_time(deploy):
    hosts = deploy(2)
    first = hosts.start(0, before=with_setting("from marbled import meeting; meeting.HANDSHAKE_SECONDS = 0.1"))
    first.says("Waiting for party 1")
    assert is_dropped(hosts.call()) and first.process.is_alive()


@pytest.mark.parametrize("claimed", [0, 1])
def test_a_wrong_key_is_dropped_and_the_right_one_still_welcome(claimed, deploy):
    hosts = deploy(2)
    keys.generate("other")
    honest = hosts.start(1 - claimed)
    impostor = hosts.start(claimed, "--key", "other.key", config=hosts.config.replace(f"p{claimed}.pub", "other.pub"))
    honest.says(f"Dropped a connection that does not hold party {claimed}'s key")
    impostor.says(f"A connection in party {1 - claimed}'s name refused this party's key")
    impostor.interrupt()
    assert impostor.ends(130) == ""
    assert [party.ends(0) for party in (hosts.start(claimed), honest)] == ["sum: 11\n"] * 2


def listening(party):
    own = set()
    for path in Path(f"/proc/{party.worker}/fd").iterdir():
        with suppress(FileNotFoundError):
            own.add(os.readlink(path))
    tables = [path.read_text() for path in Path("/proc/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    return {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own}


def test_a_party_listens_only_where_told_and_only_until_all_have_met(deploy):
    hosts = deploy(2, ENDLESS)
    port = hosts.free_port()
    elsewhere = hosts.start(0, config=hosts.config.replace("address", f'listen = "127.0.0.1:{port}"\naddress', 1))
    last = hosts.start(1)
    elsewhere.says("Waiting"), last.says("Waiting")
    assert listening(elsewhere) == {f"0100007F:{port:04X}"} and not listening(last)
    first = hosts.start(0)
    first.says("running")
    assert not listening(first)


@pytest.mark.parametrize(
    ("words", "options", "named"),
    [
        ((), {"program": "other/test.mpc"}, "program"),
        (("--prime", str(2**127 - 1)), {"program": "test.mbc"}, "prime"),
        (("--protocol", "mascot"), {}, "protocol"),
        ((), {"before": with_setting("import marbled; marbled.__version__ = '9.9'")}, "version"),
    ],
    ids=["program", "prime", "protocol", "version"],
)
def test_a_mismatch_is_named_at_every_party(words, options, named, deploy):
    hosts = deploy(3)
    Path("other").mkdir()
    write_program(SUM.replace("'sum'", "'total'"), "other/test.mpc")
    assert command.main(["compile", "test.mpc", "-N", "3", "--protocol", "semi", "-o", "test.mbc"]) == 0
    parties = [hosts.start(0), hosts.start(1, *words, **options), hosts.start(2)]
    for party, other in zip(parties, (1, 0, 1), strict=True):
        assert (
            party.ends(
                2,
                f"the parties disagree on the {named}{' or its arguments' * (named == 'program')}: party {other} has ",
            )
            == ""
        )


def test_another_list_of_parties_is_named_on_both_sides(deploy):
    hosts = deploy(3)
    longer, shorter = hosts.start(0), hosts.start(1, config=hosts.config.rpartition("[[party]]")[0])
    shorter.ends(2, "the parties disagree on the list of parties: party 0 has other keys, or more or fewer")
    longer.says("the parties disagree on the list of parties: party 1")
    mended = hosts.start(1)
    longer.says("Waiting for party 2\n")
    assert [party.ends(0) for party in (hosts.start(2), mended, longer)] == ["sum: 111\n"] * 3


def test_bad_input_is_shown_only_to_its_owner(deploy):
    hosts = deploy(2)
    Path("p1.txt").write_text("1234x")
    first, second = hosts.start(0, "--output", "out.json"), hosts.start(1)
    second.ends(2, "1234x")
    first.ends(4, "party 1 stopped: it had bad input")
    assert "1234" not in first.err.read_text() and not Path("out.json").exists()


def test_a_killed_peer_is_named(deploy):
    hosts = deploy(2, ENDLESS)
    first, second = hosts.start(0), hosts.start(1)
    second.says("running")
    os.kill(second.worker, signal.SIGKILL)
    assert first.ends(4, "error: party 1 was lost") == "running\n"


def test_a_stopped_peer_times_out_and_every_party_names_it(deploy):
    hosts = deploy(3, ENDLESS)
    stopped, patient = hosts.start(1), hosts.start(2)
    patient.says("Waiting for party 0\n")
    hasty = hosts.start(0, "--timeout", "2")
    for party in hasty, stopped, patient:
        party.says("running")
    os.kill(stopped.worker, signal.SIGSTOP)
    assert hasty.ends(4, "error: party 1 has not been heard for 2 s (--timeout)") == "running\n"
    assert patient.ends(4, "error: party 1 has stalled, says party 0") == "running\n"


# Only party 0 has the loop's length.
ONLY_PARTY_0_COMPUTES = """
    x = regint(0)
    print_ln('running')
    for_range(regint(personal.read(0, cint, 1, 0).value) * 10**15)(lambda i: x.iadd(i))
    print_ln('%s', {})
"""


def test_a_party_that_keeps_its_pulse_but_never_answers(deploy, monkeypatch):
    monkeypatch.setattr(deployment, "ANSWER_SECONDS", 2)
    hosts = deploy(2, ONLY_PARTY_0_COMPUTES.format("sint(x).reveal()"))
    hosts.start(0)
    assert hosts.start(1).ends(4, "error: party 0 has not answered within 2 s") == "running\n"


def test_a_long_local_computation_does_not_time_out_and_nor_does_a_peer_that_has_finished(deploy, monkeypatch):
    monkeypatch.setattr(deployment, "STALL_SECONDS", 1)  # --timeout would also cut short the wait for a slow start
    hosts = deploy(2, ONLY_PARTY_0_COMPUTES.format("sint(x).reveal()"))
    other = {
        "program": str(write_program(ONLY_PARTY_0_COMPUTES.format("x"), "alone.mpc")),
        "config": hosts.config.replace(f':{hosts.ports[0]}"', f':{hosts.free_port()}"'),
    }
    parties = [hosts.start(0), hosts.start(1), hosts.start(0, **other)]
    assert hosts.start(1, **other).ends(0) == "running\n0\n"
    for party in parties:
        party.says("running")
    time.sleep(2.5)
    assert all(party.process.is_alive() for party in parties)
