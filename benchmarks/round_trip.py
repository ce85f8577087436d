"""Send simulated days through NMEA, and compare the risk with that of their own logs.

python benchmarks/round_trip.py

Each log is cut to the channels that were sent, and is advised on as a real ship's, like the import.
A minute is a miss if the two risks differ by over a point, or if only one side has a risk. The
baseline is the log's own risk of a minute before.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import agent
import dpsim
from weather_data.clock import MINUTE

POINT = 0.01
# The vessel, the scenario, the day, and the scenario's way back after an abandoned job. A vessel
# that is put back is sent as having no fix, since that is no real motion.
DAYS = (
    ("default", "default", "2009-10-03", "simulated"),
    ("default", "default", "2009-11-18", "simulated"),
    ("default", "weathervane", "2008-03-21", "simulated"),
    ("default", "gps-trouble", "2009-03-08", "simulated"),
    ("default", "squall-thruster-loss", "2008-11-21", "simulated"),
    ("paper", "default", "2009-11-14", "simulated"),
    ("supply", "default", "2009-12-17", "simulated"),
    ("supply", "default", "2008-03-01", "simulated"),
    ("default", "default", "2009-11-18", "skipped"),
)
# The channels that are sent, and whether the import is given the vessel file.
CUTS = {
    "all": (None, True),
    "navigation": (
        ("gps_north", "gps_east", "gyro_heading", "anemometer_speed", "anemometer_angle", "status"),
        False,
    ),
}


def through_nmea(log, folder, names, described):
    """Return the log's own samples of the channels that are sent, and their import."""
    dpsim.export(log, folder / "ship.nmea", names=names)
    vessel = log.vessel if described else None
    ship = dpsim.import_log(folder / "ship.nmea", folder / "ship", vessel=vessel, overwrite=True)
    shared = names or [name for name in ship.channels if name in log.channels]
    own = log.read(log.start, log.stop, shared)
    return dpsim.Recording(vessel or ship.vessel, log.start, own), ship


def risks(advisor, source, log):
    """Return the risk at each minute of `log`; NaN where there is none."""
    advice, risk = advisor.timeline(source), np.full((log.stop - log.start) // MINUTE, np.nan)
    risk[(advice["tick"] - log.start) // MINUTE] = advice["risk"]
    return risk


def agreement(one, other):
    """Return the share of the minutes with any risk in which both have one, within a point."""
    return np.mean((np.abs(one - other) <= POINT)[~(np.isnan(one) & np.isnan(other))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed, advisor = parser.parse_args().seed, agent.Advisor.load()
    print(f"{'':<69}minutes  risk 2-98%  one side  largest   agree  baseline")
    for vessel, name, start, way_back in DAYS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            scenario = dpsim.load_scenario(name).model_copy(update={"way_back": way_back})
            settings = {"vessel": vessel, "scenario": scenario, "start": start, "seed": seed}
            log = dpsim.simulate(folder / "log", days=1, workers=1, **settings)
            for title, cut in CUTS.items():
                own, sent = (risks(advisor, each, log) for each in through_nmea(log, folder, *cut))
                print(
                    f"{vessel:<9}{name:<22}{start}  {way_back:<11}{title:<15}"
                    f"{np.isfinite(own).sum():7}{np.sum((own > 0.02) & (own < 0.98)):12}"
                    f"{np.sum(np.isnan(own) != np.isnan(sent)):10}"
                    f"{np.nanmax(np.abs(own - sent)):9.3f}"
                    f"{agreement(own, sent):8.1%}{agreement(own[1:], own[:-1]):10.1%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
