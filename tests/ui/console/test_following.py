"""The console follows a ship's feed over loopback."""

import socket
import time
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

import dpsim
from dpsim.feed import feed as feed_module
from dpsim.feed import listening, transcript
from dpsim.nmea.writing import sentences
from ui.console.drawing.pictures import Picture
from weather_data.clock import HOUR, MINUTE, SECOND

SENT = ["gps_north", "gps_east", "gyro_heading", "anemometer_speed", "anemometer_angle"]


def everything(operator):
    """All that the window and Help can show."""
    operator.window.menus.help.bring_up()
    pictures = operator.window.findChildren(Picture)
    for picture in pictures:
        picture.grab()
    operator.window.menus.help.close()
    return " | ".join(text for picture in pictures for text in picture.written)


def test_a_watch_on_a_real_ship(operate, log, free_port, monkeypatch):
    for name, value in {"PERIOD_SECONDS": 0.02, "STALL_SECONDS": 600, "STUCK_SECONDS": 600}.items():
        monkeypatch.setattr(feed_module, name, value)
    monkeypatch.setattr(listening, "SENDER_BUDGET", listening.TOTAL_BUDGET)
    # Between the test's bursts the ship is silent and her clock stands still, however long that is.
    monkeypatch.setattr(listening, "SILENT_SECONDS", 600)
    monkeypatch.setattr(transcript, "time", SimpleNamespace(time=time.time, monotonic=lambda: 0))
    with socket.create_server(("127.0.0.1", free_port)) as server:
        feed = dpsim.Feed(f"tcp://127.0.0.1:{free_port}")
        ship = server.accept()[0]
    operator = operate(feed)
    console, actions = operator.console, operator.window.menus.actions

    def play(start, stop):
        ship.sendall(b"".join(sentences(log, log.start + start, log.start + stop, SENT)))
        operator.wait(lambda: 0 < log.start + stop - operator.session.frame.tick <= 2 * SECOND)
        operator.settle()

    assert "NO ADVICE" in operator.card and "Waiting for readings on tcp://" in operator.card
    play(0, MINUTE)
    assert "There is no setpoint yet" in operator.card
    assert [alert.text for alert in console.keeper.alerts.ordered()] == ["Not on station"]

    operator.press(Qt.Key.Key_F2)
    operator.dialog.field.setText("nowhere")
    operator.click(operator.dialog.ok)
    assert "is no place" in operator.dialog.error.text()
    operator.dialog.field.setText("53 19.44 N 1 19.2 E")
    operator.click(operator.dialog.ok)
    operator.wait(lambda: b"$PDPWS" in feed.recording.read_bytes())
    status = operator.read(operator.window.transport.status)
    assert "Setpoint 53°19.4400'N 001°19.2000'E" in status and str(feed.recording) in status
    play(MINUTE, 21 * MINUTE + 30 * SECOND)
    assert "The first forecast comes in 4" in operator.card

    play(21 * MINUTE + 30 * SECOND, HOUR + 35 * MINUTE)
    for words in "STAY", "Risk of passing 5 m", "in this forecast", "So far this ship", "No leave":
        assert words in operator.card
    assert console.keeper.shown.risk < 0.02 and not console.keeper.alerts.ordered()
    assert "may leave" not in everything(operator).lower()
    assert not any(
        actions[name].isEnabled()
        for name in ("play", "order heading", "instructor", "debrief", "review")
    )
    assert not console.orders.available and not operator.window.desk.order_bar.isVisible()

    operator.leave()
    assert "No leave is given" in operator.read(operator.window.away.picture)
    assert "may leave" not in everything(operator).lower()
    monkeypatch.setattr(feed_module, "STALL_SECONDS", 0.1)
    operator.wait(lambda: console.keeper.recall)
    assert console.keeper.recall == "The feed has stalled." and console.readings is None
    assert console.keeper.shown.verdict.text == "no advice"

    assert str(feed.recording) in console.loss
    operator.window.end()
    with ship:
        assert ship.recv(1) == b""


@pytest.mark.parametrize(
    "options",
    [
        ["run.zarr"],
        ["--at", "2009-01-01"],
        ["--scenario", "squall"],
        ["--seed", "0"],
        ["--depth", "50"],
        ["--trust-position"],
        ["--screenshot", "a.png"],
        ["--size", "1920x1080"],
    ],
)
def test_an_option_that_cannot_take_effect_on_a_feed_is_refused(dpwatch, free_port, options):
    done = dpwatch("console", "--listen", f"udp://127.0.0.1:{free_port}", *options)
    assert done.code == 1 and "cannot take effect when the console listens" in done.err


def test_a_feeds_options_need_a_feed(dpwatch):
    assert "--setpoint cannot take effect unless" in dpwatch("console", "--setpoint", "here").err
