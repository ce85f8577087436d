"""MET Norway's hindcasts as text: NORA10, and NORA3 as its metocean tools write it."""

import re
from contextlib import suppress
from datetime import UTC

from ...table import Table, plain
from ..names import meaning_of
from ..source import Dialect
from .cf import cf_meaning

_CREDIT = "Based on data from MET Norway ({} hindcast, CC BY 4.0)"


def dialect(table: Table) -> Dialect | None:
    return _nora10(table) or _nora3(table)


def _nora10(table: Table) -> Dialect | None:
    names = [name.upper() for name in table.names]
    if not {"W10", "D10", "HS", "DIRP"} <= set(names):
        return None
    # Names repeat for the wind sea and the swell; the total sea comes first.
    repeats = {i: None for i, name in enumerate(names) if name in names[:i]}
    return Dialect("NORA10", [_CREDIT.format("NORA10")], meanings=repeats, standard=True, zone=UTC)


def _nora3(table: Table) -> Dialect | None:
    """Read the meanings from lines such as "#hs;standard name;long name;unit" above the table."""
    # A spreadsheet saves those lines with its own separator, and pads them to the table's width.
    remarks = [line.replace('"', "") for line in table.preamble]
    lines = [re.split("[;,\t]", line[1:].rstrip(";,\t ")) for line in remarks if line[:1] == "#"]
    if not any(plain("".join(line[:2])) == "variablenamestandardname" for line in lines):
        return None
    described = {plain(line[0]): [*line[1:3], line[-1]] for line in lines if len(line) >= 4}
    meanings = {}
    for column, name in enumerate(table.names):
        standard_name, long_name, unit = described.get(plain(name), ["", "", ""])
        attrs = {"standard_name": standard_name, "long_name": long_name, "units": unit}
        meanings[column] = cf_meaning(name, attrs) if plain(name) in described else meaning_of(name)
    hindcast = next((line[0].split("_")[0] for line in lines if line[0].startswith("NORA")), None)
    credits = [_CREDIT.format(hindcast)] if hindcast else []
    found = Dialect(hindcast or "metocean table", credits, meanings=meanings, zone=UTC)
    place = {key: value for line in lines for key, _, value in (c.partition(":") for c in line)}
    with suppress(KeyError, ValueError):
        found.position = (float(place["LATITUDE"]), float(place["LONGITUDE"]))
    return found
