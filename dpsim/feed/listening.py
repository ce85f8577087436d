"""Take lines from a UDP or TCP socket. Nothing here ever sends."""

import re
import socket
import sys
import time
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import suppress
from ipaddress import IPv4Address, ip_address
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlsplit

from weather_data import InputError

WAIT_SECONDS = 0.1  # `receive` returns within about this time, unless it is connecting.
# Bytes a second that are taken from one sender, and from all. Twenty sensors at 10 Hz send 16,000.
SENDER_BUDGET, TOTAL_BUDGET = 500_000, 2_000_000
RETRY_SECONDS = 1.0  # between attempts to connect, and for each to succeed
SILENT_SECONDS = 10.0  # A connection that is silent for this long may be dead, and is made anew.

_LARGEST_DATAGRAM = 65_536  # bytes
_SMALLEST_COST = 50  # bytes of the budget for a sentence or a datagram, however short it is
_LONGEST_LINE = 1024  # bytes; a sentence has 82, and its tag block as many
_MOST_UNFINISHED = 256  # senders whose last line is waited for
_ENDS_SENTENCE = re.compile(rb"[$!][^$!\\]*\*[0-9A-Fa-f]{2}\Z")
_FORMS = "Write udp://HOST:PORT or tcp://HOST:PORT, such as udp://127.0.0.1:10110."


class Address(NamedTuple):
    """Where a feed comes from."""

    protocol: str  # "udp" or "tcp"
    host: str
    port: int
    interface: str = ""  # this machine's address on the network of a multicast group

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `udp://HOST:PORT`, `tcp://HOST:PORT` or `udp://GROUP:PORT?interface=ADDRESS`."""
        try:
            parts = urlsplit(text.strip())
            options = dict(parse_qsl(parts.query, keep_blank_values=True))
            interface = str(IPv4Address(options.pop("interface"))) if "interface" in options else ""
            address = cls(parts.scheme, parts.hostname or "", parts.port or 0, interface)
            address.host.encode("idna")
        except ValueError as error:
            raise InputError(f"'{text}' is no address of a feed: {error}. {_FORMS}") from None
        extra = options or parts.path.strip("/") or parts.fragment or "@" in parts.netloc
        if address.protocol not in ("udp", "tcp") or not (address.host and address.port) or extra:
            raise InputError(f"'{text}' is no address of a feed. {_FORMS}")
        if address.multicast and (address.protocol == "tcp" or ":" in address.host):
            raise InputError(f"{text}: a multicast group needs udp:// and an IPv4 address.")
        if interface and not address.multicast:
            raise InputError(f"{text}: only a multicast group takes an interface.")
        return address

    @property
    def multicast(self) -> bool:
        try:
            return ip_address(self.host).is_multicast
        except ValueError:
            return False

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.protocol}://{host}:{self.port}"


class Listener(ABC):
    """Cuts what arrives into lines. Use it from one thread at a time.

    Attributes:
        trouble: A sentence on why nothing can arrive, or else empty.
        flooded_at: The `time.monotonic` at which data beyond the budget was last dropped.
    """

    def __init__(self, address: Address) -> None:
        self.address, self.trouble, self.flooded_at = address, "", -float("inf")
        self._unfinished: dict[object, bytes] = {}
        self._spent: Counter[str] = Counter()
        self._total, self._second = 0, 0

    @abstractmethod
    def receive(self) -> tuple[str, list[bytes]]:
        """Wait a moment, and return a sender's host and the lines that it has completed, if any."""

    @abstractmethod
    def close(self) -> None: ...

    def _has_budget(self, host: str) -> bool:
        if (second := int(time.monotonic())) != self._second:
            self._spent.clear()
            self._total, self._second = 0, second
        return self._spent[host] < SENDER_BUDGET and self._total < TOTAL_BUDGET

    def _lines(self, host: str, stream: object, data: bytes) -> list[bytes]:
        """Return the lines that `data` completes in its `stream`, but none without a sentence."""
        cost = max(len(data), _SMALLEST_COST * max(data.count(b"$"), data.count(b"\n"), 1))
        self._spent[host] += cost
        self._total += cost
        # A datagram of IEC 61162-450 begins with these letters and a zero byte.
        data = self._unfinished.pop(stream, b"") + data.replace(b"UdPbC\0", b"\n")
        *lines, rest = re.split(rb"[\r\n]+", data)
        if _ENDS_SENTENCE.search(rest := rest[-_LONGEST_LINE:]):  # Some senders end no line.
            lines.append(rest)
        elif rest:
            if len(self._unfinished) >= _MOST_UNFINISHED:
                del self._unfinished[next(iter(self._unfinished))]
            self._unfinished[stream] = rest
        return [line[-_LONGEST_LINE:] for line in lines if b"$" in line or b"!" in line]


