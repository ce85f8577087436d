"""The simulator's loop, weather synthesis included, beside MCSimPython on one core.

    python benchmarks/loop.py [--days 30]

The two take turns, so that both meet the same state of the machine.
"""

import argparse
import cProfile
import pstats
import statistics
import time

from peer import peer_speed

from dpsim import Run, Scenario, Setup, load_scenario, load_vessel
from weather_data import Weather
from weather_data.clock import DAY, STEP

ROUNDS = 3
# The profiler does not see compiled code, so the loop is what these parts leave.
PARTS = ("felt_weather", "schedule", "planned_headings", "apply_conditions")


def cases():
    """Name and setup. Days are spread evenly over the weather."""
    bundled = Weather.bundled()
    storm = Weather.steady(wind_speed=18, wind_direction=60, wave_height=4, current_speed=0.5)
    beam_on = Scenario(heading={"mode": "fixed", "heading": 0})
    for name, vessel, weather, scenario in [
        ("bundled weather", "default", bundled, load_scenario()),
        ("with faults and squalls", "default", bundled, load_scenario("faults")),
        ("supply vessel", "supply", bundled, load_scenario()),
        ("storm, thrust saturated", "default", storm, beam_on),
    ]:
        yield name, Setup(load_vessel(vessel), weather, scenario, 0, weather.start)


def speed(setup, days):
    """Simulated seconds per CPU second."""
    spacing = (setup.weather.stop - setup.start - DAY) // days
    began = time.process_time()
    for day in range(days):
        Run(setup, setup.start + day * spacing).advance(DAY)
    return days * DAY * STEP / (time.process_time() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=30)
    days = parser.parse_args().days
    setups = dict(cases())
    speeds = {name: [] for name in ("MCSimPython", *setups)}
    speed(setups["bundled weather"], 1)  # compile
    for _ in range(ROUNDS):
        speeds["MCSimPython"].append(peer_speed(repeats=1))
        for name, setup in setups.items():
            speeds[name].append(speed(setup, days))

    peer = statistics.median(speeds["MCSimPython"])
    print(f"{'median of ' + str(ROUNDS):<26}{'sim s / CPU s':>14}{'ns a step':>11}{'x peer':>8}")
    for name, values in speeds.items():
        value = statistics.median(values)
        print(f"{name:<26}{value:>14,.0f}{STEP / value * 1e9:>11,.0f}{value / peer:>8,.0f}")

    with cProfile.Profile() as profile:
        speed(setups["bundled weather"], days)
    functions = pstats.Stats(profile).get_stats_profile().func_profiles
    shares = {part: functions[part].cumtime / functions["speed"].cumtime for part in PARTS}
    shares["the loop and the rest"] = 1 - sum(shares.values())
    print("Shares:", ", ".join(f"{part} {share:.0%}" for part, share in shares.items()))


if __name__ == "__main__":
    main()
