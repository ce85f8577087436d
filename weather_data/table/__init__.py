"""The one tolerant reader of tables, as providers and spreadsheets save them.

>>> table = read_table("scores.csv", expect=["truth", "predicted"])  # doctest: +SKIP
>>> table.text(table.require("truth", "label"))  # doctest: +SKIP
"""

from .columns import Table, plain
from .reading import parse_tables, read_table

__all__ = ["Table", "parse_tables", "plain", "read_table"]
