"""Turn a ship's files into a log."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import DAY, HOUR, MINUTE, SECOND, Time, to_text, to_tick
from weather_data.spans import Span
from weather_data.variables import Ticks

from ..log.channels import Status, has_bits
from ..log.documents import Document
from ..log.header import load_header, make_header
from ..log.layout import HEADER, Piece, Segment
from ..log.ship import ShipLog
from ..log.writer import write_log
from ..nmea.geodesy import Points, offset_of, place_of
from ..nmea.sentences import Quantity
from ..parallel import Progress
from ..vessel import Vessel, load_vessel
from . import summary
from .files import read_files
from .installation import Installation
from .sampler import Judged, Sampler
from .stations import TRACK_STEP, Stay, Track, declare_deliberate, find_stays, value_at
from .store import Store
from .survey import NoPositionError, survey
from .tables import TableReader

LONGEST = 1100 * DAY  # from a log's first fix to its last
_LEAD_IN = 10 * MINUTE  # The vote settles for this long before a segment of the log.
SETPOINT_JUMP = 2.0  # m; a setpoint that moves further at once begins a new station
_READING_SHARE = 0.8  # of the time that an import takes


def import_log(
    files: str | Path | Sequence[str | Path],
    path: str | Path,
    *,
    vessel: Vessel | str | Path | None = None,
    deliberate: Sequence[Time] | Literal["all"] = (),
    date: Time | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    **table_options: Any,
) -> ShipLog:
    """Make a log of a ship's recordings. docs/ships.md describes the files and the method.

    Args:
        files: Files of NMEA 0183 sentences, or tables with times and positions.
        path: The folder to write the log in.
        vessel: A `Vessel`, a shipped vessel's name or a TOML file. Without one, only her sensors
            are known.
        deliberate: The UTC times of departures that were meant, or "all".
        date: The day on which files that give no date begin.
        overwrite: Whether to replace another log at `path`.
        progress: It is called with the work done and the work in all.
        table_options: `columns`, `units`, `conventions`, `time_zone`, `date_order`, `time_format`
            and `missing`, as for `weather_data.read`.

    Returns:
        The log. Its `notes` say what was found, assumed and dropped.
    """
    named = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
    paths, path = list({file.resolve(): file for file in named}.values()), Path(path)
    if not paths:
        raise InputError("Give one or more files to import.")
    described = vessel if vessel is None or isinstance(vessel, Vessel) else load_vessel(vessel)
    meant = None if deliberate == "all" else [to_tick(time) for time in deliberate]
    day = None if date is None else to_tick(date) // DAY * DAY
    tables = TableReader(**table_options)
    digest = _digest(paths, [meant, day, tables])
    if not overwrite and (path / HEADER).exists():  # This spares a long wait for the same answer.
        _refuse_another_log(path, digest)

    def report(start: float, share: float, done: float, total: float) -> None:
        if progress:
            progress(start + share * done / (total or 1), 1)

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=path.parent) as scratch:
        store = Store(scratch)
        notes = read_files(paths, store, tables, day, partial(report, 0, _READING_SHARE))
        tables.refuse_unused()
        try:
            ship = survey(store, described, tables.further)
        except NoPositionError as error:
            raise InputError(summary.without_position(paths, store, notes, error)) from None
        voyage = _voyage(ship, meant)
        has_places = bool(ship.receivers) and not tables.in_metres
        header = _header(voyage, digest, has_places)
        header["notes"] = summary.notes(ship, store, notes, has_places)
        writing = partial(report, _READING_SHARE, 1 - _READING_SHARE)
        write_log(path, header, voyage.pieces, overwrite=overwrite, progress=writing)
    return ShipLog(path)


@dataclass(frozen=True)
class _Voyage:
    """All that decides the samples. Each of `setpoints` holds from its tick in `since`."""

    ship: Installation
    covered: list[Span]
    stays: list[Stay]
    since: Ticks
    setpoints: Points

    def pieces(self, segment: Segment) -> Iterator[Piece]:
        on_station = [(each.start, each.stop) for each in self.stays]
        for start, stop in spans.clip(self.covered, segment.start - _LEAD_IN, segment.stop):
            for first, judged in _sampled(self.ship, start, stop, segment.start):
                ticks = first + np.arange(len(judged.places["gps"]))
                setpoint = value_at(self.since, self.setpoints, ticks)
                off_station = ~spans.contains(on_station, ticks)
                off_station |= has_bits(judged.samples.get("status", 0), Status.OFF_STATION)
                if first >= segment.start:
                    yield Piece(first, judged.about(setpoint, self.setpoints[0], off_station))

    def breaks(self) -> list[int]:
        """Return the ticks that no feature or label may reach across."""
        ticks = {each.stop for each in self.stays if each.ending == "deliberate"}
        for before, stay in zip([None, *self.stays], self.stays, strict=False):
            setpoints = value_at(self.since, self.setpoints, np.array([stay.start - 1, stay.start]))
            came_back = before and before.ending == "unexplained"
            if not came_back or abs(offset_of(*setpoints)) > SETPOINT_JUMP:
                ticks.add(stay.start)
        return sorted(ticks)


def _sampled(
    ship: Installation, start: int, stop: int, origin: int
) -> Iterator[tuple[int, Judged]]:
    """Yield the first tick and the samples of each hour, counted from the tick `origin`."""
    sampler = Sampler(ship)
    for first, last in spans.cut(start, stop, HOUR, origin):
        yield first, sampler.take(first, last)


def _voyage(ship: Installation, deliberate: list[int] | None) -> _Voyage:
    covered = _whole_minutes(ship)
    orders = _setpoint_changes(ship, covered)
    tracks = [_track(ship, span, orders) for span in covered]
    stays = declare_deliberate([stay for each in tracks for stay in find_stays(each)], deliberate)
    if orders:
        given = np.isfinite(orders[1])
        since, setpoints = orders[0][given], orders[1][given]
    else:
        since, setpoints = np.array([s.start for s in stays]), np.array([s.setpoint for s in stays])
    if not len(setpoints):
        places = np.concatenate([each.places for each in tracks])
        since, setpoints = np.zeros(1, int), np.r_[places[np.isfinite(places)], 0][:1]
    return _Voyage(ship, covered, stays, since, setpoints)


def _whole_minutes(ship: Installation) -> list[Span]:
    """Return the time with fixes. A few that lie far from all others have a wrong time."""
    covered = [span for span in ship.covered if span[1] - span[0] >= MINUTE] or ship.covered[:1]
    if strays := len(ship.covered) - len(covered):
        ship.notes.append(f"Left out: {strays:,} stretches of fixes that last under a minute.")
    start, stop = covered[0][0], covered[-1][1]
    if stop - start > LONGEST:
        raise InputError(
            f"The fixes run from {to_text(start)} to {to_text(stop)}, and a log holds "
            f"{LONGEST // DAY:,} days at most. Import fewer files at a time, or mend their dates."
        )
    return [(a // MINUTE * MINUTE, -(-b // MINUTE) * MINUTE) for a, b in covered]


def _setpoint_changes(ship: Installation, covered: list[Span]) -> tuple[Ticks, Points] | None:
    """Return each tick at which the files change the setpoint, and to what; NaN for none."""
    if not (sensor := ship.orders.get(Quantity.SETPOINT)):
        return None
    since, places = [np.zeros(1, np.int64)], [np.full(1, np.nan, complex)]
    days = spans.cut(covered[0][0], covered[-1][1], DAY, 0)
    for start, stop in [(0, days[0][0]), *days]:
        time, place = sensor.read(start / SECOND, (stop - 0.001) / SECOND)
        before = np.r_[places[-1][-1], place][:-1]
        if (changed := (place != before) & np.isfinite([place, before]).any(axis=0)).any():
            since.append(np.ceil(time[changed] * SECOND).astype(np.int64))
            places.append(place[changed])
    return np.concatenate(since), np.concatenate(places)


def _track(ship: Installation, span: Span, orders: tuple[Ticks, Points] | None) -> Track:
    means = [_means(judged.places["gps"]) for _, judged in _sampled(ship, *span, span[0])]
    ends = np.arange(*span, TRACK_STEP) + TRACK_STEP - 1
    released, setpoints = np.zeros(len(ends), bool), None
    if orders:
        since, places = orders
        setpoints = value_at(since, places, ends)
        jumps = since[1:][abs(offset_of(places[1:], places[:-1])) > SETPOINT_JUMP]
        released = np.isnan(setpoints) | np.isin(ends // TRACK_STEP, jumps // TRACK_STEP)
    if flag := ship.orders.get(Quantity.ON_STATION):
        released |= np.concatenate([flag.held(part) for part in _days(ends)]) == 0
    return Track(span[0], np.concatenate(means), setpoints, released)


def _days(ticks: Ticks) -> list[Ticks]:
    return np.array_split(ticks, 1 + (ticks[-1] - ticks[0]) // DAY)


def _means(places: Points) -> Points:
    """Return the mean of the known `places` in each step of a track."""
    known = np.isfinite(places)
    origin = places[known.argmax()]
    sums = np.where(known, offset_of(places, origin), 0).reshape(-1, TRACK_STEP).sum(axis=1)
    counts = known.reshape(-1, TRACK_STEP).sum(axis=1)
    return np.where(counts > 0, place_of(sums / np.maximum(counts, 1), origin), np.nan)


def _digest(files: list[Path], options: list[Any]) -> str:
    content = hashlib.sha256(repr(options).encode())
    for path in files:
        if not path.is_file():
            fault = "is a folder. Name the files in it" if path.is_dir() else "does not exist"
            raise InputError(f"{path} {fault}.")
        with path.open("rb") as file:
            content.update(hashlib.file_digest(file, "sha256").digest())
    return content.hexdigest()


def _refuse_another_log(path: Path, digest: str) -> None:
    if load_header(path)["settings"].get("samples") != digest:
        raise InputError(
            f"{path} holds a log of other files or options. Choose another name or add --overwrite."
        )


def _header(voyage: _Voyage, digest: str, has_places: bool) -> Document:
    def degrees(place: complex) -> tuple[float, float] | tuple[None, None]:
        return (float(place.real), float(place.imag)) if has_places else (None, None)

    made_from = {
        "samples": digest,
        "origin": list(degrees(voyage.setpoints[0])) if has_places else None,
        "stations": [
            [int(each.start), int(each.stop), *degrees(each.setpoint), each.ending]
            for each in voyage.stays
        ],
    }
    ship, covered = voyage.ship, voyage.covered
    header = make_header(ship.vessel, covered[0][0], covered[-1][1], ship.channels, made_from)
    unbroken = spans.split(covered, voyage.breaks())
    return header | {"spans": [[int(start), int(stop)] for start, stop in unbroken]}
