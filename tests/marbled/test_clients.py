"""Programs with clients: real parties on loopback, and clients in this process."""

import io
import itertools
import random
import select
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from harness import COMMAND, ROOT, compile_source, write_program

import marbled
from Compiler.exceptions import CompilerError
from Compiler.primes import PRIMES
from marbled import BadInput, CheckFailed, PeerLost, ProgramFailed, client_calls, client_door, client_plans, keys
from marbled.client import STEP, Client
from marbled.client_desk import Desk
from marbled.client_wire import ACCEPTED, CALL, MAGIC, Broken, has_event

PATIENCE = 120  # seconds, which only a failing test waits
WIDTH = 16  # bytes of an element of the default field
ECHO = "sint.reveal_to_clients([c], sint.receive_from_client(2, c))"


@pytest.fixture
def port():
    """The first of six free ones, below those that the system hands out."""
    while True:
        first = random.SystemRandom().randrange(15000, 30000)
        with suppress(OSError), ExitStack() as stack:
            for each in range(first, first + 6):
                stack.enter_context(socket.create_server(("127.0.0.1", each)))
            return first


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(*words, command=COMMAND):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen([*command, *map(str, words)], **pipes))
            stack.callback(process.kill)
            return process

        yield started


def write_server(port, body):
    """A program that accepts a client `c`, and then does `body`."""
    opening = f"port = {port}\nlisten_for_clients(port)\nc = accept_client_connection(port)\n"
    return write_program(opening + textwrap.dedent(body))


@pytest.fixture
def serve(start, port):
    def served(body, *options, protocol="mascot", parties=2):
        return start("run", write_server(port, body), "--protocol", protocol, "--parties", parties, *options)

    return served


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as threads:
        yield threads


def connect(port, id=None, **options):
    return Client(port, id, timeout=PATIENCE, **options)


def ending(process):
    """Its status, and all that it printed."""
    text = "".join(process.communicate(timeout=PATIENCE))
    assert "Traceback" not in text
    return process.returncode, text


def assert_ends(process, status, message=""):
    code, text = ending(process)
    assert code == status and message in text, text


def moved(data, element, amount, prime):
    number = int.from_bytes(data[element * WIDTH :][:WIDTH], "little")
    return (
        data[: element * WIDTH] + ((number + amount) % prime).to_bytes(WIDTH, "little") + data[(element + 1) * WIDTH :]
    )


def alter(client, party, length, change):
    """What the client hears from that party is changed, in messages of that length."""
    wire = client._wires[party]
    receive = wire.receive
    wire.receive = lambda asked, seconds: (change if asked == length else bytes)(receive(asked, seconds))


@pytest.mark.parametrize(
    ("protocol", "parties", "options"),
    [
        ("mascot", 2, []),
        ("mascot", 3, []),
        ("semi", 3, []),
        ("semi", 2, ["-P", PRIMES[max(PRIMES)]]),
        ("emulate", 2, []),
    ],
)
def test_every_kind_of_number_passes_both_ways(serve, port, protocol, parties, options):
    source = """
        regint.write_to_socket(c, [c, regint.read_from_socket(c) - 1], ClientMessageType.Int32)
        a, b = cint.read_from_socket(c, 2, size=2)
        cint.write_to_socket(c, [a * b])
        rates = cfix.Array(2)
        rates.read_from_socket(c)
        rates.write_to_socket(c)
        x, y = sint.receive_from_client(2, c, size=2)
        sint.reveal_to_clients([c], [x * y, 7])
        matrix = sfix.input_tensor_from_client(c, [2, 2])
        matrix.transpose().reveal_to_clients(c)
        sfix.write_shares_to_socket(c, [sfix(matrix[0][0], f=20, k=40) + sfix(2**-20, f=20, k=40)])
        x[0].write_share_to_socket(c)
        closeclientconnection(c)
    """
    run = serve(source, *options, protocol=protocol, parties=parties)
    with connect(port, 5) as client:
        client.send_public(1 - 2**63)
        assert client.receive_public() == [5, -(2**63)]
        client.send_public([2**70, 3], [-4, 5])
        assert client.receive_public() == [-(2**72), 15]
        client.send_public(-0.25, Decimal("1.5"))
        assert client.receive_public() == [-0.25, 1.5]
        client.send(np.array([3, -4]), 2**80, np.int8(6))
        assert client.receive() == [3 * 2**80, -24, 7]
        client.send(np.array([[0.5, -1.25], [3, 0.1]], dtype=np.float32))
        assert client.receive() == [0.5, 3.0, -1.25, 6554 / 2**16]
        assert client.receive() == [0.5 + 2**-20]
        assert client.receive() == [3]
    assert_ends(run, 0)
    assert not list(Path("Player-Data").iterdir())


