"""A form for any kind of scenario event. It is built from the event's fields."""

from collections.abc import Callable, Collection
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QGridLayout, QWidget

from agent.watchkeeping.wording import field_title
from dpsim.scenario import AnyEvent, SensorEvent
from dpsim.scenario.events import unit_of
from dpsim.settings import validate

from ..drawing.controls import Choice, NumberField, label
from ..drawing.theme import Theme
from ..models.console import Console

_SCHEDULING = ("kind", "after", "at", "per_day", "cut_short")


class EventForm(QWidget):
    """A form for an event of this `kind`. It leaves out the timing, and the fields in `without`."""

    def __init__(
        self, console: Console, theme: Theme, kind: type[AnyEvent], without: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.console, self.theme, self.kind = console, theme, kind
        self.fields: dict[str, QWidget] = {}
        self._readers: dict[str, Callable[[], Any]] = {}
        self._speeds: dict[str, tuple[NumberField, float]] = {}  # each with its maximum in m/s
        self._factor = 1.0  # converts m/s to the operator's unit
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        fields = {n: f for n, f in kind.model_fields.items() if n not in (*_SCHEDULING, *without)}
        for place, name in enumerate(sorted(fields, key=lambda name: name == "duration")):
            self.fields[name] = widget = self._field(name, fields[name])
            widget.setToolTip(fields[name].description or "")
            title = field_title(kind.model_fields["kind"].default, name)
            grid.addWidget(label(title.capitalize()), place, 0)
            grid.addWidget(widget, place, 1)
        self.follow_unit()

    def _field(self, name: str, field: FieldInfo) -> QWidget:
        thrusters = self.console.session.vessel.thrusters
        options: list[tuple[str, Any]]  # the text on show, and the value that it stands for
        if name == "thruster":
            options = [(each.name, number) for number, each in enumerate(thrusters, start=1)]
            options.append(("All", "all"))
        elif name == "sensor" and issubclass(self.kind, SensorEvent):
            sensors = self.console.session.vessel.sensor_groups[self.kind.group]
            options = [(each.name, number) for number, each in enumerate(sensors, start=1)]
            options = [(self.kind.unnamed, None), *options, ("All", "all")]
        elif name == "switchboard":
            boards = dict.fromkeys(each.switchboard for each in thrusters if each.switchboard)
            options = [("None", None), *((board, board) for board in boards)]
        elif field.annotation is bool:
            options = [("No", False), ("Yes", True)]
        elif get_origin(field.annotation) is Literal:
            options = [(word.capitalize(), word) for word in get_args(field.annotation)]
        else:
            return self._number(name, field)
        choice = Choice(self.theme, [text for text, _ in options])
        self._readers[name] = lambda: options[choice.currentIndex()][1]
        return choice

    def _number(self, name: str, field: FieldInfo) -> NumberField:
        bounds = {
            key: getattr(m, key) for m in field.metadata for key in ("ge", "le") if hasattr(m, key)
        }
        unit = unit_of(field)
        decimals = {"°": 0, "": 2}.get(unit, 1)
        number = NumberField(bounds.get("ge", 0), min(bounds["le"], 9999), decimals, unit)
        number.setValue(field.default or 0)
        self._readers[name] = number.value
        if unit == "m/s":
            self._speeds[name] = number, bounds["le"]
            self._readers[name] = lambda: min(round(number.value() / self._factor, 2), bounds["le"])
        elif name == "duration" and field.default is None:
            number.setSpecialValueText("no end")
            number.setValue(10)
            self._readers[name] = lambda: number.value() or None
        return number

    def follow_unit(self) -> None:
        """Show speeds in the operator's unit."""
        factor, unit = self.console.preferences.speeds.shown(1.0)
        if factor != self._factor:
            for number, most in self._speeds.values():
                value = number.value() / self._factor
                number.setMaximum(most * factor)
                number.setValue(value * factor)
                number.set_unit(unit)
            self._factor = factor

    def fill(self, values: dict[str, float]) -> None:
        """Fill in each field that is named in `values`, which are in SI units and degrees."""
        for name, field in self.fields.items():
            if name in values and isinstance(field, NumberField):
                field.setValue(values[name] * (self._factor if name in self._speeds else 1))

    def entered(self) -> AnyEvent:
        """Return the event as entered. A bad entry raises an `InputError`."""
        values = {name: read() for name, read in self._readers.items()}
        if values.get("switchboard"):
            values["thruster"] = None
        return validate(values, self.kind, "The instructor's panel")
