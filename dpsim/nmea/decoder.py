"""Turn the bytes of a file or a feed, in pieces of any size, into timed readings."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from weather_data.spans import last_true
from weather_data.variables import Floats

from .clock import DAY_SECONDS, Clock
from .geodesy import Points
from .lines import Sentences, find_sentences
from .prefixes import Prefixes, groups, read_prefixes
from .sentences import READERS, own_time

_LONGEST_LINE = 65_536  # bytes
_MOST_SOURCES = 500  # A ship has far fewer, so any more are rubbish.
_SATELLITE_TALKERS = re.compile("G[ABILNPQ]|BD")  # One receiver may change between these.


class Signal(NamedTuple):
    """One quantity, as one talker sends it in one kind of sentence."""

    quantity: str  # a `Quantity`, or the name of a channel
    name: str = ""  # of the sensor, from the tag block or the logger's prefix
    talker: str = ""
    kind: str = ""  # of sentence
    part: str = ""  # as in `Decoded`
    checked: bool = True  # whether the sentences have checksums


class Readings(NamedTuple):
    """Values, each with its time in seconds since 1970. NaN is a reading marked as invalid."""

    time: Floats
    value: Points


def concatenated(parts: list[Readings]) -> Readings:
    """Return the readings of all `parts`, one after the other."""
    parts = [Readings(np.zeros(0), np.zeros(0, complex)), *parts]
    return Readings(*(np.concatenate(column) for column in zip(*parts, strict=True)))


class Decoder:
    """Reads one file or feed from its start.

    Attributes:
        clock: It gives the lines their times.
        damaged: The number of sentences with a wrong checksum, or cut short.
        untimed: The number of those before the first time, or in a file without any.
        unread: The number of sentences of each kind that is not read.
    """

    def __init__(self, clock: Clock | None = None) -> None:
        self.clock = clock or Clock()
        self.damaged = self.untimed = 0
        self.unread: Counter[str] = Counter()
        self._rest, self._name, self._known = b"", "", set[Signal]()

    def read(self, data: bytes) -> dict[Signal, Readings]:
        """Return the readings of the lines that `data` completes. End a file with a line break."""
        # Zero bytes pad UTF-16 and begin an IEC 61162-450 datagram.
        data = self._rest + data.replace(b"\0", b"")
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        self._rest = data[end:][-_LONGEST_LINE:]
        sentences, damaged = find_sentences(data[:end])
        self.damaged += damaged
        if not len(sentences.checked):
            return {}
        prefixes = self._prefixes(sentences)
        kinds = self._kinds(sentences, prefixes)
        of_day, date = np.full((2, len(sentences.checked)), np.nan)
        for signal, rows, own in kinds:
            of_day[rows], date[rows] = own_time(signal.kind, own)
            if signal.kind == "UNIXD":  # UHDAS gives the day of the year, counted from 0.
                prefixes.logged[rows] = own.number(1) % 1 * DAY_SECONDS
        times = self.clock.times(prefixes.logged, prefixes.dated, of_day, date)
        found: dict[Signal, Readings] = {}
        for signal, rows, own in kinds:
            if signal.kind in READERS:
                self._decode(signal, own, times[rows], found)
            elif signal.kind != "UNIXD":
                known = signal.kind in self.unread or len(self.unread) < _MOST_SOURCES
                self.unread[signal.kind if known else "others"] += len(rows)
        return found

    def _prefixes(self, sentences: Sentences) -> Prefixes:
        """Read the prefixes. A line without one goes with the last that a logger named."""
        prefixes = read_prefixes(sentences)
        tagged = sentences.data[sentences.prefixes[:, 1]] != ord("$")
        logged = np.isfinite(prefixes.logged)
        if self._name not in prefixes.names:
            prefixes.names.append(self._name)
        passed_on = np.r_[prefixes.names.index(self._name), np.where(tagged, 0, prefixes.name)]
        passed_on = passed_on[last_true(np.r_[True, logged])][1:]
        self._name = prefixes.names[passed_on[-1]]
        return prefixes._replace(name=np.where(prefixes.name > 0, prefixes.name, passed_on))

    def _kinds(
        self, sentences: Sentences, prefixes: Prefixes
    ) -> list[tuple[Signal, np.ndarray, Sentences]]:
        """Sort the sentences by their sensor and their address."""
        addresses = sentences.text(0, 8)
        codes = addresses.view(np.int64) * 1_000_003 + 2 * prefixes.name + sentences.checked
        kinds = []
        for rows in groups(codes):
            address, name = addresses[rows[0]].decode(), prefixes.names[prefixes.name[rows[0]]]
            whole = address.startswith("P") or address == "UNIXD"
            talker, kind = ("", address) if whole else (address[:2], address[2:])
            talker = "GP" if _SATELLITE_TALKERS.fullmatch(talker) else talker
            signal = Signal("", name, talker, kind, checked=bool(sentences.checked[rows[0]]))
            kinds.append((signal, rows, sentences.take(rows)))
        return kinds

    def _decode(
        self, sender: Signal, sentences: Sentences, times: Floats, found: dict[Signal, Readings]
    ) -> None:
        timed = np.isfinite(times)
        self.untimed += int(np.sum(~timed))
        for quantity, values, rows, part in READERS[sender.kind](sentences):
            kept = np.zeros(len(times), bool)
            kept[rows] = timed[rows]
            signal = sender._replace(quantity=quantity, part=part)
            if kept.any() and (signal in self._known or len(self._known) < _MOST_SOURCES):
                self._known.add(signal)
                new = Readings(times[kept], values[kept].astype(complex))
                found[signal] = concatenated([found[signal], new]) if signal in found else new