def test_clients_come_in_any_order_and_come_back(serve, port, pool):
    source = """
        ids, count = regint.Array(8), MemValue(regint(1))
        ids[0] = c
        @for_range(2)
        def _(i):
            ids[count] = accept_client_connection(port)
            count.iadd(1)
        total = sum(sint.receive_from_client(1, ids[i])[0] for i in range(3))
        sint.reveal_to_clients(ids.get_sub(count), [total])
        closeclientconnection(1)
        regint.write_to_socket(accept_client_connection(port), [99])
    """

    def take_part(id):
        with connect(port, id) as client:
            client.send(10**id)
            return client.receive()

    results = pool.map(take_part, range(3))  # before the parties are up
    run = serve(source, parties=3)
    assert list(results) == [[111]] * 3
    with connect(port, 1) as client:
        assert client.receive_public() == [99]
    assert_ends(run, 0)


def test_the_shipped_example(start, port):
    run = start("run", "salaries", 3, port)
    script = [sys.executable, ROOT / "Programs/Python/salaries_client.py"]
    clients = [start(salary, "--id", id, "--port", port, command=script) for id, salary in enumerate([10, 20, 61])]
    assert [ending(client) for client in clients] == [
        (0, f"the mean is 30.33, and {verdict} it\n")
        for verdict in ("10 is not above", "20 is not above", "61 is above")
    ]
    assert_ends(run, 0, "client 2 has sent its salary")


def test_a_mistaken_call_sends_nothing_and_can_be_mended(serve, port):
    run = serve(
        "regint.read_from_socket(c)\nsfix.reveal_to_clients(c, sfix.receive_from_client(2, c))", protocol="semi"
    )
    circular = []
    circular.append(circular)
    with connect(port) as client:
        for call, values, message in [
            (client.send, [1], "takes 1 public input here; call send_public, not send"),
            (client.send_public, [0.5], "not an integer"),
            (client.send_public, [2**63], r"range \[-2\^63, 2\^63\)"),
        ]:
            with pytest.raises(BadInput, match=message):
                call(*values)
        client.send_public(1)
        for values, message in [
            ([1], "takes 2 secret inputs here, not 1"),
            ([0, 16384], r"index 1 is outside the program's range \[-2\^14, 2\^14\)"),
            ([1, "2"], "not a str"),
            ([1, float("nan")], "finite"),
            ([1, Decimal("sNaN")], "finite"),
            ([1, Decimal("1e-1001")], "exponent within"),
            ([1, Decimal("0." + "1" * 1001)], "at most 1,000 digits"),
            (itertools.chain([1, 2, 3], iter(pytest.fail, None)), "not 3 or more"),
            (np.broadcast_to(0, 1 << 40), "not 3 or more"),
            (circular, "a list holds itself"),
        ]:
            with pytest.raises(BadInput, match=message):
                client.send(values)
        client.send(-16384, 2)
        assert client.receive() == [-16384, 2]
    with pytest.raises(BadInput, match="closed"):
        client.receive()
    assert_ends(run, 0)


# A party that cheats.


def test_a_lie_about_a_mask_or_its_square_is_caught_before_the_input_leaves(serve, port):
    changes = [(party, element) for party in range(2) for element in range(4)]
    run = serve(f"for_range({len(changes)})(lambda _: sint.receive_from_client(2, c))")
    with connect(port) as client:
        tell, events = client._tell, []
        # It stays open and answers with zeros, so that one run serves for all lies.
        client._tell, client.close = lambda *_: events.append("sent"), lambda: events.append("closed")
        for party, element in changes:
            alter(client, party, 4 * WIDTH, lambda data, element=element: moved(data, element, 1, client.prime))
            with pytest.raises(CheckFailed, match="lied about an input's mask"):
                client.send(1, 2)
            del client._wires[party].receive
            tell([0, 0], WIDTH)
        del client.close
    assert events == ["closed"] * len(changes)
    assert_ends(run, 0)


