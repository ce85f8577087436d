"""The dialog in which the operator edits the vessel's operating limits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from agent.bridge.limits import QUANTITIES, Limit, OperatingLimits, Priority
from dpsim.settings import validate
from weather_data import InputError

from ..drawing.controls import button, label
from ..models.console import Console
from .dialogs import Dialog


class LimitsDialog(Dialog):
    """The form for the vessel's operating limits, with speeds in the operator's unit."""

    def __init__(self, parent: QWidget, console: Console) -> None:
        vessel = console.session.vessel.name
        text = (
            f"For {vessel}. An empty field raises no alert. The warning limit on position is the "
            "watch circle, which the rings and the advice follow."
        )
        super().__init__(parent, "Operating limits", text)
        self.console = console
        self.fields: dict[tuple[str, str], QLineEdit] = {}
        self._exact: dict[tuple[str, str], float | None] = {}
        grid = QGridLayout()
        for place, (name, (title, unit)) in enumerate(QUANTITIES.items(), start=1):
            _, shown_unit = console.preferences.speeds.shown(1, unit)
            grid.addWidget(label(f"{title}, {shown_unit}"), place, 0)
            for priority in Priority:
                self.fields[name, priority.name.lower()] = field = QLineEdit()
                field.setAlignment(Qt.AlignmentFlag.AlignRight)
                field.setInputMethodHints(Qt.InputMethodHint.ImhFormattedNumbersOnly)
                field.setAccessibleName(f"{title} {priority.name.lower()}")
                grid.addWidget(field, place, priority)
        for priority in Priority:
            heading = label(f"{priority.name.capitalize()} over", "heading")
            grid.addWidget(heading, 0, priority, Qt.AlignmentFlag.AlignRight)
        self.column.addLayout(grid)
        self._fill(console.keeper.limits)
        defaults = OperatingLimits.at_circle(console.session.circle)
        self.offer("Apply", self._apply, button("Defaults", lambda: self._fill(defaults)))

    def _factor(self, name: str) -> float:
        return self.console.preferences.speeds.shown(1.0, QUANTITIES[name].unit)[0]

    def _rounded(self, name: str, value: float) -> float:
        return float(f"{value * self._factor(name):.3g}")

    def _fill(self, limits: OperatingLimits) -> None:
        for (name, level), field in self.fields.items():
            value = self._exact[name, level] = getattr(getattr(limits, name), level)
            field.setText("" if value is None else f"{self._rounded(name, value):g}")

    def _value(self, name: str, level: str) -> float | None:
        text, exact = self.fields[name, level].text().strip(), self._exact[name, level]
        if not text:
            return None
        try:
            typed = float(text.replace(",", "."))
        except ValueError:
            raise InputError(f"{QUANTITIES[name].title}: '{text}' is not a number.") from None
        # The field shows a rounded value. If it was not edited, keep the exact one.
        untouched = exact is not None and typed == self._rounded(name, exact)
        return exact if untouched else typed / self._factor(name)

    def _apply(self) -> None:
        limits = {}
        for name, (title, _) in QUANTITIES.items():
            values = {level: self._value(name, level) for level in Limit.model_fields}
            limits[name] = validate(values, Limit, title)
        self.console.set_limits(OperatingLimits(**limits))
