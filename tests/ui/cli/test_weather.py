import gzip
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from matplotlib.image import imread

from weather_data.sources import ndbc

YEAR = b"YYYY MM DD hh WD WSPD GST WVHT\n2001 01 01 00 10 5.0 6.0 1.00\n"


@pytest.fixture
def buoy(tmp_path):
    """Two days with a short gap, a long gap, a dropout and a flagged wave."""
    hours = [hour for hour in range(48) if hour != 3 and not 20 < hour < 30]
    rows = [
        f"{13 + h // 24}/03/2024 {h % 24}:00;{20 * (h != 10)};270;{'9,5;4' if h == 6 else '2;1'}"
        for h in hours
    ]
    path = tmp_path / "buoy $a$.csv"
    path.write_text("\n".join(["Time;Wind;Wind dir;Hs;Hs QARTOD", *rows]), encoding="utf-8")
    return path


def test_inspect_reports_gaps_flags_dropouts_and_assumptions(dpwatch, buoy, tmp_path):
    done = dpwatch(
        "weather", "inspect", buoy, "--unit", "wind_speed=kn", "--plot", tmp_path / "a.png"
    )
    assert done.code == 0
    for expected in (
        "2024-03-13 20:00:00 to 2024-03-14 06:00:00 (10.0 h)",
        "wave_height: 1 removed by quality flags; the largest was 9.5",
        "wind_speed: dropouts 1",
        "current_speed is assumed",
    ):
        assert expected in done.out
    assert imread(tmp_path / "a.png").shape[1] == 1400


@pytest.mark.parametrize("ending", ["png", "pdf"])
def test_overwrite_replaces_a_plot_and_no_other_picture(dpwatch, buoy, tmp_path, ending):
    ours, theirs = tmp_path / f"plot.{ending}", tmp_path / f"photo.{ending}"
    theirs.write_bytes(b"mine")
    runs = [
        dpwatch("weather", "inspect", buoy, "--plot", p, "--overwrite")
        for p in (ours, ours, theirs)
    ]
    assert [run.code for run in runs] == [0, 0, 1]
    assert theirs.read_bytes() == b"mine"


def test_inspect_without_a_file_takes_the_bundled_weather(dpwatch):
    summary = json.loads(dpwatch("weather", "inspect", "--json", "--depth", "35").out)
    assert (summary["records"], summary["variables"]["depth"]["mean"]) == (17544, 35)
    assert summary["variables"]["depth"]["provenance"] == "stated"


def test_inspect_says_why_a_file_cannot_be_simulated(dpwatch, buoy, tmp_path):
    done = dpwatch(
        "weather", "inspect", buoy, "--column", "wind_speed=", "--plot", tmp_path / "a.png"
    )
    assert done.code == 0
    assert "Cannot be simulated: buoy $a$.csv: no values of wind_speed" in done.out


def test_convert_writes_a_table_that_pandas_reads(dpwatch, buoy, tmp_path):
    out = tmp_path / "out.csv"
    done = dpwatch("weather", "convert", buoy, "--anemometer-height", "4", "--out", out)
    assert "'Wind' states no unit and is taken as m/s" in done.err
    table = pd.read_csv(out, index_col="time")
    assert table.loc["2024-03-13T06:00:00Z"].isna()["wave_height"]
    assert table.wind_speed.iloc[0] == 20  # as measured


@pytest.mark.parametrize("name", ["out.csv", "out.nc"])
def test_convert_replaces_only_its_own_output_and_only_if_told(dpwatch, buoy, tmp_path, name):
    command = ("weather", "convert", buoy, "--out", tmp_path / name)
    assert [dpwatch(*command, *flag).code for flag in ([], [], ["--overwrite"])] == [0, 1, 0]
    (tmp_path / name).write_bytes(b"my own data")
    assert dpwatch(*command, "--overwrite").code == 1
    assert (tmp_path / name).read_bytes() == b"my own data"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--unit", "knots"], "like wind_speed=knots"),
        (["--position", "north"], "like 54.5,-1.2"),
        (["--position", "-91,3"], "latitude must be from -90 to 90"),
        (["--convention", "wave_direction=up"], "not one of from, to"),
        (["--unit", "wind_speed=kn", "--unit", "wind_speed=m/s"], "given twice"),
        (["--time-format", "%Y.%m.%d"], "does not fit --time-format"),
        (["--station", "M4"], "--station has no effect"),
        (["nowhere.csv"], "nowhere.csv: there is no such file"),
    ],
)
def test_a_mistake_gives_one_message(dpwatch, buoy, options, message):
    done = dpwatch("weather", "inspect", buoy, *options)
    assert (done.code, done.out) == (1, "")
    assert message in done.err


class SometimesBusy(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.busy_answers -= 1
        if self.server.busy_answers >= 0:
            self.send_error(503)
        else:
            super().do_GET()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback stand-in for NDBC, which has buoy 41001 for 2001, and for 2002 cut short."""
    archive = tmp_path / "www/data/historical/stdmet"
    archive.mkdir(parents=True)
    (archive / "41001h2001.txt.gz").write_bytes(gzip.compress(YEAR))
    (archive / "41001h2002.txt.gz").write_bytes(gzip.compress(YEAR)[:-10])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(ndbc, "_BACKOFF", 0)
    handler = partial(SometimesBusy, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        running.busy_answers = 0
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def download(dpwatch, server, tmp_path):
    where = ("--server", f"http://127.0.0.1:{server.server_port}", "--cache", tmp_path / "cache")
    return lambda *arguments: dpwatch("weather", "download", "ndbc", *arguments, *where)


def test_a_year_is_fetched_once_and_then_needs_no_network(download, server, tmp_path):
    path = tmp_path / "cache" / "41001h2001.txt.gz"
    assert download("41001", 2001).out.strip() == str(path)
    assert gzip.decompress(path.read_bytes()) == YEAR
    server.shutdown()
    server.server_close()
    assert download("41001", 2001).code == 0
    assert "Check the network" in download("41001", 2003).err


@pytest.mark.parametrize(
    ("station", "year", "message"),
    [
        ("41001", 2005, "no 2005 for station 41001. It has 2001, 2002"),
        ("99999", 2001, "no station 99999"),
        ("41001", 2002, "no whole buoy file"),
        ("41001", 2999, "and not 2999"),
        ("../x", 2001, "is not an NDBC station"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(download, tmp_path, station, year, message):
    done = download(station, year)
    assert done.code == 1
    assert message in done.err
    assert not list(tmp_path.glob("cache/*"))


def test_a_busy_server_is_tried_again_but_not_for_ever(download, server):
    server.busy_answers = 99
    assert "answered 503" in download("41001", 2001).err
    server.busy_answers = 3
    assert download("41001", 2001).code == 0


def test_a_download_records_the_anemometers_height(download, dpwatch, tmp_path):
    assert "no anemometer height" in download("41001", 2001).err
    (tmp_path / "www/metadata").mkdir()
    (tmp_path / "www/metadata/stationmetadata.xml").write_bytes(
        b'<stations><station id="41001"><history start="1999-01-01" anemom_height="4.9"/>'
        b"</station></stations>"
    )
    assert "no anemometer height" not in download("41001", 2001).err
    done = dpwatch("weather", "inspect", *tmp_path.glob("cache/*"), "--json")
    assert json.loads(done.out)["anemometer_height"] == 4.9
