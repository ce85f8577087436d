"""How far the simulated vessel drifts at each distance from its static capability.

    python benchmarks/envelope.py [--vessel default supply] [--hours 12]

Prints the median of the hours' largest drift, in the standard's weather so many DP numbers below
(-) or above (+) the vessel's own. "lost" means off station in half of the hours or more.
"""

import argparse

import numpy as np

import dpsim
from dpsim.capability import find_envelope, scale
from weather_data import Weather

DIRECTIONS = (0, 40, 90, 140)
STEPS = (-3, -2, -1, 0, 1)


def typical_drift(vessel: dpsim.Vessel, direction: int, number: int, hours: int) -> str:
    weather = Weather.steady(
        wind_speed=scale.WIND_SPEED[number],
        wind_direction=direction,
        wave_height=scale.WAVE_HEIGHT[number],
        wave_period=scale.WAVE_PERIOD[number],
        current_speed=scale.CURRENT_SPEED[number],
        current_direction=direction + 180,
        days=hours / 24,
    )
    job = dpsim.Job(duration_hours=1, heading=0, limits={"drift": 5})
    study = dpsim.assess_operability(job, vessel=vessel, weather=weather, seeds=1)
    drift = study.footprint["drift_median"].item()
    return "lost" if np.isinf(drift) else f"{drift:.1f} m"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vessel", nargs="+", default=["default", "supply"])
    parser.add_argument("--hours", type=int, default=12)
    options = parser.parse_args()
    print("| Vessel | Weather from | DP number |", " | ".join(f"{s:+}" for s in STEPS), "|")
    print("|---" * (3 + len(STEPS)) + "|")
    for name in options.vessel:
        vessel = dpsim.load_vessel(name)
        for direction in DIRECTIONS:
            own = find_envelope(vessel).dp_number[direction // 10]
            cells = [
                typical_drift(vessel, direction, own + step, options.hours)
                if own + step in scale.NUMBERS
                else ""
                for step in STEPS
            ]
            print(f"| {name} | {direction}° | {own} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