def test_a_lie_in_any_part_of_an_output_is_caught(serve, port):
    """The values are zeros, with which their own tags would not show a lie about the factor."""
    changes = [(party, element) for party in range(3) for element in range(7)]
    source = f"""
        @for_range({len(changes)})
        def _(i):
            sint.reveal_to_clients(c, [0, 0])
            c.update(accept_client_connection(port))
    """
    run = serve(source, parties=3)
    for id, (party, element) in enumerate(changes):
        with connect(port, id) as client, pytest.raises(CheckFailed, match="lied about an output"):
            alter(client, party, 7 * WIDTH, lambda data, element=element: moved(data, element, 1, client.prime))
            client.receive()
    connect(port, len(changes)).close()
    assert_ends(run, 0)


@pytest.mark.parametrize(
    ("prime", "step"),
    [(0, (1, 1, -1, 0))]
    + [
        (2**127 - 1, step)
        for step in [(1, 0, -1, 0), (1, 1, -2, 0), (1, 1, 2**62, 0), (1, 1, -1, 2**62), (2, 1, -1, 0)]
    ]
    + [(2**127 - 1, step) for step in [(3, 2**26 + 1, -1, 0), (5, 2**62, -1, 0), (2, 2**20 + 1, -1, 64)]],
)
def test_nonsense_is_refused_though_all_parties_agree_on_it(monkeypatch, prime, step):
    said = io.BytesIO(ACCEPTED + STEP.pack(*step))
    wire = SimpleNamespace(receive=lambda length, _seconds: said.read(length), close=said.close)
    monkeypatch.setattr(client_calls, "connect", lambda *_: (0, [wire], prime))
    with pytest.raises(CheckFailed, match="that no"):
        Client(1).send(1)


def test_a_false_announcement_or_public_value_is_caught(serve, port):
    source = """
        sint.reveal_to_clients(c, [1])
        sint.reveal_to_clients(accept_client_connection(port), [1])
        cint.write_to_socket(accept_client_connection(port), [1])
    """
    run = serve(source, protocol="semi")
    for id, length, call, message in [
        (0, 32, Client.receive, "different things"),
        (1, 5 * WIDTH, Client.receive, "party 1 sent a number that is not in the field"),
        (2, WIDTH, Client.receive_public, "different things"),
    ]:
        with connect(port, id) as client, pytest.raises(CheckFailed, match=message):
            alter(client, 1, length, lambda data: b"\xff" * len(data))
            call(client)
    assert_ends(run, 0)


@pytest.mark.parametrize("protocol", ["mascot", "semi"])
def test_each_delivery_has_new_shares(serve, port, protocol):
    source = "x = sint(5)\nsint.reveal_to_clients([c, c], [x, x])\nx.write_share_to_socket(c)"
    run, seen = serve(source, protocol=protocol, parties=3), []

    def record(data):
        seen.extend(data[start : start + WIDTH] for start in range(0, len(data), WIDTH))
        return data

    with connect(port) as client:
        for party in range(3):
            alter(client, party, 7 * WIDTH, record)
            alter(client, party, 5 * WIDTH, record)
        assert [client.receive() for _ in range(3)] == [[5, 5], [5, 5], [5]]
    assert len(set(seen)) == len(seen) == 3 * (7 + 7 + 5)
    assert_ends(run, 0)


# A client that cheats, or fails.


def assert_store_is_whole():
    """A failed or interrupted MAC check would have destroyed the key of these shares."""
    read = write_program("print_ln('%s', sint.read_from_file(0)[1][0].reveal())", "read.mpc")
    assert marbled.run(read, protocol="mascot").stdout == "42\n"


@pytest.fixture
def stored():
    """Stores a share, and gives the line that makes a program run under that store's keys."""
    marbled.run(write_program("sint.write_to_file([sint(42)])", "write.mpc"), protocol="mascot")
    return "\nsint.read_from_file(0)"


def test_a_client_that_tells_the_parties_different_things_fails_no_mac_check(serve, port, stored):
    run = serve(ECHO + stored)
    with connect(port, 3) as client:
        send = client._wires[1].send
        client._wires[1].send = lambda data, seconds: send(moved(data, 1, 1, client.prime), seconds)
        client.send(1, 2)
        with pytest.raises(PeerLost, match="closed the connection"):
            client.receive()
    assert_ends(run, 2, "client 3 told the parties different things")
    assert_store_is_whole()


