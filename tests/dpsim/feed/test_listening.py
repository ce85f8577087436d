"""The sockets, on loopback only."""

import socket
import time

import pytest

from dpsim.feed import listening
from dpsim.feed.listening import Address, listen
from dpsim.feed.places import place_text, read_place
from weather_data import InputError

HDT = b"$HEHDT,58.12,T*21"


@pytest.fixture
def opened():
    """Start to listen on an address, until the test ends."""
    listeners = []

    def start(address):
        listeners.append(listen(Address.parse(address)))
        return listeners[-1]

    yield start
    for listener in listeners:
        listener.close()


def received(listener, count):
    lines, deadline = [], time.monotonic() + 20
    while len(lines) < count and time.monotonic() < deadline:
        lines += listener.receive()[1]
    return lines


def test_datagrams_are_cut_into_lines_and_never_answered(opened, free_port):
    listener = opened(f"udp://127.0.0.1:{free_port}")
    tagged = b"\\s:HE0001*44\\" + HDT
    datagrams = [
        HDT + b"\r\n" + HDT + b"\r\n",
        HDT,  # no end of line
        HDT[:9],  # as a serial gateway cuts it
        HDT[9:] + b"\r\n",
        b"UdPbC\0" + tagged + b"\r\n",
        b"",
        b"\xff" * 60_000,
        b"\n" + HDT + b"\n",
    ]
    with socket.socket(type=socket.SOCK_DGRAM) as ship:
        for datagram in datagrams:
            ship.sendto(datagram, ("127.0.0.1", free_port))
        assert received(listener, 6) == [HDT, HDT, HDT, HDT, tagged, HDT]
        ship.setblocking(False)
        with pytest.raises(BlockingIOError):
            ship.recv(1)


def test_only_the_address_given_is_bound(opened, free_port):
    opened(f"udp://127.0.0.1:{free_port}")
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.2", free_port))  # It would fail if all addresses were taken.
    with pytest.raises(InputError, match="address already in use"):
        opened(f"udp://127.0.0.1:{free_port}")


def test_a_multicast_group_is_bound_and_joined(opened, monkeypatch):
    calls = []

    class Unplugged(socket.socket):
        def bind(self, place):
            calls.append(place)

        def setsockopt(self, _, option, value):
            calls.extend([value] * (option == socket.IP_ADD_MEMBERSHIP))

    monkeypatch.setattr(listening.socket, "socket", Unplugged)
    opened("udp://239.192.0.4:60004?interface=127.0.0.1")
    assert calls == [("239.192.0.4", 60004), bytes([239, 192, 0, 4, 127, 0, 0, 1])]


def test_a_flooding_sender_does_not_drown_another(opened, free_port, monkeypatch):
    listener = opened(f"udp://127.0.0.1:{free_port}")
    monkeypatch.setattr(listening, "SENDER_BUDGET", 250)
    monkeypatch.setattr(listening.time, "monotonic", lambda: 7.0)
    hosts = ["127.0.0.2"] * 20 + ["127.0.0.1"]
    for host in hosts:
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.bind((host, 0))
            sender.sendto(HDT, ("127.0.0.1", free_port))
    heard = [host for host, lines in (listener.receive() for _ in hosts) if lines]
    assert heard == ["127.0.0.2"] * 5 + ["127.0.0.1"] and listener.flooded_at == 7


def test_tcp_waits_for_the_server_reconnects_and_sends_nothing(opened, free_port, monkeypatch):
    listener = opened(f"tcp://127.0.0.1:{free_port}")
    listener.receive()
    assert "connection refused" in listener.trouble
    monkeypatch.setattr(listening, "RETRY_SECONDS", 0.1)

    with socket.create_server(("127.0.0.1", free_port)) as server:

        def accept():
            while listener.trouble:
                listener.receive()
            return server.accept()[0]

        with accept() as first:
            first.sendall(HDT + b"\r\n$HEHDT,1")
            assert received(listener, 1) == [HDT]
        while not listener.trouble:
            assert listener.receive()[1] == []
        with accept() as second:
            second.sendall(b"80.0,T\r\n" + HDT[:5])
            assert listener.receive()[1] == []  # Halves of two lines make no heading.
            second.sendall(HDT[5:] + b"\r\n")
            assert received(listener, 1) == [HDT]
            monkeypatch.setattr(listening, "SILENT_SECONDS", 0)
            listener.receive()
            assert "silent" in listener.trouble and second.recv(1) == b""


@pytest.mark.parametrize(
    "text",
    [
        *("", "127.0.0.1:10110", "http://127.0.0.1:80", "udp://127.0.0.1", "udp://:10110"),
        *("udp://127.0.0.1:0", "udp://127.0.0.1:70000", "udp://[::1:5", "tcp://a..b:1"),
        *("udp://127.0.0.1:1/x", "udp://127.0.0.1:1?interface=127.0.0.1", "tcp://239.192.0.4:1"),
        *(
            "udp://239.192.0.4:1?interface=eth0",
            "udp://239.192.0.4:1?ttl=1",
            "tcp://me@localhost:1",
        ),
    ],
)
def test_a_wrong_address_is_refused(text):
    with pytest.raises(InputError):
        Address.parse(text)


@pytest.mark.parametrize(
    "text",
    [
        "-47.5, -8.25",
        "-47.5 -8.25",
        "47 30 S 8 15.0 W",
        "47°30.0000'S 008°15.0000'W",
        "47.5s,8.25w",
    ],
)
def test_a_place_is_read_as_people_write_it(text):
    assert read_place(text) == -47.5 - 8.25j
    assert place_text(read_place(text)) == "47°30.0000'S 008°15.0000'W"


@pytest.mark.parametrize(
    "text", ["", "63.4", "91, 0", "0, 181", "63 60 N 1 E", "63,4 10,4", "nan, 0"]
)
def test_anything_else_is_no_place(text):
    with pytest.raises(InputError, match="is no place"):
        read_place(text)
