"""Every command on a small input, start-up included, with the compiled code cached.

    python benchmarks/commands.py
    python benchmarks/commands.py --vessel supply --scenario faults

The options choose another ship and other events for the log that most of the commands work on.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from measure import measure

import dpsim
import weather_data
from agent.watchkeeping import journal
from agent.watchkeeping.drill import LIVE, journal_entry
from dpsim.scenario import GainChange
from dpsim.simulation import prepare
from weather_data.clock import HOUR, MINUTE

COMMANDS = """
--help
weather inspect weather.nc
weather inspect weather.nc --plot weather.png
weather convert weather.nc --out weather.csv
vessel new --length 60 --out vessel.toml
capability --vessel vessel.toml --json
capability --vessel vessel.toml --plot capability.png
simulate --days 0.04 --out hour.zarr
simulate --vessel {vessel} --scenario {scenario} --start 2008-11-02 --days 28 --out log.zarr
export log.zarr --end 2008-11-03 --out day.parquet
export log.zarr --end 2008-11-03 --advice --out advice.parquet
export log.zarr --end 2008-11-03 --out day.nmea
import day.nmea --vessel {vessel} --out ship.zarr
report ship.zarr --out ship.html
report log.zarr --out log.html
advise log.zarr --at 2008-11-20T12:00
debrief drill.zarr --out debrief.html
dataset log.zarr --out dataset
train dataset --out model
evaluate dataset --model model --out report
moe report/advice.parquet --truth label
operability --vessel {vessel} --job example --days 28 --out job
console log.zarr --model model --screenshot replay.png
console --screenshot live.png
demo --no-console
"""


def save_drill(path):
    """Save half an hour of a shipped drill, in which the trainee gives one order."""
    setup = prepare(scenario="squall-thruster-loss")
    run, written = dpsim.LiveRun(setup, 24 * HOUR), journal.Journal()
    written.begin(f"{LIVE}drill", setup.opening)
    run.advance(setup.opening + 10 * MINUTE - run.stop)
    written.tick = run.stop - 1  # The debrief knows the trainee's order by its time.
    run.add(order := GainChange(gain="high"))
    written.act(*journal_entry(order))
    run.advance(20 * MINUTE)
    written.name_log(run.save_log(path).identity)
    written.save(journal.beside(path))
    written.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vessel", default="default")
    parser.add_argument("--scenario", default="default")
    lines = COMMANDS.format_map(vars(parser.parse_args())).strip().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        weather_data.bundled().drop_attrs(deep=False).to_netcdf(Path(folder, "weather.nc"))
        save_drill(Path(folder, "drill.zarr"))
        print("| dpwatch | Clock, s | CPU, s | Peak MB |\n|---|---|---|---|")
        for line in lines:
            wall, cpu, memory = measure(*shlex.split(line), folder=folder)
            print(f"| `{line}` | {wall:.1f} | {cpu:.1f} | {memory:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
