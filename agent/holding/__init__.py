"""How a ship held station, and how her sensors agreed, from her log."""
