"""Read a ship's files, whether they hold NMEA sentences or a table, into a store of readings."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from weather_data import InputError
from weather_data.clock import SECOND
from weather_data.table import Table
from weather_data.table.files import GZIP_MAGIC, contents

from ..nmea.clock import DAY_SECONDS, Clock, NoDateError
from ..nmea.decoder import Decoder
from ..parallel import Progress
from .store import Store
from .tables import TableReader

_BLOCK = 4 * 2**20  # bytes
_SENTENCE = re.compile(rb"\$(?:[A-Z]{5}|P[A-Z]{3,7}),")
_TIMED = re.compile(rb"\$[A-Z]{2}(?:GGA|GNS|RMC|GLL|ZDA),")
_DATED = re.compile(rb"\$[A-Z]{2}(?:RMC|ZDA),")
_WITH_DATES, _WITH_TIMES, _UNTIMED = 1, 2, 3  # what a file's sentences tell of the time


def read_files(
    files: list[Path],
    store: Store,
    tables: TableReader,
    day: int | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Add the readings in `files` to `store`, and return notes on what was assumed and dropped.

    Args:
        day: The first tick of the day on which any file without dates begins.
        progress: It is called with the bytes read and the bytes in all.
    """
    total, done = sum(path.stat().st_size for path in files), 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    # The files whose receivers give dates and times come first, as they set the others' clocks.
    timings = {path: _timing(next(_blocks(path, int), b"").replace(b"\0", b"")) for path in files}
    notes: dict[Path, list[str]] = {path: [] for path in files}
    decoders: list[Decoder] = []
    for path in sorted(files, key=lambda path: timings[path] or _UNTIMED + 1):
        if timings[path] is None:
            _read_table(path, store, tables, notes[path])
            advance(path.stat().st_size)
            continue
        clock = Clock(_beginning(store) if day is None else day / SECOND + DAY_SECONDS / 2)
        clock = clock.following(each.clock for each in decoders if timings[path] == _UNTIMED)
        decoders.append(decoder := Decoder(clock))
        try:
            for block in _blocks(path, advance):
                store.add(str(path), decoder.read(block))
        except NoDateError as error:
            raise InputError(f"{path}: {error}") from None
        store.add(str(path), decoder.read(b"\n"))
        notes[path] += _decoder_notes(path.name, decoder)
    if day is not None and not any(each.clock.took_the_day for each in decoders):
        raise InputError("--date has no effect, as the files give their dates. Leave it out.")
    store.sort([str(path) for path in files])
    if unread := sum((each.unread for each in decoders), Counter[str]()):
        listed = ", ".join(kind for kind, _ in unread.most_common(12))
        notes[files[-1]].append(f"Not used: {unread.total():,} sentences of the kinds {listed}.")
    return list(dict.fromkeys(note for own in notes.values() for note in own))


def _timing(opening: bytes) -> int | None:
    """Say what the sentences at the start of a file tell of the time; None if there are none."""
    patterns = {_WITH_DATES: _DATED, _WITH_TIMES: _TIMED, _UNTIMED: _SENTENCE}
    return next((kind for kind, pattern in patterns.items() if pattern.search(opening)), None)


def _blocks(path: Path, advance: Callable[[int], object]) -> Iterator[bytes]:
    """Yield the unpacked content of a file, and tell `advance` of the bytes read from disk."""
    with path.open("rb") as stored:
        file = gzip.GzipFile(fileobj=stored) if stored.peek(2).startswith(GZIP_MAGIC) else stored
        read = 0
        try:
            while block := file.read(_BLOCK):
                yield block
                advance(stored.tell() - read)
                read = stored.tell()
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} cannot be unpacked ({error}). Get the file again.") from None


def _beginning(store: Store) -> float | None:
    """Return the time at which the files so far begin, if all do so within the same hours."""
    starts = [each.covered[0][0] / SECOND for each in store.series.values() if each.covered]
    return min(starts) if starts and max(starts) - min(starts) < DAY_SECONDS / 2 else None


def _read_table(path: Path, store: Store, tables: TableReader, notes: list[str]) -> None:
    parts = filter(len, _tables_in(path, tables))
    try:
        first = next(parts, None)
    except InputError as error:  # A ship's folder holds many files in her instruments' own formats.
        notes.append(f"Left out: {error}")
        return
    if first is None:
        notes.append(
            f"Left out: {path.name}, which holds neither NMEA sentences nor a table with a column "
            "of times and one of readings."
        )
    for table in chain([first], parts) if first else ():
        store.add(str(path), tables.read(table, notes))


def _tables_in(path: Path, tables: TableReader) -> Iterator[Table]:
    """Yield the tables in a file. Plain text comes a block at a time, so it may be of any size."""
    with path.open("rb") as file:
        lines = file.readlines(_BLOCK)
        # Packed files, Parquet and UTF-16 hold zero bytes, and a quoted cell may hold a line break.
        whole = any(b"\0" in line or line.count(b'"') % 2 for line in lines)
        if whole or not file.peek(1):
            yield from (table for each in contents(path) for table in tables.find(*each))
            return
        skipped = 0  # the lines before this block, less the header that is put before it
        while found := tables.find(str(path), b"".join(lines)):
            yield from (replace(table, lines=table.lines + skipped) for table in found)
            # The rows go on under the last header, which lies between two tables' rows.
            after = max((each.line(-1) for each in found[:-1] if len(each)), default=0)
            head = lines[after : found[-1].line(0) - 1 if len(found[-1]) else None]
            skipped += len(lines) - len(head)
            lines = head + file.readlines(_BLOCK)
            if len(lines) == len(head):
                return


def _decoder_notes(name: str, decoder: Decoder) -> Iterator[str]:
    if decoder.damaged:
        yield f"Left out: {decoder.damaged:,} damaged sentences in {name}."
    if decoder.untimed:
        yield f"Left out: {decoder.untimed:,} sentences in {name} that have no time before them."
    if error := max((offset for _, offset in decoder.clock.corrections), key=abs, default=0):
        way = "behind" if error > 0 else "ahead of"
        yield f"The logger's clock is {abs(error):,.0f} s {way} the fixes, whose time is used."
