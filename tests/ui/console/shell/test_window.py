import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton

from agent.watchkeeping.units import SpeedUnit
from ui.console.drawing.pictures import Picture
from weather_data.clock import HOUR, MINUTE

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def assert_nothing_is_clipped(operator):
    window = operator.window
    operator.lay_out()
    window.grab()
    assert window.minimumSizeHint().width() <= window.width()
    assert window.minimumSizeHint().height() <= window.height()
    assert [
        c.cut_short for c in window.findChildren(Picture) if c.isVisible() and c.cut_short
    ] == []
    for control in (*window.findChildren(QPushButton), *window.findChildren(QLabel)):
        if control.isVisible() and not getattr(control, "wordWrap", bool)():
            assert control.width() >= control.sizeHint().width(), control.text()
            assert control.visibleRegion().boundingRect().width() == control.width(), control.text()


@pytest.mark.parametrize("size", [(1366, 697), (3840, 2160)])
def test_nothing_is_clipped_in_replay(operate, log, size):
    operator = operate(log, log.start + 3 * HOUR, size=size)
    assert_nothing_is_clipped(operator)
    operator.session.seek(log.start + 242 * MINUTE)
    for key in (Key.Key_C, Key.Key_T, Key.Key_O):
        operator.press(key)
    operator.read(operator.panel("plot", 1))
    operator.settle()
    assert "Limit from there" in operator.read(operator.panel("plot", 1))
    assert_nothing_is_clipped(operator)
    operator.press(Key.Key_L, Modifier.ControlModifier)
    operator.console.prefer(palette="night")
    assert_nothing_is_clipped(operator)
    assert operator.dialog.height() < size[1]
    operator.click(operator.dialog.cancel)
    operator.leave()
    assert_nothing_is_clipped(operator)


def test_nothing_is_clipped_beside_the_instructor(operate, exercise):
    operator = operate(exercise, size=(1366, 697))
    operator.window.sounder.trouble = "No audio device was found."
    operator.press(Key.Key_F9)
    assert_nothing_is_clipped(operator)
    panel = operator.window.instructor.panel
    for form in panel.forms.values():
        assert isinstance(form.entered(), form.kind)
    panel.kind.setCurrentText("Weather")
    field = panel.form.fields["wave_height"]
    field.selectAll()
    operator.qtbot.keyClicks(field, "3,5\r")
    assert panel.form.entered().wave_height == 3.5


def test_the_study_setting_withholds_on_every_display(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    window, why = operator.window, operator.session.advice.why
    seen = []
    for level in ("none", "advice", "certainty", "explanation"):
        window.menus.actions[f"show {level}"].trigger()
        pictures = (each for each in window.findChildren(Picture) if each.isVisible())
        text = " ".join(map(operator.read, pictures))
        seen.append([part in text for part in ("Time freed", "MAY LEAVE", "Risk of passing", why)])
    assert seen == [[0, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]]


def test_limits_palette_unit_layout_and_recent_logs_are_remembered(operate, log, tmp_path):
    operator = operate(log, log.start + 3 * HOUR, settings := tmp_path / "console.json")
    operator.press(Key.Key_L, Modifier.ControlModifier)
    dialog = operator.dialog
    dialog.fields["wind", "warning"].setText("3,5")
    operator.click(dialog.ok)
    assert "must rise" in dialog.error.text()
    dialog.fields["wind", "caution"].clear()
    operator.click(dialog.ok)
    alerts = operator.panel("alerts")
    assert "Wind over 3.5 kn" in operator.read(alerts)
    operator.click(alerts, alerts.targets()[0])
    assert "acknowledged" in operator.read(alerts)
    operator.press(Key.Key_3)
    operator.press(Key.Key_K, Modifier.ShiftModifier)
    assert "m/s" in operator.read(operator.panel("environment"))
    operator.window.desk.splitters[0].setSizes([700, 300, 300])
    assert operator.window.close()

    again = operate(log, settings=settings)
    preferences, (left, middle, _) = (
        again.console.preferences,
        again.window.desk.splitters[0].sizes(),
    )
    assert (preferences.palette, preferences.speeds) == ("night", SpeedUnit.METRES_PER_SECOND)
    assert again.console.keeper.limits.wind.warning == pytest.approx(3.5 * 0.514444)
    assert preferences.recent == [str(log.path)]
    assert left > 1.5 * middle


def test_a_larger_screen_shows_more(operate, log):
    def shown(size):
        operator = operate(log, log.start + 3 * HOUR, size=size)
        operator.lay_out()
        operator.read(why := operator.panel("why"))
        return len(operator.panel("trends").trends), len(why.written)

    full_hd, larger = shown((1920, 1080)), shown((2560, 1440))
    assert (full_hd[0], larger[0]) == (4, 6) and larger[1] > full_hd[1]


def test_help_lists_every_key_and_fits_the_smallest_screen(operate, log):
    operator = operate(log, size=(1280, 720))
    menus = operator.window.menus
    menus.actions["silence"].setShortcut("Ctrl+9")
    operator.press(Key.Key_F1)
    pages = menus.help.pages
    assert menus.help.height() < 640 and not menus.help.isModal()
    keys = operator.read(pages.stack.currentWidget())
    assert "Ctrl+9 | Silence for 30 seconds" in keys
    for action in menus.actions.values():
        assert (action.text().rstrip(".") in keys.split(" | ")) != action.shortcut().isEmpty()
    for term in ("RETURN NOW", "Risk ring", "Caution", "Wrong advice"):
        assert_nothing_is_clipped(operator)
        pages.next_tab()
        assert term in operator.read(pages.stack.currentWidget())
    assert_nothing_is_clipped(operator)
