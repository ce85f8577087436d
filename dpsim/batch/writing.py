"""Write a simulation as a log, together with all that it takes to repeat it."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from weather_data import VARIABLES, spans
from weather_data.clock import MINUTE

from ..engine.run import settled
from ..log.documents import Document
from ..log.header import make_header
from ..log.layout import CHUNK, EVENTS, SEGMENT
from ..log.writer import write_log
from ..scenario.schedule import schedule
from ..scenario.setup import Setup
from .segments import UnbrokenRun, pieces
from .simulated_log import SimulatedLog


def simulate_log(out: str | Path, setup: Setup, stop: int, **options: Any) -> SimulatedLog:
    """Write the log of `setup` up to the tick `stop`. The `options` are those of `write_log`."""
    starter = UnbrokenRun() if setup.scenario.way_back == "simulated" else settled
    write_log(
        Path(out),
        header_of(setup, stop),
        partial(pieces, setup, step=CHUNK, starter=starter),
        weather=setup.weather.records,
        extras={EVENTS: _planned(setup, stop)},
        probe=partial(fingerprint, setup),
        **options,
    )
    return SimulatedLog(Path(out))


def header_of(setup: Setup, stop: int) -> Document:
    """Return the header of the log of `setup`, from its start to the tick `stop`."""
    weather = setup.weather
    made_from: Document = {
        "scenario": setup.scenario.model_dump(mode="json"),
        "seed": setup.seed,
        "noise_seed": setup.noise_seed,
        "weather": weather.digest,
    }
    # The digest leaves out the provenance, but a variable without any keeps its dropouts.
    provenance = weather.records.attrs.get("provenance", {})
    if unscreened := [n for n in VARIABLES if n in weather.records and not provenance.get(n)]:
        made_from["unscreened"] = unscreened
    return make_header(setup.vessel, setup.start, stop, setup.channels, made_from) | {
        "fingerprint": fingerprint(setup),
        "spans": [list(span) for span in weather.spans],
        "provenance": dict(weather.provenance),
        "notes": weather.notes_between(setup.start, stop),
        "credits": weather.credits,
    }


def fingerprint(setup: Setup) -> str:
    """Hash the first samples of `setup`, which tells one simulator or processor from another."""
    run, _ = settled(setup, setup.start)
    return hashlib.sha256(np.stack(list(run.advance(MINUTE).values())).tobytes()).hexdigest()


def _planned(setup: Setup, stop: int) -> Document:
    """Return the scheduled events, and the stretches in which the weather is bridged."""
    events = [
        {
            "start": max(each.start, setup.start),
            "stop": min(each.stop, stop),
            "event": each.event.model_dump(mode="json"),
        }
        for each in schedule(setup, setup.start, stop)
    ]
    bridged = []
    for span in spans.clip(setup.weather.spans, setup.start, stop):
        for first, last in spans.cut(*span, 10 * SEGMENT, setup.start):
            minutes = setup.weather.bridged(np.arange(first, last, MINUTE))
            bridged += spans.clip(spans.where(minutes, first, MINUTE), first, last)
    return {"events": events, "bridged": spans.join(bridged)}
