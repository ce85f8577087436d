"""What a log says about itself: its settings, its channels and its weather's sources."""

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

from weather_data.clock import MINUTE, to_text

from .documents import Document, digest
from .layout import FORMAT
from .source import GPS_DRIFT

if TYPE_CHECKING:
    from ..scenario.setup import Setup

_GPS_DRIFT: Document = {"unit": "m", "description": "Distance from the setpoint by GPS", "truth": 0}


def make_header(setup: "Setup", stop: int) -> Document:
    """The header of the log of `setup` from its start to `stop`."""
    weather = setup.weather
    settings = {
        "vessel": setup.vessel.model_dump(mode="json"),
        "scenario": setup.scenario.model_dump(mode="json"),
        "seed": setup.seed,
        "noise_seed": setup.noise_seed,
        "start": setup.start,
        "stop": stop,
        "weather": weather.digest,
    }
    return FORMAT.stamp() | {
        "identity": digest(settings),
        "fingerprint": _fingerprint(setup),
        "settings": settings,
        "channels": {name: each._asdict() for name, each in setup.channels.items()},
        "weather_spans": [list(span) for span in weather.spans],
        "provenance": dict(weather.provenance),
        "notes": weather.notes,
        "credits": weather.credits,
    }


def _fingerprint(setup: "Setup") -> str:
    """A hash of the first samples, which tells one simulator or kind of processor from another."""
    from ..batch.segments import settled

    run, _ = settled(setup, setup.start)
    return hashlib.sha256(np.stack(list(run.advance(MINUTE).values())).tobytes()).hexdigest()


def resolutions(header: Document) -> dict[str, float]:
    """The worth of one code, for each channel and for the derived one that has summaries."""
    steps = {name: float(each["resolution"]) for name, each in header["channels"].items()}
    # The distance reaches further than either of its parts.
    return steps | {GPS_DRIFT: 2 * steps["gps_north"]}


def attributes(header: Document, name: str) -> dict[str, Any]:
    """The CF attributes of the channel `name`, and whether it is truth that no sensor shows."""
    channel = _GPS_DRIFT if name == GPS_DRIFT else header["channels"][name]
    truth = int(channel["truth"])
    return {"units": channel["unit"], "long_name": channel["description"], "truth": truth}


def differences(old: Document, new: Document) -> list[str]:
    """How the log with the header `old` differs from `new`, in words."""
    was, now = old["settings"], new["settings"]
    words = {
        "seed": f"seed {was['seed']}, not {now['seed']}",
        "start": f"start {to_text(was['start'])}, not {to_text(now['start'])}",
        "stop": f"end {to_text(was['stop'])}, not {to_text(now['stop'])}",
        "weather": "other weather",
    }
    found = [words.get(name, f"another {name}") for name in now if was.get(name) != now[name]]
    if not found and any(old.get(key) != new[key] for key in ("fingerprint", "channels")):
        return ["the samples of another version of dpwatch, or of another kind of processor"]
    return found
