import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from agent.watchkeeping.disclosure import Disclosure
from dpsim.log.source import Envelope
from ui.console.models import plots
from ui.console.models.review import LISTS
from ui.console.replay import scales
from weather_data.clock import HOUR, MINUTE, to_text


def open_review(operator, listing="All"):
    view = operator.window.review
    operator.click(operator.window.transport.buttons["review"])
    operator.settle()
    operator.click(view.tabs, QPointF(view.tabs.tabRect(LISTS.index(listing)).center()))
    operator.settle()
    return view, operator.console.review


def click_table(operator, target):
    """Click the table's nth target. The headings come first, and then the rows."""
    operator.read(table := operator.window.review.table)
    operator.click(table, table.targets()[target])
    operator.settle()


def test_three_clicks_explain_the_worst_wrong_advice(operate, log):
    operator = operate(log)
    view, page = open_review(operator, "Wrong advice")
    click_table(operator, 8)

    replay, worst = operator.session, page.rows[0]
    assert worst.drift == max(row.drift for row in page.rows) > 10
    assert replay.tick == worst.tick and replay.view.start < worst.peak < replay.view.stop
    assert worst.cause in operator.read(view.table) and not view.table.cut_short
    drift = log.read(worst.tick, worst.tick + 1, ["drift"])["drift"].item()
    shown = operator.read(view.plots)
    assert f"{drift:.2f} m | True drift" in shown
    assert page.plotted.values["risk"] == pytest.approx(100 * replay.advice.risk, rel=1e-4)
    assert np.nanmax(page.plotted.envelopes["drift"].maxima) == worst.drift

    over_peak = QPointF(view.plots.place(worst.peak + MINUTE // 2), 60) * view.plots.zoom
    operator.qtbot.mouseMove(view.plots, over_peak.toPoint())
    assert f"Pointer | {to_text(worst.peak)[:16]}" in operator.read(view.plots)

    operator.press(Qt.Key.Key_E)  # The plots follow the keys too.
    operator.settle()
    assert (page.chosen.kind, page.chosen.tick) == ("excursion", replay.tick)
    operator.press(Qt.Key.Key_V)
    assert operator.window.desk.isVisible() and not view.isVisible()


def test_a_heading_sorts_and_a_day_is_shown_whole(operate, log):
    operator = operate(log)
    view, page = open_review(operator)
    click_table(operator, 0)
    assert page.rows == sorted(page.found.incidents, key=lambda row: row.tick)
    for downwards in (False, True):
        click_table(operator, 4)
        warnings = [row.warning for row in page.rows]
        known = sorted((each for each in warnings if each == each), reverse=downwards)
        assert warnings[: len(known)] == known and 0 < len(known) < len(warnings)

    view.table.setFixedHeight(70)  # so that the list is too long, and its scroll bar is used
    operator.read(view.table)
    operator.click(view.table, QPointF(view.table.width() - 6, 60))
    assert to_text(page.rows[-1].tick)[:16] in operator.read(view.table) and view.table.first > 0
    page.list_only("Days")
    click_table(operator, 10)
    day, replay = page.rows[0], operator.session
    assert to_text(day.tick)[:10] in operator.read(view.table)
    assert (replay.view.start, replay.tick, replay.view.stop) == (day.tick, day.peak, day.stop)


def test_chosen_channels_are_remembered_beside_earlier_settings(operate, log, tmp_path):
    earlier = {"format": "dpwatch console settings file", "format_version": 1, "palette": "day"}
    (settings := tmp_path / "console.json").write_text(json.dumps(earlier), encoding="utf-8")
    operator = operate(log, settings=settings)
    view, page = open_review(operator)
    operator.click(view.choose)
    dialog = operator.dialog
    dialog.list.clearSelection()
    dialog.search.setText("gyro 2 heading")
    place = dialog.list.visualItemRect(dialog.items["gyro_2_heading"]).center()
    operator.click(dialog.list.viewport(), QPointF(place))
    assert page.channels == ["gyro_2_heading"]
    dialog.search.clear()
    dialog.list.selectAll()
    assert "At most 16" in dialog.error.text() and page.channels == ["gyro_2_heading"]
    operator.click(dialog.ok)
    operator.window.close()

    again = operate(log, settings=settings)
    view, page = open_review(again)
    click_table(again, 8)
    assert "Gyro 2, heading" in again.read(view.plots) and page.channels == ["gyro_2_heading"]
    assert again.console.preferences.palette == "day"
    again.click(view.suited)
    assert page.channels == list(page.chosen.channels)


def test_a_study_hides_the_list_the_future_the_truth_and_the_risk(operate, log):
    operator = operate(log, log.start + 4 * HOUR - 5 * MINUTE)  # just before the runaway
    operator.console.disclose(Disclosure.ADVICE)
    view, page = open_review(operator)
    assert operator.read(view.table) == "Hidden until the outcome is shown"
    assert [view.tabs.tabText(index) for index in range(len(LISTS))] == list(LISTS)
    assert not {"drift", "risk", "faults"} & set(page.available)

    def top_of_drift_axis():
        operator.read(view.plots)
        return float(next(text for text in view.plots.written if text.isdigit()))

    assert top_of_drift_axis() == 6 and "outcome hidden" in view.plots.written
    operator.press(Qt.Key.Key_O)
    operator.settle()
    assert top_of_drift_axis() > 20 and "Excursion" in operator.read(view.table)
    operator.console.disclose(Disclosure.NONE)
    assert "switched off" in operator.read(view.table)


def test_readings_of_one_quantity_share_an_axis(log):
    names = "drift risk gps_drift thruster_1_order thruster_1_angle_order thruster_1_feedback"
    names += " thruster_2_order heading gyro_heading gyro_1_heading heading_setpoint"
    names += " anemometer_1_speed wind_speed measured_current_speed"
    assert [len(axis) for axis in plots.axes(log, names.split())] == [2, 1, 2, 1, 1, 3, 1, 2, 1]


def inked(values, scale_of, rows=100):
    """Draw one value a column, and return the scale and which pixels have ink, from the foot up."""
    values = np.array(values, np.float32)
    envelope = Envelope(np.arange(len(values)), values, values)
    scale = scale_of([envelope])
    image = scales.trace_image(envelope, np.arange(len(values) + 1.0), scale, rows, 2, "#FFFFFF")
    return scale, np.array(image.constBits()).reshape(rows, len(values), 4)[::-1, :, 3] > 0


def test_a_trace_is_joined_up_reaches_both_ends_and_keeps_its_gaps():
    scale, ink = inked([0, 0, 10, np.nan, 5], lambda each: scales.linear(each, 1, []))
    assert scale[:2] == (0, 10)
    assert ink.sum(axis=0).tolist() == [2, 2, 100, 0, 2] and ink[0, 0] and ink[50, 4]


@pytest.mark.parametrize("turns", [-1, 0, 3])
def test_a_direction_that_passes_north_does_not_cross_the_axis(turns):
    scale, _ = inked(360 * turns + np.array([-4, -1, 2, 4]), lambda each: scales.circular(each, 1))
    assert (scale.label(scale.low), scale.label(scale.high)) == ("356", "004")
    scale, ink = inked(360 * turns + np.arange(0, 800, 9), lambda each: scales.circular(each, 1))
    assert scale.high - scale.low == 360
    assert inked([20, 165, 165, 310], lambda each: scales.circular(each, 1))[0][:2] == (0, 360)
    assert 2 <= ink.sum(axis=0).min() <= ink.sum(axis=0).max() <= 7
