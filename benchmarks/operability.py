"""Operability for one heading beside `simulate`: time per simulated day, and peak memory.

    python benchmarks/operability.py [--weather FILE] [--days 73 730] [--simulate-days 73]

Each command runs whole in a process of its own, start-up and report included. For the eleven
NORA3 years, give `--days 365 4018` and the file NORA3_wind_wave_lon1.32_lat53.324_*.csv from the
`tests/data` folder of the package metocean-stats 0.1.7.
"""

import argparse
import tempfile
from pathlib import Path

from measure import measure

HEADING = 225
JOB = f"""
duration_hours = 12
heading = {HEADING}
limits = {{ drift = 5, heading_error = 5, roll = 10, thrust_use = 80, wave_height = 2.5 }}
"""
SCENARIO = f'heading = {{ mode = "fixed", heading = {HEADING} }}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weather", type=Path)
    parser.add_argument("--days", type=int, nargs="+", default=[73, 730])
    parser.add_argument("--simulate-days", type=int, nargs="+", help="default: as --days")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        job, scenario = Path(scratch, "job.toml"), Path(scratch, "scenario.toml")
        job.write_text(JOB, encoding="utf-8")
        scenario.write_text(SCENARIO, encoding="utf-8")
        for command, settings, lengths in (
            ("operability", ["--job", job, "--seeds", 1], options.days),
            ("simulate", ["--scenario", scenario], options.simulate_days or options.days),
        ):
            settings += ["--out", Path(scratch, command), "--overwrite"]
            settings += ["--weather", options.weather] if options.weather else []
            measure(command, *settings, "--days", 1)  # compiles, if need be
            rows += [(command, n, *measure(command, *settings, "--days", n)) for n in lengths]
    print(
        "| Command | Days | Wall s | Wall ms a day | CPU ms a day | Peak MB |\n" + "|---" * 6 + "|"
    )
    for command, days, wall, cpu, peak in rows:
        daily = f"{1e3 * wall / days:.1f} | {1e3 * cpu / days:.1f}"
        print(f"| {command} | {days} | {wall:.1f} | {daily} | {peak:.0f} |")


if __name__ == "__main__":
    main()
