"""In-situ observations as the Copernicus Marine toolbox writes them, with one value a row."""

from ...table import Table
from ..source import Dialect

FORMAT = "Copernicus Marine in-situ"
CREDIT = "E.U. Copernicus Marine Service Information"


def dialect(table: Table) -> Dialect | None:
    if len(table.named("variable|platformid|value|valueqc")) < 4:
        return None
    return Dialect(FORMAT, [CREDIT], standard=True)
