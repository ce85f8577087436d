import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import agent
import dpsim
import weather_data

READERS = {
    ".csv": lambda path: pd.read_csv(path, parse_dates=["time"], index_col="time"),
    ".parquet": lambda path: pd.read_parquet(path).set_index("time").tz_convert(None),
    ".nc": lambda path: xr.load_dataset(path).to_dataframe(),
}


@pytest.mark.parametrize("suffix", READERS)
def test_other_tools_read_the_same_samples(dpwatch, small_log, tmp_path, suffix):
    out, start, end = tmp_path / f"prøve 1{suffix}", "2009-12-18T23:50", "2009-12-19T00:05"
    done = dpwatch("export", small_log.path, "--start", start, "--end", end, "--out", out)
    table, expected = READERS[suffix](out), small_log.window(start, end).to_dataframe()

    assert done.code == 0 and "1,800 rows" in done.out and "MET Norway" in done.out
    assert list(table.columns) == list(expected.columns)
    assert (table.index == expected.index).all()
    np.testing.assert_allclose(table, expected, rtol=2e-7)


def test_csv_has_plain_decimals_and_the_chosen_channels(dpwatch, small_log, tmp_path):
    out = tmp_path / "x.csv"
    stretch = ("--start", "2009-12-17T21:00", "--end", "2009-12-17T21:00:01")
    dpwatch("export", small_log.path, *stretch, "--channels", "wave_height, gain", "--out", out)
    assert out.read_text(encoding="utf-8").splitlines() == [
        "time,wave_height,gain",
        "2009-12-17 21:00:00.000,5.14,1",
        "2009-12-17 21:00:00.500,5.14,1",
    ]


def test_gaps_have_no_rows_and_are_mentioned(dpwatch, tmp_path):
    records = weather_data.bundled().isel(time=[0, 1, 2, 30, 31, 32])
    log = dpsim.simulate(tmp_path / "log", weather=records)
    done = dpwatch("export", log.path, "--out", tmp_path / "x.parquet")
    table = pd.read_parquet(tmp_path / "x.parquet")

    assert len(table) == 4 * 7200 and table.notna().all(axis=None)
    assert "201,600 half seconds have no row" in done.out
    stretch = ("--start", "2008-01-01T10:00", "--end", "2008-01-01T11:00")
    assert "has a gap" in dpwatch("export", log.path, *stretch, "--out", tmp_path / "y.csv").err


@pytest.mark.parametrize("suffix", READERS)
def test_overwrite_replaces_an_export_and_no_other_table(dpwatch, small_log, tmp_path, suffix):
    out = tmp_path / f"x{suffix}"
    command = ("export", small_log.path, "--overwrite", "--out", out, "--end")
    for end in ("2009-12-12T00:01", "2009-12-12T00:02"):
        assert dpwatch(*command, end).code == 0
    assert len(READERS[suffix](out)) == 240

    buoy = weather_data.bundled().isel(time=slice(3)).drop_attrs()
    table = buoy.to_dataframe()
    {".csv": table.to_csv, ".parquet": table.to_parquet, ".nc": buoy.to_netcdf}[suffix](out)
    assert "not an earlier export" in dpwatch(*command, end).err


@pytest.mark.parametrize("suffix", READERS)
def test_advice_is_added_in_every_format(dpwatch, small_log, tmp_path, suffix):
    out, start, end = tmp_path / f"x{suffix}", "2009-12-12T00:59", "2009-12-12T01:30"
    options = ("--advice", "--watch-circle", 8, "--channels", "drift", "--out", out)
    assert dpwatch("export", small_log.path, "--start", start, "--end", end, *options).code == 0
    table, last = READERS[suffix](out), agent.Advisor.load(watch_circle=8).advise(small_log, end)
    if suffix == ".nc":
        with xr.open_dataset(out) as file:
            for name in ("advice", "certainty"):
                words = [word.replace("_", " ") for word in file[name].flag_meanings.split()]
                table[name] = table[name].map(dict(zip(file[name].flag_values, words, strict=True)))

    assert list(table) == ["drift", "advice", "risk", "certainty"]
    warming_up = table.iloc[0]
    assert warming_up["advice"] == "no advice" and warming_up[["risk", "certainty"]].isna().all()
    assert table["advice"].iloc[-1] == last.verdict.text == "may leave"
    assert table["certainty"].iloc[-1] == last.level.name.lower()
    assert 0 < table["risk"].iloc[-1] < 0.05


def test_export_streams(small_log, tmp_path):
    dpsim.export(small_log, tmp_path / "first.parquet", end=small_log.start + 1)
    tracemalloc.start()
    rows = dpsim.export(small_log, tmp_path / "x.parquet", names=["drift"])
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - kept < rows * 12 / 5  # a fifth of the table; what is kept is the bounded cache


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.xlsx", (), "must end in .csv or .parquet or .nc"),
        ("old.csv", (), "add --overwrite"),
        ("old.csv", ("--overwrite",), "not an earlier export"),
        ("x.csv", ("--channels", "drfit"), "no channel 'drfit'"),
        ("x.nmea", ("--advice",), "NMEA cannot hold the advice"),
        ("x.csv", ("--watch-circle", "5"), "--watch-circle takes effect only with --advice"),
        ("x.csv", ("--start", "2020-01-01"), "runs from 2009-12-12"),
    ],
)
def test_a_mistake_is_explained_and_loses_nothing(
    dpwatch, small_log, tmp_path, name, options, message
):
    (tmp_path / "old.csv").write_bytes(b"mine")
    done = dpwatch("export", small_log.path, "--out", tmp_path / name, *options)

    assert done.code == 1 and message in done.err
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"mine"]
