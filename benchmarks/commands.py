"""Every command on a small input, start-up included, with the compiled code cached.

python benchmarks/commands.py
"""

import shlex
import tempfile
from pathlib import Path

from measure import measure

import weather_data

COMMANDS = """
--help
weather inspect weather.nc
weather inspect weather.nc --plot weather.png
weather convert weather.nc --out weather.csv
vessel new --length 60 --out vessel.toml
capability --vessel vessel.toml --json
capability --vessel vessel.toml --plot capability.png
simulate --days 0.04 --out hour.zarr
simulate --start 2008-11-02 --days 28 --out log.zarr
export log.zarr --end 2008-11-03 --out day.parquet
dataset log.zarr --out dataset
train dataset --out model
evaluate dataset --model model --out report
moe report/advice.parquet --truth label
operability --job example --days 28 --out job
console log.zarr --model model --screenshot replay.png
console --screenshot live.png
demo --no-console
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        weather_data.bundled().drop_attrs(deep=False).to_netcdf(Path(folder, "weather.nc"))
        print("| dpwatch | Clock, s | CPU, s | Peak MB |\n|---|---|---|---|")
        for line in COMMANDS.strip().splitlines():
            wall, cpu, memory = measure(*shlex.split(line), folder=folder)
            print(f"| `{line}` | {wall:.1f} | {cpu:.1f} | {memory:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
