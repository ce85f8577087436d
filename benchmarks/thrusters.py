"""How hard the thrusters work in steady weather, with the vessel's thruster bias and without.

    python benchmarks/thrusters.py [--vessel default supply] [--hours 24] [--plot FILE.png]

Prints the busiest azimuth's mean slew, the busiest tunnel's reversals, the mean of the hours'
largest drift and the mean power. The plot shows ten minutes of the first vessel in three seas.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure

import dpsim
from weather_data import Weather
from weather_data.angles import signed
from weather_data.clock import HOUR, MINUTE, STEP

# Hs (m), Tp (s), wind (m/s), and where wind and waves come from, in degrees off the bow.
SEAS = [
    (0.05, 5, 0, 0),
    (0.5, 5, 4, 0),
    (1, 6, 7, 90),
    (1.5, 6.5, 9, 150),
    (2.5, 8, 12, 0),
    (2.5, 8, 12, 30),
    (2.5, 8, 12, 70),
]
PLOTTED = [SEAS[1], SEAS[4], SEAS[5]]


def simulate(vessel, sea, ticks):
    height, period, wind, off_bow = sea
    weather = Weather.steady(
        wave_height=height, wave_period=period, wind_speed=wind, wind_direction=off_bow
    )
    scenario = dpsim.Scenario(heading={"mode": "fixed", "heading": 0})
    run = dpsim.Run(dpsim.Setup(vessel, weather, scenario, 0, weather.start), weather.start - HOUR)
    run.advance(HOUR)
    return run.advance(ticks)


def activity(vessel, sea, hours):
    samples = simulate(vessel, sea, hours * HOUR)
    slews, reversals = [0], [0]
    for number, thruster in enumerate(vessel.thrusters, start=1):
        if thruster.kind == "azimuth":
            turns = signed(np.diff(samples[f"thruster_{number}_angle_feedback"]))
            slews.append(np.abs(turns).mean() / STEP)
        else:
            reversals.append(np.diff(samples[f"thruster_{number}_feedback"] > 0).sum() / hours)
    drift = samples["drift"].reshape(hours, -1).max(axis=1).mean()
    return max(slews), max(reversals), drift, samples["power"].mean()


def plot(vessel, path):
    figure = Figure(figsize=(13, 8), layout="constrained")
    grid = figure.subplots(4, len(PLOTTED), sharex=True, sharey="row")
    minutes = np.arange(10 * MINUTE) / MINUTE
    for sea, (position, angles, azimuths, tunnels) in zip(PLOTTED, grid.T, strict=True):
        samples = simulate(vessel, sea, len(minutes))
        position.set_title("Hs {} m, Tp {} s, wind {} m/s, {}° off the bow".format(*sea), size=11)
        position.plot(minutes, samples["north"], label="Ahead", linewidth=0.9)
        position.plot(minutes, samples["east"], label="To starboard", linewidth=0.9)
        for number, thruster in enumerate(vessel.thrusters, start=1):
            style = {"label": thruster.name, "linewidth": 0.9}
            thrust = azimuths if thruster.kind == "azimuth" else tunnels
            thrust.plot(minutes, samples[f"thruster_{number}_feedback"], **style)
            if thruster.kind == "azimuth":
                angles.plot(minutes, signed(samples[f"thruster_{number}_angle_feedback"]), **style)
        angles.set(ylim=(-180, 180), yticks=range(-180, 181, 90))
        tunnels.set(xlabel="Minutes", xlim=(0, 10))
    labels = "Position, m", "Azimuth angle, °", "Azimuth thrust, %", "Tunnel thrust, %"
    for row, label in zip(grid, labels, strict=True):
        row[0].set_ylabel(label)
        row[0].legend(loc="upper left", ncols=2, frameon=False)
        for axes in row:
            axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vessel", nargs="+", default=["default", "supply"])
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--plot")
    options = parser.parse_args()
    print("| Vessel | Hs, m | Off the bow | Slew, °/s | Reversals an hour | Drift, m | Power, kW |")
    print("|---" * 7 + "|")
    for name in options.vessel:
        vessel = dpsim.load_vessel(name)
        unbiased = vessel.model_copy(update={"thruster_bias": 0})
        for sea in SEAS:
            pairs = zip(*(activity(v, sea, options.hours) for v in (vessel, unbiased)), strict=True)
            cells = [
                f"{on:.{digits}f} / {off:.{digits}f}"
                for (on, off), digits in zip(pairs, (2, 0, 2, 0), strict=True)
            ]
            print(f"| {name} | {sea[0]} | {sea[3]}° |", " | ".join(cells), "|")
    if options.plot:
        plot(dpsim.load_vessel(options.vessel[0]), options.plot)


if __name__ == "__main__":
    main()
