"""The console replays a log that lacks channels, and says so where a panel has nothing to show."""

import numpy as np
import pytest

import dpsim
from ui.console.drawing.pictures import Picture
from weather_data.clock import HOUR, MINUTE

POSITION = ("gps_", "gyro_heading")


def recorded(log, path, kept, lost=()):
    """The first two hours of the channels that start with `kept`, with NaN at the end of `lost`."""
    names = [name for name, each in log.channels.items() if not each["truth"]]
    samples = log.read(log.start, log.start + 2 * HOUR, [n for n in names if n.startswith(kept)])
    for name, values in samples.items():
        values[-MINUTE:] = np.where(name.startswith(lost), np.nan, values[-MINUTE:])
    return dpsim.Recording(log.vessel, log.start, samples).save_log(path)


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
    written = screen(operate(ship, ship.stop - 20 * MINUTE))
    assert "WOULD ALLOW LEAVE" in written and "MAY LEAVE" not in written
    assert "No data" not in written and "True" not in written