def listen(address: Address) -> Listener:
    """Start to listen. A UDP address that cannot be bound is an `InputError`."""
    return _Datagrams(address) if address.protocol == "udp" else _Stream(address)


class _Datagrams(Listener):
    """Binds the one address given. What goes beyond a sender's budget is dropped."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        try:
            self._socket = _bound(address)
        except OSError as error:
            raise InputError(
                f"Cannot listen on {address}: {_cause(error)}. It must be an address of this "
                "machine or a multicast group, with a port that no other program has taken."
            ) from None

    def receive(self) -> tuple[str, list[bytes]]:
        try:
            data, sender = self._socket.recvfrom(_LARGEST_DATAGRAM)
        except TimeoutError:
            return "", []
        except OSError as error:
            self.trouble = f"The network has failed: {_cause(error)}."
            time.sleep(WAIT_SECONDS)
            return "", []
        self.trouble, host = "", sender[0]
        if self._has_budget(host):
            return host, self._lines(host, sender, data)
        self.flooded_at = time.monotonic()
        return host, []

    def close(self) -> None:
        self._socket.close()


def _bound(address: Address) -> socket.socket:
    family, kind, *_, place = socket.getaddrinfo(
        address.host, address.port, type=socket.SOCK_DGRAM
    )[0]
    opened = socket.socket(family, kind)
    try:
        opened.settimeout(WAIT_SECONDS)
        with suppress(OSError):  # More room rides out a burst, if the system grants it.
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, TOTAL_BUDGET)
        if family == socket.AF_INET6:
            opened.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        if not address.multicast:
            opened.bind(place)
            return opened
        if sys.platform == "win32":  # It cannot bind a group, only the interface that joins it.
            if not address.interface:
                raise OSError("Windows needs ?interface=ADDRESS after a multicast group")
            place = address.interface, address.port
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # Others may listen too.
        opened.bind(place)
        membership = IPv4Address(address.host).packed + IPv4Address(address.interface or 0).packed
        opened.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
    except OSError:
        opened.close()
        raise
    return opened


class _Stream(Listener):
    """Connects to the ship's server, and again if that ends. A fast sender is made to wait."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._socket: socket.socket | None = None
        self._tried_at = self._heard_at = -float("inf")

    def receive(self) -> tuple[str, list[bytes]]:
        host, now = self.address.host, time.monotonic()
        try:
            if self._socket is None and now - self._tried_at >= RETRY_SECONDS:
                self._connect()
            elif self._socket is None or not self._has_budget(host):
                time.sleep(WAIT_SECONDS)
            else:
                return host, self._lines(host, None, self._read(self._socket))
        except OSError as error:
            self.close()
            self.trouble = f"There is no connection: {_cause(error)}. It is tried again."
        return host, []

    def _connect(self) -> None:
        self._tried_at = time.monotonic()
        place = self.address.host, self.address.port
        self._socket = socket.create_connection(place, RETRY_SECONDS)
        self._socket.settimeout(WAIT_SECONDS)
        self._heard_at, self.trouble = time.monotonic(), ""

    def _read(self, connection: socket.socket) -> bytes:
        try:
            data = connection.recv(_LARGEST_DATAGRAM)
        except TimeoutError:
            if time.monotonic() - self._heard_at < SILENT_SECONDS:
                return b""
            raise ConnectionError("the server is silent") from None
        if not data:
            raise ConnectionError("the server has closed it")
        self._heard_at = time.monotonic()
        return data

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._unfinished.clear()  # Half a line must not be joined to the next connection's first.


def _cause(error: OSError) -> str:
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]
