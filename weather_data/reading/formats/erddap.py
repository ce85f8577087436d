"""Tables from an ERDDAP server: with a row of units (.csv) or with units in the names (.csvp)."""

from ...table import Table
from .dialect import Dialect


def dialect(table: Table) -> Dialect | None:
    if not any("degrees_north" in cell for cell in (*table.names, *table.units)):
        return None
    # ERDDAP reserves the name "depth" for the vertical axis.
    return Dialect("ERDDAP", sensor_depths=True)