def test_a_client_that_leaves_one_party_cuts_no_mac_check_short(serve, port, stored):
    source = """
        other = accept_client_connection(port)
        sint.reveal_to_clients([c, other], [sint(6) * sint(7)])
        sint.receive_from_client(1, c)
    """
    run = serve(textwrap.dedent(source) + stored)
    with connect(port, 0) as first:
        first._wires.pop().close()
        with connect(port, 1) as second:
            assert second.receive() == [42]
        first._wires[0].send(bytes(WIDTH), PATIENCE)
        assert_ends(run, 4, "client 0 was lost")
    assert_store_is_whole()


def test_a_client_cannot_send_what_is_not_in_the_field(serve, port):
    run = serve(ECHO)
    with connect(port) as client:
        client._tell([0, client.prime], WIDTH)
        assert_ends(run, 2, "client 0 sent a number that is not in the field")


CHECKED = "program.check_inputs(True)\nprogram.set_bit_length(8)\nsfix.set_precision(2, 6)\n"


def test_checked_inputs_reach_both_ends_of_their_range(serve, port):
    run = serve(CHECKED + ECHO + "\nsfix.input_tensor_from_client(c, [3]).reveal_to_clients(c)")
    with connect(port) as client:
        with pytest.raises(BadInput, match=r"\[-2\^7, 2\^7\)"):
            client.send(0, 128)
        client.send(-128, 127)
        assert client.receive() == [-128, 127]
        client.send(-8, 7.75, -0.25)
        assert client.receive() == [-8, 7.75, -0.25]
    assert_ends(run, 0)


def test_a_bit_is_always_proven(serve, port):
    run = serve("sint.reveal_to_clients(c, sintbit.receive_from_client(2, c))\nsintbit.receive_from_client(1, c)")
    with connect(port) as client:
        with pytest.raises(BadInput, match="not 0 or 1"):
            client.send(0, -1)
        client.send(False, True)
        assert client.receive() == [0, 1]
        tell = client._tell
        client._tell = lambda residues, width: tell([(residues[0] + 1) % client.prime], width)
        client.send(1)
        assert_ends(run, 3, "an input of a client is outside its range")


@pytest.mark.parametrize(("element", "amount"), [(15, 1), (0, -2)])
def test_a_checked_input_beyond_its_range_aborts(serve, port, stored, element, amount):
    run = serve(CHECKED + ECHO + stored)
    with connect(port) as client:
        for wire in client._wires:
            wire.send = lambda data, seconds, send=wire.send: send(moved(data, element, amount, client.prime), seconds)
        client.send(127, 127)
        assert_ends(run, 3, "an input of a client is outside its range")
    assert_store_is_whole()


# Deployments.


def write_config(port, name="parties.toml", parties=("a", "b"), clients=("first", "second"), addresses=2):
    for owner in {*parties, *clients}:
        if not Path(f"{owner}.key").exists():
            keys.generate(owner)
    places = [f'address = "127.0.0.1:{port + 3 + i}"\n' * (i < addresses) for i in range(len(parties))]
    sections = [f'[[party]]\nkey = "{owner}.pub"\n{place}' for owner, place in zip(parties, places, strict=True)]
    Path(name).write_text("".join(sections + [f'[[client]]\nkey = "{owner}.pub"\n' for owner in clients]))
    return name


def start_party(start, id, *options):
    return start("party", "test.mpc", "--config", "parties.toml", "--id", id, "--key", f"{'ab'[id]}.key", *options)


def test_a_deployment_lets_in_only_its_clients(start, port):
    config = write_config(port)
    write_server(port, "print_ln('client %s', c)\n" + ECHO)
    parties = [start_party(start, id, "--protocol", "mascot") for id in range(2)]
    for clients in [("stranger",), ("first", "second", "stranger")]:
        with pytest.raises(BadInput, match=r"party 0 .* does not have this key on file"):
            connect(port, config=write_config(port, "other.toml", clients=clients), key="stranger.key")
    with pytest.raises(CheckFailed, match=r"party 1 .* does not hold the expected key"):
        connect(port, config=write_config(port, "other.toml", parties=("a", "stranger")), key="first.key")
    with pytest.raises(BadInput, match="no client's key"):
        connect(port, config=config, key="a.key")
    with connect(port, config=config, key="second.key") as client:
        client.send(8, -9)
        assert (client.id, client.receive()) == (1, [8, -9])
    for party in parties:
        assert_ends(party, 0, "client 1\n")


