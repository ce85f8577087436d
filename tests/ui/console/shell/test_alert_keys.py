"""An alert can be answered whatever else is being done."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import QApplication

from agent import Limit, OperatingLimits
from weather_data.clock import HOUR

Key = Qt.Key
THREE_ALARMS = OperatingLimits(**dict.fromkeys(("wind", "waves", "power"), Limit(alarm=0.01)))


def waiting_after(operator, field, key):
    """Press `key` in `field`, and count the alerts that still wait."""
    field.window().activateWindow()
    field.setFocus()
    operator.wait(lambda: QApplication.focusWidget() is field)
    operator.qtbot.keyClick(field, key)
    return sum(alert.waiting for alert in operator.console.keeper.alerts.ordered())


def test_a_acknowledges_from_a_number_field_docked_floating_or_in_a_dialog(operate, exercise):
    operator = operate(exercise)
    operator.console.set_limits(THREE_ALARMS)
    operator.press(Key.Key_F9)
    dock = operator.window.instructor
    dock.panel.kind.setCurrentText("Weather")
    field = dock.panel.form.fields["wave_height"]
    assert waiting_after(operator, field, Key.Key_A) == 2
    dock.to_other_screen()
    assert waiting_after(operator, field, Key.Key_A) == 1
    operator.press(Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    field = operator.dialog.fields["roll", "alarm"]
    assert (waiting_after(operator, field, Key.Key_A), field.text()) == (0, "")


def test_in_a_note_a_is_a_letter_and_f12_acknowledges(operate, log):
    operator = operate(log, log.start + 3 * HOUR)
    operator.console.set_limits(THREE_ALARMS)
    operator.press(Key.Key_B)
    field = operator.dialog.field
    assert (waiting_after(operator, field, Key.Key_A), field.text()) == (3, "a")
    assert waiting_after(operator, field, Key.Key_F12) == 2


def test_the_floating_panel_never_stays_over_acknowledge(operate, exercise):
    operator = operate(exercise)
    dock, acknowledge = operator.window.instructor, operator.window.top_bar.acknowledge
    button = QRect(acknowledge.mapToGlobal(QPoint()), acknowledge.size())
    dock.to_other_screen()
    dock.move(button.topLeft())
    assert dock.frameGeometry().intersects(button)
    operator.wait(lambda: not dock.frameGeometry().intersects(button))
    assert dock.isVisible()
