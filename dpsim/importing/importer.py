"""Turn a ship's files into a log."""

import hashlib
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from weather_data import InputError, spans
from weather_data.clock import DAY, Time, to_tick

from ..log.documents import Document
from ..log.header import load_header, make_header
from ..log.layout import HEADER
from ..log.ship import ShipLog
from ..log.writer import write_log
from ..parallel import Progress
from ..vessel import Vessel, load_vessel
from . import summary
from .files import read_files
from .store import Store
from .survey import NoPositionError, survey
from .tables import TableReader
from .voyage import Voyage, find_voyage

_READING_SHARE = 0.8  # of the time that an import takes


def import_log(
    files: str | Path | Sequence[str | Path],
    path: str | Path,
    *,
    vessel: Vessel | str | Path | None = None,
    deliberate: Time | Sequence[Time] | Literal["all"] = (),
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
        deliberate: The UTC time or times of departures that were meant, or "all".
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
    meant = _departures(deliberate)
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
        voyage = find_voyage(ship, meant)
        has_places = bool(ship.receivers) and not tables.in_metres
        header = _header(voyage, digest, has_places)
        header["notes"] = summary.notes(ship, store, notes, has_places)
        writing = partial(report, _READING_SHARE, 1 - _READING_SHARE)
        write_log(path, header, voyage.pieces, overwrite=overwrite, progress=writing)
    return ShipLog(path)


def _departures(deliberate: Time | Sequence[Time]) -> list[int] | None:
    """Return the tick of one time or of each of several, or None for "all"."""
    if not isinstance(deliberate, Time):
        return [to_tick(time) for time in deliberate]
    return None if str(deliberate) == "all" else [to_tick(deliberate)]


def _digest(files: list[Path], options: list[Any]) -> str:
    """Return a hash of the content of `files` and of the `options`. A missing file is refused."""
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


def _header(voyage: Voyage, digest: str, has_places: bool) -> Document:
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
