"""What a log says about itself: its vessel, its time, its channels and how it was made."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from weather_data import InputError
from weather_data.clock import to_text

from . import documents
from .channels import Channel
from .documents import Document
from .layout import FORMAT, HEADER
from .source import GPS_DRIFT, readable

if TYPE_CHECKING:
    from ..vessel import Vessel

# NetCDF has no nested attributes, so these are stored as JSON text. xarray can then convert a log.
_NESTED = ("settings", "channels", "spans", "provenance")


def make_header(
    vessel: Vessel, start: int, stop: int, channels: Mapping[str, Channel], made_from: Document
) -> Document:
    """Return the header of a log with samples throughout the ticks [start, stop).

    `made_from` holds whatever else decides the samples, such as a simulation's seed.
    """
    settings = {"vessel": vessel.model_dump(mode="json"), "start": start, "stop": stop} | made_from
    return FORMAT.stamp() | {
        "identity": documents.digest(settings),
        "fingerprint": "",
        "settings": settings,
        "channels": dict(channels),
        "spans": [[start, stop]],
        "provenance": {},
        "notes": [],
        "credits": [],
    }


def root_attributes(header: Document) -> Document:
    """Return `header` as the attributes of the Zarr store's root, with their checksum."""
    return documents.seal(header | {key: json.dumps(header[key]) for key in _NESTED})


def load_header(log: Path) -> Document:
    """Read and check the header of the log in the folder `log`."""
    if not log.exists():
        raise InputError(f"{log} does not exist. Make a log with 'dpwatch simulate --out {log}'.")
    if not (log / HEADER).is_file():
        raise InputError(f"{log} is not a dpwatch log, which is a folder with a {HEADER} in it.")
    stored = documents.parse(log, HEADER).get("attributes", {})
    FORMAT.check(stored, log)
    header = documents.unseal(stored, log, HEADER)
    if header["format_version"] == 1:
        return header | {"spans": header["weather_spans"]}
    return header | {key: json.loads(header[key]) for key in _NESTED}


def arrays(header: Document) -> dict[str, Channel]:
    """Return the log's channels, and `gps_drift`, of which it stores only the summaries."""
    channels = dict(header["channels"])
    if GPS_DRIFT in readable(channels):
        step = 2 * channels["gps_north"]["resolution"]  # A distance reaches further than its parts.
        description = "Distance from the setpoint by GPS"
        bits = max(channels[axis].get("bits", 16) for axis in ("gps_north", "gps_east"))
        channels[GPS_DRIFT] = Channel(
            unit="m", resolution=step, truth=False, description=description, bits=bits
        )
    return channels


def attributes(channel: Channel) -> dict[str, Any]:
    """Return a channel's CF attributes, and `truth`, which is 1 if no sensor shows it."""
    truth = int(channel["truth"])
    return {"units": channel["unit"], "long_name": channel["description"], "truth": truth}


def differences(old: Document, new: Document) -> list[str]:
    """Say in words how the log with the header `old` differs from one with the header `new`."""
    was, now = old["settings"], new["settings"]
    words = {
        "seed": f"seed {was.get('seed')}, not {now.get('seed')}",
        "start": f"start {to_text(was['start'])}, not {to_text(now['start'])}",
        "stop": f"end {to_text(was['stop'])}, not {to_text(now['stop'])}",
        "weather": "other weather",
        "unscreened": "weather of another provenance",
        "samples": "other samples",
    }
    changed = (name for name in now | was if was.get(name) != now.get(name))
    found = [words.get(name, f"another {name}") for name in changed]
    if not found and any(old.get(key) != new[key] for key in ("fingerprint", "channels")):
        return ["the samples of another version of dpwatch, or of another kind of processor"]
    return found
