"""Import spoilt recordings, and report any result but a log or an `InputError`.

    python benchmarks/fuzz_import.py --runs 2000 [FILE...]

Each run takes lines from one to three of the files, or from a simulated export. It changes fields
and mends their checksums, so that the damage reaches beyond the test of those. It also changes
bytes, and drops, repeats and swaps lines. A warning counts as a crash.
"""

import argparse
import random
import re
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

import dpsim
from dpsim.nmea.lines import checksum
from weather_data import InputError

FIELDS = [
    *["", "0", "-0", "-1", "360", "9" * 29, "9" * 400, "1e9", "nan", ".", "0.000001", "240000"],
    *["235960", "9000.0", "18000.0", "2099", "1970", "A", "V", "N", "S", "P", "T", "H", "=1+1"],
]


def spoilt_field(line, draw):
    prefix, dollar, rest = line.rpartition("$")
    fields = rest.partition("*")[0].split(",")
    fields[draw.randrange(len(fields))] = draw.choice(FIELDS)
    text = ",".join(fields)
    return f"{prefix}${text}*{checksum(text)}" if dollar and text.isascii() else text


def spoilt_byte(line, draw):
    at = draw.randrange(len(line) + 1)
    return line[:at] + draw.choice(["", "9", "$", "\\", chr(draw.randrange(256))]) + line[at + 1 :]


def spoilt(lines, draw):
    start = draw.choice([0, draw.randrange(len(lines))])
    lines = lines[:1] + lines[start : start + draw.choice([2, 30, 1000, 9000])]
    for _ in range(int(len(lines) * draw.choice([0, 0.002, 0.05, 0.7])) + draw.randrange(2)):
        at, other = draw.randrange(len(lines)), draw.choice(lines)
        lines[at] = draw.choice([spoilt_field, spoilt_byte, lambda *_, o=other: o])(lines[at], draw)
    if draw.random() < 0.3:  # One kind of sentence, or every prefix, goes altogether.
        gone = re.compile(draw.choice(["^[^$]*", ".*HDT.*", ".*(ZDA|RMC).*", ".*GGA.*", r"\*..$"]))
        lines = [gone.sub("", line) for line in lines]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    arguments, results = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = dpsim.simulate(folder / "simulated", days=0.01)
        own = [folder / "own.nmea", folder / "own.csv"]
        for path in own:
            dpsim.export(log, path)
        texts = [file.read_text("latin-1").splitlines() for file in [*own, *arguments.files]]
        warnings.simplefilter("error")
        for seed in range(arguments.seed, arguments.seed + arguments.runs):
            draw = random.Random(seed)
            first = draw.choice([0, 1, draw.randrange(len(texts))])
            chosen = texts[first : first + draw.choice([1, 1, 2, 3])]
            files = [folder / f"file{number}" for number in range(len(chosen))]
            for file, lines in zip(files, chosen, strict=True):
                file.write_text(spoilt(lines, draw), "latin-1")
            try:
                vessel = draw.choice([None, "default", "paper"])
                dpsim.import_log(files, folder / "log", vessel=vessel, overwrite=True)
                results["logs"] += 1
            except InputError:
                results["messages"] += 1
            except Exception:
                results["crashes"] += 1
                print(f"Seed {seed}:", *traceback.format_exc().splitlines()[-4:], sep="\n")
    print(", ".join(f"{results[kind]:,} {kind}" for kind in ("logs", "messages", "crashes")))


if __name__ == "__main__":
    main()