def test_a_timeout_bounds_the_wait_for_a_party_that_waits_for_clients(start, port):
    write_config(port)
    write_server(port, "")
    assert "aiting" in start_party(start, 0, "--protocol", "semi").stderr.readline()
    hasty = "from marbled import deployment; deployment.ANSWER_SECONDS = 0; import marbled.__main__"
    start_hasty = partial(start, command=[sys.executable, "-c", hasty])
    assert_ends(
        start_party(start_hasty, 1, "--protocol", "semi", "--timeout", 4), 4, "party 0 has not answered within 4 s"
    )


def test_a_client_that_only_party_0_has_seen_is_passed_over(start, port):
    config = write_config(port)
    write_server(port, "print_ln('client %s', c)")
    parties = [start_party(start, 0, "--protocol", "semi"), start_party(start, 1, "--protocol", "semi", "--timeout", 8)]
    directory, wire = client_calls.from_config(Path(config), Path("first.key")), None
    with ExitStack() as stack:
        while wire is None and parties[0].poll() is None:
            with suppress(client_calls._NotYet):
                wire, _ = client_calls._call(directory, 0, port, PATIENCE, stack)
        wire.send(CALL.pack(MAGIC, 0), PATIENCE)
        assert wire.receive(1, PATIENCE) == ACCEPTED
        with connect(port, config=config, key="second.key"):
            for party in parties:
                assert_ends(party, 0, "client 1\n")


@pytest.mark.parametrize(
    ("config", "message"), [({"addresses": 1}, "party 1 too needs an address"), ({"clients": ()}, "[[client]]")]
)
def test_a_deployment_needs_addresses_and_clients(start, port, config, message):
    write_config(port, **config)
    write_server(port, "")
    assert_ends(start_party(start, 0), 2, message)


# Desks alone, driven as the VM drives them.


@pytest.fixture
def notes():
    return []


@pytest.fixture
def desks(port, notes):
    with ExitStack() as stack:

        def opened(*changes):
            plans = stack.enter_context(client_plans.local(len(changes), {"prime": str(PRIMES[128])}))
            made = [Desk(plan | change, notes.append) for plan, change in zip(plans, changes, strict=True)]
            for desk in made:
                stack.enter_context(closing(desk)).handle("listen", port, b"", 0)
            return made

        yield opened


def admit(desk, port, pool, id=0):
    """A client of a run with one process."""
    coming = pool.submit(connect, port, id)
    assert desk.handle("accept", port, b"", 8) == id.to_bytes(8, "little")
    return coming.result()


def call_parties(port, id=0):
    """A client's wires. Unlike a Client, this does not wait to be accepted."""
    return client_calls.connect(lambda: client_calls.from_pass(Path("Player-Data"), port, id), port, PATIENCE)[1]


def test_a_caller_that_leaves_within_its_call_is_not_read_again(desks, port):
    (desk,), parts = desks({}), iter([MAGIC, b""])
    with open("/dev/null") as readable, pytest.raises(Broken):
        desk._doors[port]._admit(SimpleNamespace(fileno=readable.fileno, recv=lambda _: next(parts)))


def test_an_output_for_a_client_that_has_left_is_noted(desks, port, pool, notes):
    (desk,) = desks({})
    admit(desk, port, pool).close()
    assert has_event(desk._clients[0]._socket, select.POLLRDHUP, PATIENCE)
    desk.handle("send_shares", 0, bytes(WIDTH), 0)
    assert notes[-1] == "Party 0 could not deliver a message: client 0 was lost: its connection closed"


def test_strangers_and_idle_connections_disturb_nothing(desks, port, pool):
    (desk,) = desks({})
    openings = [b"GET / HTTP/1.1\r\n\r\n", CALL.pack(MAGIC, 0) + b"junk" * 9, CALL.pack(MAGIC, -1), b"M"]
    with ExitStack() as stack:
        for opening in openings + [b""] * client_door.MOST_STRANGERS:
            stack.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(opening)
        with admit(desk, port, pool, 4) as client:
            client._tell([7], 8)
            assert desk.handle("receive_integers", 4, b"", 8) == (7).to_bytes(8, "little")


