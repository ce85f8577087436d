"""Read a table as providers and spreadsheets save it.

`files` unpacks the bytes, `header` finds the column names, `cells` has Arrow split the rows, and
`reading` joins these steps. `columns.Table` gives each column as text, `numbers` or `times`.

>>> table = read_table("scores.csv", expect=["truth", "predicted"])  # doctest: +SKIP
>>> table.text(table.require("truth", "label"))  # doctest: +SKIP
"""

from .columns import Table, plain
from .reading import parse_tables, read_table

__all__ = ["Table", "parse_tables", "plain", "read_table"]
