from hypothesis import given
from hypothesis import strategies as st

from weather_data.table.aligned import read_aligned

ROWS = ["2001  5.0   MM", "2002 12.5 1.25", "2003  0.5    7"]


def cells(rows, ending="\n"):
    table = read_aligned("".join(row + ending for row in ["YY A B", *rows]).encode(), 1, 3)
    columns = table and [table.column(i).to_pylist() for i in range(3)]
    return columns and [list(row) for row in zip(*columns, strict=True)]


def test_right_aligned_cells_are_cut_by_position():
    assert cells(ROWS) == cells(ROWS, "  \r\n") == [row.split() for row in ROWS]


@given(st.integers(0, 2), st.integers(0, 13), st.sampled_from(" \t\n7x."))
def test_cells_by_position_are_the_cells_between_spaces_or_none(row, place, character):
    rows = ROWS.copy()
    rows[row] = rows[row][:place] + character + rows[row][place + 1 :]
    assert cells(rows) in (None, [line.split() for line in "\n".join(rows).split("\n")])
