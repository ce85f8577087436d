"""`--weather` and the options for reading weather, for every command that takes weather files."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import weather_data
from weather_data import InputError

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class WeatherFiles:
    """The weather files that a command was given, and how to read them."""

    files: list[Path] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def records(self) -> xr.Dataset:
        """Read the files, or return the bundled records if there are none."""
        if self.files:
            return weather_data.read(self.files, **self.options)
        if self.options.keys() - {"depth", "max_gap"}:
            raise InputError("The options for reading weather need a file. Add --weather FILE.")
        site = self.options.get("depth"), self.options.get("max_gap")
        return weather_data.with_site(weather_data.bundled(), *site)

    def load(self) -> weather_data.Weather:
        """Read the files, and make their weather ready to simulate."""
        return weather_data.Weather(self.records())


def _option(name: str, kind: Any, metavar: str, help: str) -> inspect.Parameter:
    """The option for the argument `name`. One that is repeated is named in the singular."""
    flag = "--" + name.replace("_", "-").removesuffix("s")
    annotation = Annotated[kind | None, typer.Option(flag, metavar=metavar or None, help=help)]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=None, annotation=annotation)


_WEATHER = _option(
    "weather", list[Path], "FILE", "One or more weather files.  [default: the bundled years]"
)
# A shell turns "--weather buoy/*" into one option and further arguments.
_MORE = inspect.Parameter(
    "more_weather",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="MORE_WEATHER")],
)
# The type, the placeholder and the help of each keyword argument of `weather_data.read`.
_ARGUMENTS: dict[str, tuple[Any, str, str]] = {
    "station": (str, "NAME", "The station to read, in a file that holds several."),
    "position": (str, "LAT,LON", "The grid point to read; south and west are negative."),
    "columns": (
        list[str],
        "VAR=NAME",
        "The column of a variable, like wave_height=H or time=YY,MM,DD,HH. WSPD#2 is the second "
        "column named WSPD.",
    ),
    "units": (list[str], "VAR=UNIT", "A unit, like wind_speed=knots or 'wind_speed=0.1 m/s'."),
    "conventions": (list[str], "VAR=from|to", "Whether a direction is coming-from or going-to."),
    "period_kind": (str, "tp|tz|tm01|te", "The kind of the wave period."),
    "time_zone": (str, "ZONE", "The zone of the file's times, like Europe/Oslo or +01:00."),
    "date_order": (str, "dmy|mdy|ymd", "The order of day, month and year, as in 01/02/2009."),
    "time_format": (str, "PATTERN", "How the times are spelt, like %Y%m%d.%H%M%S."),
    "anemometer_height": (float, "M", "The height at which the wind was measured, in metres."),
    "depth": (float, "M", "The water depth, in metres."),
    "missing": (list[float], "CODE", "A number that stands for no value."),
    "bad_flags": (list[str], "FLAG", "A bad quality flag: 1, or wave_period=2 for one variable."),
    "drop_suspect": (bool, "", "Remove spikes, dropouts and stuck values (see `weather inspect`)."),
    "max_gap": (float, "HOURS", "The longest gap that is bridged.  [default: 6]"),
}
_READING = [_option(name, *details) for name, details in _ARGUMENTS.items()]
_EXAMPLES = {"columns": "wave_height", "units": "wind_speed", "conventions": "wave_direction"}


def takes_weather(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading weather to `command`, and pass them as its `weather` argument.

    The files come from `--weather`, unless the command has an argument `files` of its own.
    """
    own = inspect.signature(command).parameters
    kept = [p.replace(kind=p.KEYWORD_ONLY) for name, p in own.items() if name != "weather"]
    parameters = [*kept, *([] if "files" in own else [_WEATHER, _MORE]), *_READING]

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        files = arguments["files"] if "files" in own else arguments.pop("weather")
        if more := arguments.pop(_MORE.name, None):
            if not files:
                raise InputError(f"'{more[0]}' belongs to no option. See --help.")
            files = [*files, *more]
        given = {option.name: arguments.pop(option.name) for option in _READING}
        options = {name: parsed(name, value) for name, value in given.items() if value is not None}
        command(weather=WeatherFiles(list(files or []), options), **arguments)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def parsed(name: str, value: Any) -> Any:
    """Turn the text of the option `name` into the value that `weather_data.read` takes."""
    if name in _EXAMPLES:
        pairs = [entry.partition("=") for entry in value]
        for variable, equals, _ in pairs:
            if not equals:
                example = f"{_EXAMPLES[name]}={variable}"
                raise InputError(f"--{name[:-1]} takes a variable and a value, like {example}.")
        stated = {key.strip().lower().replace("-", "_"): text.strip() for key, _, text in pairs}
        if len(stated) < len(set(pairs)):
            raise InputError(f"--{name[:-1]} is given twice for one variable. Keep one.")
        return stated
    if name == "position":
        return _position(value)
    return value.lower() if name in ("period_kind", "date_order") else value


def _position(text: str) -> tuple[float, float]:
    """Read a position like "54.5,-1.2" or "54.5N 1.2W" as degrees north and east."""

    def degrees(part: str, positive: str, negative: str) -> float:
        return -float(part[:-1]) if part.endswith(negative) else float(part.removesuffix(positive))

    try:
        north, east = text.upper().replace(",", " ").split()
        return degrees(north, "N", "S"), degrees(east, "E", "W")
    except ValueError:
        raise InputError(
            f"--position: write '{text}' as latitude,longitude, like 54.5,-1.2."
        ) from None