def test_a_long_message_passes_whole(desks, port, pool):
    (desk,), data = desks({}), random.randbytes(5_000_001)
    with admit(desk, port, pool) as client:
        echo = pool.submit(lambda: client._wires[0].send(client._hear(len(data))[0], PATIENCE))
        desk.handle("send_shares", 0, data, 0)
        assert desk.handle("receive_elements", 0, b"", len(data)) == data
        echo.result()


def test_a_client_that_has_given_up_or_is_still_open_is_not_accepted(desks, port, pool, notes):
    (desk,) = desks({"wait": PATIENCE})

    call_parties(port, 9)[0].close()
    with admit(desk, port, pool, 1), closing(call_parties(port, 1)[0]) as again:
        desk._plan["wait"] = 1.1
        with pytest.raises(PeerLost, match=f"no new client came to port {port} within 1.1 s"):
            desk.handle("accept", port, b"", 8)
        assert notes[0] == f"Party 0 is waiting for a new client on port {port}" and "Another client 1" in notes[1]
        desk._plan["wait"] = PATIENCE
        desk.handle("close", 1, b"", 0)
        assert desk.handle("accept", port, b"", 8)[0] == 1 and again.receive(1, PATIENCE) == ACCEPTED


def test_a_stalled_client_times_out(desks, port, pool, notes):
    (desk,) = desks({})
    with admit(desk, port, pool, 1) as halting, admit(desk, port, pool, 2):
        desk._timeout = 0.2
        halting._tell([1], 4)
        with pytest.raises(PeerLost, match=r"client 1 has stalled for 0\.2 s"):
            desk.handle("receive_integers", 1, b"", 8)
        desk.handle("send_shares", 2, bytes(50_000_000), 0)
    assert notes[-2:] == [
        "Party 0 is waiting for client 1",
        "Party 0 could not deliver a message: client 2 has stalled for 0.2 s",
    ]


@pytest.mark.parametrize(
    ("change", "message"), [({"prime": str(PRIMES[max(PRIMES)])}, "different primes"), ({"parties": 3}, "party 1 of 3")]
)
def test_the_parties_must_greet_alike(desks, port, change, message):
    desks({}, change)
    with pytest.raises(CheckFailed, match=message):
        call_parties(port)


def test_the_pass_of_a_local_run_is_private(desks, port):
    with pytest.raises(PeerLost, match="no local run has written"):
        Client(port, timeout=0.01)
    desks({})
    path = Path(f"Player-Data/Client-Pass-{port}")
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text("[" * 100_000)
    with pytest.raises(PeerLost, match="is damaged"):
        Client(port, timeout=0.01)
    path.chmod(0o644)
    with pytest.raises(BadInput, match="not private"):
        connect(port)


def test_a_program_that_misuses_its_ports_or_clients_fails(desks, port):
    (desk,) = desks({})
    for action, number, error, message in [
        ("accept", port + 1, ProgramFailed, "before listen_for_clients"),
        ("send_integers", 3, ProgramFailed, "has not accepted client 3"),
        ("listen", 1 << 16, BadInput, "do not lie within"),
    ]:
        with pytest.raises(error, match=message):
            desk.handle(action, number, b"", 8)
    with pytest.raises(BadInput, match=f"cannot listen for clients on 127.0.0.1:{port}: Address already in use"):
        desks({})


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("listen_for_clients(70000)", "a port is from 1 to 65535"),
        ("sint.receive_from_client(0, 0)", "positive Python integer"),
        ("sint.receive_from_client(1, sint(0))", "a client's id must be public"),
        ("regint.read_from_socket(regint([0, 1]))", "one number"),
        ("sint.reveal_to_clients([0], [sfix(0.5)])", "would round"),
        ("regint.write_to_socket(0, [sint(1)])", "reveal it first"),
        ("cfix.write_to_socket(0, [sfix(1)])", "reveal it first"),
        ("sint.Array(4).get_sub(regint(2))[0]", "only as the clients"),
        ("sint.Array(4).get_sub(regint(2)).reveal()", "only as the clients"),
    ],
)
def test_mistakes_in_a_program(statement, message):
    with pytest.raises(CompilerError, match=message):
        compile_source(statement)
