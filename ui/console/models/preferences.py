"""What the console remembers from one start to the next."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import BaseModel

from agent.bridge.limits import OperatingLimits
from agent.watchkeeping.units import SpeedUnit
from weather_data import InputError
from weather_data.outputs import Format, write_text

FORMAT = Format("console settings file", 1)
RECENT_FILES = 8

PaletteName = Literal["day", "dusk", "night"]


def default_path() -> Path:
    return platformdirs.user_config_path("dpwatch") / "console.json"


class Preferences(BaseModel):
    palette: PaletteName = "dusk"
    speeds: SpeedUnit = SpeedUnit.KNOTS
    head_up: bool = False
    limits: dict[str, OperatingLimits] = {}  # by the vessel's name
    channels: list[str] = []  # the user's own choice of what the review plots
    own_channels: bool = False  # whether it plots those, or the ones that suit the incident
    recent: list[str] = []
    layout: dict[str, str] = {}  # window and splitter states from Qt, in base 64

    @classmethod
    def load(cls, path: Path) -> Preferences:
        """Read the preferences in `path`, or return the defaults if there is no such file.

        An unreadable file is renamed, so that it is not lost, and raises an `InputError`.
        """
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_text(encoding="utf-8-sig"))
            FORMAT.check(stored, path)
            return cls.model_validate(stored)
        except (ValueError, OSError) as error:
            cause = str(error) if isinstance(error, InputError) else f"{path} could not be read."
            kept = path.with_suffix(".unreadable.json")
            with suppress(OSError):
                path.replace(kept)
            raise InputError(
                f"{cause} The console starts with its default settings and operating limits. "
                f"The file is kept as {kept.name}."
            ) from None

    def save(self, path: Path) -> None:
        stored = FORMAT.stamp() | self.model_dump(mode="json")
        write_text(path, json.dumps(stored, indent=1))

    def remember(self, log: Path) -> None:
        """Put `log` first in the list of recent logs."""
        name = str(log.resolve())
        self.recent = [name, *(other for other in self.recent if other != name)][:RECENT_FILES]
