"""Boil 2 Hz samples down to the few figures that an hour is judged by."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from weather_data.clock import HOUR, MINUTE

from ..batch.segments import pieces
from ..log.channels import Status
from ..log.layout import Segment, decode
from ..log.packing import encode
from ..log.source import Samples, Values
from ..scenario.setup import Setup

# `north` and `east` are where the largest drift lay; `off_station` is 1 if any of the hour was.
FIGURES = ("drift", "north", "east", "heading_error", "roll", "thrust_use", "off_station")
THRUST_AVERAGE = 10 * MINUTE


def segment_figures(setups: Sequence[Setup], task: tuple[int, Segment]) -> NDArray[np.float32]:
    """Simulate a segment of one of `setups`: (FIGURES, hours), NaN where an hour is not whole."""
    index, segment = task
    table = np.full((len(FIGURES), (segment.stop - segment.start) // HOUR), np.nan, np.float32)
    for tick, samples, _ in pieces(setups[index], segment):
        skip = -tick % HOUR
        first, count = (tick + skip - segment.start) // HOUR, len(samples["drift"][skip:]) // HOUR
        if count:
            whole = {name: values[skip : skip + count * HOUR] for name, values in samples.items()}
            figures = _hour_figures(whole, setups[index])
            table[:, first : first + count] = [figures[name] for name in FIGURES]
    return table


def _hour_figures(samples: Samples, setup: Setup) -> dict[str, NDArray[np.floating]]:
    channels = setup.channels

    def logged(name: str, chosen: NDArray[np.int64] | slice = slice(None)) -> Values:
        """Rounded as a log holds it, so that the figures equal those taken from one."""
        values, resolution = samples[name][chosen], channels[name]["resolution"]
        codes = np.empty(len(values), np.int16)
        encode(name, values, resolution, codes)
        return decode(codes, resolution)

    def largest(values: Values) -> Values:
        return np.abs(values).reshape(-1, HOUR).max(axis=1)

    drift = logged("drift")
    furthest = drift.reshape(-1, HOUR).argmax(axis=1) + np.arange(0, len(drift), HOUR)
    turned = logged("heading") - logged("heading_setpoint")
    thrust = [
        np.abs(logged(f"thruster_{number}_feedback")).reshape(-1, THRUST_AVERAGE).mean(axis=1)
        for number in range(1, len(setup.vessel.thrusters) + 1)
    ]
    status = np.bitwise_or.reduce(samples["status"].astype(np.int16).reshape(-1, HOUR), axis=1)
    return {
        "drift": drift[furthest],
        "north": logged("north", furthest),
        "east": logged("east", furthest),
        "heading_error": largest(turned - 360 * np.rint(turned / 360)).round(2),
        "roll": largest(logged("roll")),
        "thrust_use": np.max(thrust, axis=0).reshape(len(furthest), -1).max(axis=1),
        "off_station": np.sign(status & Status.OFF_STATION.value),
    }
