import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from weather_data import InputError
from weather_data.table import files, parse_tables, read_table

CLEAN = "truth,score\ncat,1.5\ndog,0.25\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        gzip.compress(CLEAN.encode()),
        "Truth ; SCORE\ncat ; 1,5\ndog ; 0,25\n",
        "truth score\ncat   1.5\n dog  0.25\n",
        '"truth","score"\n"cat","1,5"\n"dog","0,25"\n',
        'truth, score\n "cat", "1,5"\ndog, "0,25"\n',
        'truth score\n"cat" 1.5\n# "an open quote\n"dog"  0.25\n',
        "sep=;\ntruth;score;\ncat;1,5;\n;;\n\ndog;0,25;\n;;\n",
        "Scores, by truth\nExported,2024-03-01\n\n" + CLEAN,
        "# a remark\n#truth,score\ncat,1.5\n# another\ndog,0.25\n",
        "```csv\n" + CLEAN + "```\n",
        "truth,score\ncat,1.5\ntruth,score\ndog,0.25\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, content):
    table = read_table(saved(content), ["truth", "score"])
    assert table.text("truth").tolist() == ["cat", "dog"]
    assert table.numbers("score").tolist() == [1.5, 0.25]


def test_parquet_is_a_table_too(tmp_path):
    pd.DataFrame({"truth": ["cat", None], "score": [0.1 + 0.2, None]}).to_parquet(tmp_path / "a")
    table = read_table(tmp_path / "a")
    assert table.text("truth").tolist() == ["cat", ""]
    np.testing.assert_array_equal(table.numbers("score"), [0.1 + 0.2, np.nan])


@pytest.mark.parametrize(
    ("separator", "cell", "beside", "value"),
    [
        (";", "1,875", "3", 1.875),
        (";", "1.875", "3", 1.875),
        (";", "1.875", "0,5", 1875),
        (";", "1.234,5", "3", 1234.5),
        (";", "1\u00a0234,5", "3", 1234.5),
        ("\t", "1,875", "0,5", 1.875),
        ("\t", "1,875", "0.5", 1875),
        (",", '"1,234.5"', "3", 1234.5),
        (",", "\u22122.5", "3", -2.5),
        (",", "\uff18.\uff12", "3", 8.2),
        (",", "1.5E+01", "3", 15),
        (",", "#DIV/0!", "3", np.nan),
        (",", "n/a", "3", np.nan),
    ],
)
def test_numbers_follow_the_decimal_mark_that_the_table_shows(
    saved, separator, cell, beside, value
):
    table = read_table(saved(f"a{separator}b\n{cell}{separator}{beside}\n"), "ab")
    np.testing.assert_array_equal(table.numbers("a"), [value])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\n1,875\t3\n", "line 2, column 'a': '1,875' may hold a decimal comma"),
        ("title\n\na,b\n1,2\n\nabout 8,3\n", "line 6, column 'a': 'about 8' is not a number"),
        ("a,b\n1,2\n1,5,2\n3,4\n", "line 3 has 3 cells under 2 column names"),
        ('a,b\n1,"x\n2,y\n', "line 2: a quote is never closed"),
        ('a,b\n1,"x""\n', "line 2: a quote is never closed"),
        ("a,b\n1\u0663,2\n", "is not a number"),
        ("a,b\n", "has no rows"),
        ("x,b\n1,2\n", "no column is named 'a'. Its columns are 'x', 'b'"),
        ("a,a,b\n1,2,3\n", "several columns are named 'a'"),
        (" \n", "is empty"),
        (bytes(range(1, 256)), "is not a table of text"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot be unpacked"),
        ("<!DOCTYPE html><p>Not found", "is a web page"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content), "ab").numbers("a")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-32"])
def test_text_is_the_same_in_each_usual_encoding(saved, encoding):
    table = read_table(saved("a,b\n\u00e9,1\n\u00e8\u2013,2\n".encode(encoding)), "ab")
    assert table.text("a").tolist() == ["\u00e9", "\u00e8\u2013"]


def test_lines_are_counted_through_a_cell_of_several_lines(saved):
    with pytest.raises(InputError, match="line 4, column 'a'"):
        read_table(saved('a,b\n1,"x\ny"\nz,2\n'), "ab").numbers("a")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_quote_inside_a_cell_is_kept_and_opens_nothing(saved, end):
    text = 'a,b\n5" pipe,1\n"x,\n""y""",2\n6" pipe,3\n'.replace("\n", end)
    table = read_table(saved(text), "ab")
    assert table.text("a").tolist() == ['5" pipe', 'x,\n"y"', '6" pipe']
    assert table.lines.tolist() == [2, 3, 5]


def test_a_long_table_keeps_its_rows_and_the_line_of_an_open_quote(saved):
    rows = "a,b\n" + "".join(f'{i},"x,{i}"\n' for i in range(12_000))
    table = read_table(saved(rows), "ab")
    assert table.numbers("a").tolist() == list(range(12_000))
    assert table.text("b")[-1] == "x,11999"
    with pytest.raises(InputError, match="line 10001: a quote is never closed"):
        read_table(saved(rows.replace('"x,9999"', '"x')), "ab")


def test_short_rows_under_a_wide_header_are_not_padded(saved):
    text = ",".join(["a", "b", *(f"c{i}" for i in range(2000))]) + "\n" + "1,2\n" * 5000
    table = read_table(saved(text), "ab")
    assert table.cells.texts.nbytes < 10 * len(text)
    assert set(table.text("c1999")) == {""}


def test_files_past_the_limits_are_refused(saved, monkeypatch):
    rows = "a,b\n" + "1,2\n" * 100
    monkeypatch.setattr(files, "MAX_RECORDS", 99)
    with pytest.raises(InputError, match="100 records, and the limit is 99"):
        read_table(saved(rows))
    monkeypatch.setattr(files, "MAX_BYTES", 300)
    for content in (rows, gzip.compress(rows.encode()), gzip.compress(rows[:250].encode()) * 2):
        with pytest.raises(InputError, match="GB unpacked"):
            read_table(saved(content))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.tuples(st.text('xy,;\t"\n \u00e5', max_size=8), st.floats(allow_nan=False)),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("a", "b"), *rows])
    (table,) = parse_tables("t", text.getvalue().encode(), {"a", "b"}.__contains__)
    assert table.text("a").tolist() == [label.strip() for label, _ in rows]
    assert table.numbers("b").tolist() == [number for _, number in rows]
