"""The bar under the desk: play, pause and speed, and in replay all the ways through a log."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from agent.watchkeeping.briefing import duration_text

from ..drawing.canvas import RIGHT, Pen
from ..drawing.controls import Choice, GlyphButton, button, label, row
from ..drawing.pictures import Picture
from ..drawing.theme import Theme
from ..models.console import Console
from ..models.replay import Landmark, Replay
from ..replay.scorecard import ScorecardPicture
from ..replay.timeline import Timeline

_UNLIMITED = 100_000  # pixels


class StatusLine(Picture):
    least = (120, 22)

    def sizeHint(self) -> QSize:
        return QSize(*self.least)

    def subject(self) -> str:
        session = self.console.session
        if self.console.notice or not isinstance(session, Replay):
            return self.console.notice
        if session.selection:
            return f"{duration_text(session.selection[1] - session.selection[0])} selected"
        return f"{session.title}  ·  {duration_text(round(session.view.width))} in view"

    def draw(self, pen: Pen, width: float, height: float) -> None:
        ink = pen.colours.accent if self.console.notice else pen.colours.muted
        pen.text((6, 0, width - 12, height), self.subject(), 12, ink, RIGHT)


class Transport(QWidget):
    """Its buttons stand for `actions` of the menus, whose keys their tips name."""

    def __init__(self, console: Console, theme: Theme, actions: dict[str, QAction]) -> None:
        super().__init__()
        self.console, self.theme, self._actions = console, theme, actions
        self.setObjectName("panel")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.buttons: dict[str, QPushButton] = {}
        self.play = self._glyph("play", "play")
        self.speed = Choice(theme)
        self.speed.setToolTip("Speed")
        self.speed.activated.connect(lambda i: console.session.set_speed(console.session.SPEEDS[i]))
        self.timeline, self.scorecard = Timeline(console, theme), ScorecardPicture(console, theme)
        self.status = StatusLine(console, theme)
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

        steps = [self._glyph("step back", "step back"), self._glyph("step on", "step on")]
        tools: list[QWidget] = [self._text("Go to", "go to")]
        for landmark in (Landmark.EXCURSION, Landmark.MISS, Landmark.RECALL):
            tools.append(label(f"   {landmark.capitalize()}", "note"))
            tools += [self._glyph(way, f"{way} {landmark}") for way in ("previous", "next")]
        tools += [
            label("  "),
            self._text("Show outcome", "outcome"),
            self._text("Bookmark", "bookmark"),
        ]
        tools += [self._text("Export", "export"), self._text("Whole log", "whole log")]
        live = [self._text("Instructor", "instructor"), self._text("Save run", "save log")]
        self._replay_parts = [*steps, *tools, self.timeline, self.scorecard]
        self._live_parts = live
        self._shape: object = None

        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 4, 4)
        column.setSpacing(3)
        column.addLayout(
            row(steps[0], self.play, steps[1], self.speed, *tools, *live, self.status, spacing=3)
        )
        pictures = row(self.timeline, self.scorecard)
        pictures.setStretch(0, 39)
        pictures.setStretch(1, 10)
        column.addLayout(pictures, 1)
        self._fit_session()
        console.session_replaced.observe(self._fit_session)
        console.changed.observe(self._refresh)

    def _bind(self, name: str, make: Callable[[Callable[[], None], str], QPushButton]) -> None:
        action = self._actions[name]
        keys = action.shortcut().toString()
        tip = action.text().replace("&", "").rstrip(".") + (f" ({keys})" if keys else "")
        self.buttons[name] = made = make(action.trigger, tip)
        made.setCheckable(action.isCheckable())

    def _glyph(self, glyph: str, name: str) -> QPushButton:
        self._bind(name, lambda trigger, tip: GlyphButton(self.theme, glyph, trigger, tip))
        return self.buttons[name]

    def _text(self, text: str, name: str) -> QPushButton:
        self._bind(name, lambda trigger, tip: button(text, trigger, "small", tip))
        return self.buttons[name]

    def _fit_session(self) -> None:
        session = self.console.session
        self.speed.clear()
        self.speed.addItems([f"{speed}\N{MULTIPLICATION SIGN}" for speed in session.SPEEDS])

    def _refresh(self) -> None:
        session = self.console.session
        replay = isinstance(session, Replay)
        full = replay and self.console.keeper.absence is None  # the away view stays simple
        if (shape := (replay, full, self.theme.scale)) != self._shape:
            self._shape = shape
            for part in self._replay_parts:
                part.setVisible(full)
            for part in self._live_parts:
                part.setVisible(not replay)
            self.setMaximumHeight(
                _UNLIMITED if full else self.speed.sizeHint().height() + self.theme.px(10)
            )
        assert isinstance(self.play, GlyphButton)
        self.play.set_glyph("pause" if session.playing else "play")
        self.speed.setCurrentIndex(session.SPEEDS.index(session.speed))
        for name, made in self.buttons.items():
            made.setChecked(self._actions[name].isChecked())
            made.setEnabled(self._actions[name].isEnabled())
