"""Read weather from a table. `columns` finds the weather, `rows` the place, `times` the times."""
