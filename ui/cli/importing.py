"""`dpwatch import`: a real ship's NMEA files or tables become a log."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ui.report.text import labelled_lines

from .options import argument, option
from .outputs import Overwrite
from .progress import progress_bar
from .weather_options import parsed

if TYPE_CHECKING:
    from dpsim import ShipLog

_MOST_STATIONS = 40  # The summary lists this many.
_NO_STATION = (
    "None: there is no time on station in these files. She never kept within 5 m of one place for "
    "some minutes. The log can be replayed and exported, but not scored."
)
_UNEXPLAINED = (
    "Unexplained departures ({}) count as losses of position. If one was meant, import again with "
    "--deliberate TIME, or --deliberate all."
)
_Pairs = list[str] | None


def import_(
    files: Annotated[
        list[Path], argument("FILE...", "Files of NMEA 0183 sentences, or tables with positions.")
    ],
    out: Annotated[Path, option("LOG", "The log folder to write.")],
    vessel: Annotated[
        str | None,
        option("NAME|TOML", "Her vessel file, with her thrusters and her sensors' places."),
    ] = None,
    deliberate: Annotated[
        list[str] | None,
        option("TIME|all", "The UTC time of a departure that was meant. May be repeated."),
    ] = None,
    date: Annotated[
        str | None, option("DAY", "The day on which files that give no date begin.")
    ] = None,
    column: Annotated[
        _Pairs, option("VAR=NAME", "A table's column of a variable, like latitude=GPS_LAT.")
    ] = None,
    unit: Annotated[_Pairs, option("VAR=UNIT", "A column's unit, like wind_speed=knots.")] = None,
    convention: Annotated[
        _Pairs, option("VAR=from|to", "Whether a column's direction is coming-from or going-to.")
    ] = None,
    time_zone: Annotated[
        str | None, option("ZONE", "The zone of a table's times, like Europe/Oslo or +01:00.")
    ] = None,
    date_order: Annotated[
        str | None, option("dmy|mdy|ymd", "The order of day, month and year in a table.")
    ] = None,
    time_format: Annotated[
        str | None, option("PATTERN", "How a table's times are spelt, like %Y%m%d.%H%M%S.")
    ] = None,
    missing: Annotated[
        list[float] | None, option("CODE", "A number that stands for no value in a table.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a log of a real ship's recordings, and find where she held station."""
    import dpsim

    for_tables = {
        "columns": column,
        "units": unit,
        "conventions": convention,
        "time_zone": time_zone,
        "date_order": date_order,
        "time_format": time_format,
        "missing": missing,
    }
    with progress_bar("Importing") as progress:
        log = dpsim.import_log(
            files,
            out,
            vessel=vessel,
            deliberate="all" if deliberate == ["all"] else deliberate or (),
            date=date,
            overwrite=overwrite,
            progress=progress,
            **{name: parsed(name, value) for name, value in for_tables.items() if value},
        )
    typer.echo(_summary(log, out))


def _summary(log: ShipLog, out: Path) -> str:
    from weather_data.clock import HOUR, to_text

    held = sum(each.stop - each.start for each in log.stations) / HOUR
    rows = [
        ("Log", f"{out}, {log.size / 1e6:,.1f} MB"),
        ("Time", f"{to_text(log.start)} to {to_text(log.stop)} UTC, {held:,.2f} h on station"),
        *(("Notes" if not index else "", note) for index, note in enumerate(log.notes)),
    ]
    endings = {
        "deliberate": "a deliberate departure",
        "unexplained": "an unexplained departure",
        "end of data": "the end of the data",
    }
    for each in log.stations[:_MOST_STATIONS]:
        place = "" if each.latitude is None else f" at {each.latitude:.6f}, {each.longitude:.6f}"
        until = f"{endings[each.ending]} at {to_text(each.stop)}"
        rows.append(("Station", f"From {to_text(each.start)}{place}, until {until}."))
    if more := log.stations[_MOST_STATIONS:]:
        rows.append(("", f"And {len(more):,} more, which `dpwatch report` lists."))
    if not log.stations:
        rows.append(("Station", _NO_STATION))
    if unexplained := sum(each.ending == "unexplained" for each in log.stations):
        rows.append(("", _UNEXPLAINED.format(unexplained)))
    return labelled_lines(rows, 8)
