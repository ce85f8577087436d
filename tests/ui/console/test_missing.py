"""The console replays a log that lacks channels, and says so where a panel has nothing to show."""

import numpy as np
import pytest

import dpsim
from ui.console.drawing.pictures import Picture
from weather_data.clock import HOUR, MINUTE, to_tick, to_times

POSITION = ("gps_", "gyro_heading")


def recorded(log, path, kept, lost=(), known=True, **given):
    """The first two hours of the channels that start with `kept`, with NaN at the end of `lost`."""
    names = [name for name, each in log.channels.items() if not each["truth"]]
    samples = log.read(log.start, log.start + 2 * HOUR, [n for n in names if n.startswith(kept)])
    for name, values in samples.items():
        values[-MINUTE:] = np.where(name.startswith(lost), np.nan, values[-MINUTE:])
    vessel = log.vessel if known else log.vessel.model_copy(update={"estimated": ("all",)})
    return dpsim.Recording(vessel, log.start, samples | given).save_log(path)


def screen(operator):
    operator.console.show_truth(True)
    operator.console.prefer(head_up=True)
    operator.settle()
    pictures = operator.window.findChildren(Picture)
    for picture in pictures:
        picture.grab()
    assert operator.dialog is None
    return " | ".join(text for picture in pictures for text in picture.written)


@pytest.mark.parametrize(
    ("kept", "lost"),
    [(POSITION, ()), ("gps_", ()), ("anemometer", ()), ("", "gps_"), ("", "thruster"), ("", "")],
)
def test_missing_readings_give_no_leave_and_no_false_figure(operate, log, tmp_path, kept, lost):
    ship = recorded(log, tmp_path / "ship.zarr", kept, lost)
    operator = operate(ship, ship.stop - 1)
    written = screen(operator)
    assert "MAY LEAVE" not in written
    assert ("not recorded" if kept in (POSITION, "gps_") else "no reading") in operator.card
    assert "No data" in written and "nan" not in written.lower().split()


def test_a_log_without_truth_is_advised_on(operate, log, tmp_path):
    ship = recorded(log, tmp_path / "ship.zarr", "")
    operator = operate(ship, ship.stop - 20 * MINUTE)
    written = screen(operator)
    assert "WOULD ALLOW LEAVE" in written and "MAY LEAVE" not in written
    assert "what the advice would have been" in operator.card
    assert "Would be" in written and "Time it would have freed" in written
    assert "No data" not in written and "True" not in written


def alerts(operator):
    return [(each.priority.name, each.text) for each in operator.console.keeper.alerts.ordered()]


@pytest.mark.parametrize("kept", ["gps_", (*POSITION, "power", "thruster_1_order")])
def test_what_a_ship_never_had_raises_no_alert(operate, log, tmp_path, kept):
    operator = operate(ship := recorded(log, tmp_path / "ship.zarr", kept), ship.stop - 1)
    assert "nan" not in screen(operator).lower() and alerts(operator) == []
    assert "Wind | no data" in operator.read(operator.panel("sensors"))
    assert operator.panel("trends").trends[1].caption.toPlainText() == "Wind: no data"


def test_a_stand_in_hull_is_never_shown_as_hers(operate, log, tmp_path, looking_ahead):
    ship = recorded(log, tmp_path / "ship.zarr", "", known=False)
    operator = operate(ship, ship.stop - 1)
    written = screen(operator)
    assert written.count("there is no vessel file") == 3  # thrusters, capability and failure
    assert not any(each.name in written for each in log.vessel.thrusters)
    assert "footprint" not in written


@pytest.mark.parametrize(
    ("left_at", "expected"),
    [
        (0, [("CAUTION", "Not on station")]),
        (HOUR, [("ALARM", "Off station, job abandoned"), ("ALARM", "Position off by over 10.0 m")]),
    ],
)
def test_a_transit_is_no_alarm_but_a_departure_is(operate, log, tmp_path, left_at, expected):
    away = np.maximum(np.arange(1, 2 * HOUR + 1) - left_at, 0)
    given = {"gps_north": away * 0.1, "status": (away > 0) * 17}
    ship = recorded(log, tmp_path / "ship.zarr", POSITION, **given)
    assert sorted(alerts(operate(ship, ship.stop - 1))) == expected


def test_an_imported_log_opens_on_station(operate, tmp_path):
    times = to_times(to_tick("2021-03-12") + np.arange(0, 50 * MINUTE, 2))
    east = np.minimum(np.arange(len(times)), 600)  # She arrives after ten minutes.
    rows = ["time,north,east", *(f"{t},0,{x}" for t, x in zip(times, east, strict=True))]
    (tmp_path / "a.csv").write_text("\n".join(rows), encoding="utf-8")
    operator = operate(dpsim.import_log(tmp_path / "a.csv", tmp_path / "ship.zarr"))
    assert operator.console.readings.on_station and "0.0 m" in operator.read(operator.panel("plot"))


def test_a_short_dropout_is_marked_and_only_a_long_one_raises_an_alert(operate, log, tmp_path):
    ship = recorded(log, tmp_path / "ship.zarr", POSITION, "gps_")
    operator = operate(ship, ship.stop - MINUTE + 10)
    assert "Last fix" in operator.read(operator.panel("plot")) and alerts(operator) == []
    operator.let_pass(6)
    assert operator.read(operator.panel("plot")) == "No data"
    assert alerts(operator) == [("WARNING", "GPS: no reading")]
