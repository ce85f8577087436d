"""The bar above the desk, and the bar with the playback controls below it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenuBar, QPushButton, QSizePolicy, QWidget

from agent.watchkeeping.units import duration_text
from weather_data import clock

from ..drawing.controls import Choice, GlyphButton, Styled, button, column, label, row
from ..drawing.pen import RIGHT, Pen
from ..drawing.pictures import Picture
from ..drawing.theme import Theme
from ..models.console import Console
from ..models.following import Following
from ..models.replay import Landmark, Replay
from ..panels.alerts import alert_states, draw_alert
from ..replay.scorecard import ScorecardPicture
from ..replay.timeline import Timeline


class Banner(Picture):
    """The vessel's name, the mode and speed, the time, and the most urgent alert."""

    min_size = (620, 38)

    def sizeHint(self) -> QSize:
        return QSize(*self.min_size) * self.theme.scale

    def depends_on(self) -> object:
        session = self.console.session
        return session.frame.tick, session.playing, session.speed, alert_states(self.console)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        session, colours = self.console.session, pen.colours
        alert_width = max(300, min(460, width - 420))
        room = width - alert_width - 190
        mode = "REPLAY" if isinstance(session, Replay) else "LIVE SIMULATION"
        mode += " OF A REAL SHIP" * bool(session.caveat)
        pace = f"{session.speed}\N{MULTIPLICATION SIGN}" if session.playing else "PAUSED"
        if isinstance(session, Following):
            mode, pace = "REAL SHIP", session.title
        middle = height / 2
        pen.text((12, middle - 17, room, 19), session.vessel.name, 14, bold=True)
        pen.text((12, middle + 1, room, 15), f"{mode}  ·  {pace}", 11, colours.accent)
        date, time = clock.to_text(session.frame.tick).split()
        left = width - alert_width - 178
        pen.text((left, middle - 15, 68, 15), date, 12, colours.neutral, RIGHT)
        pen.text((left, middle, 68, 15), "UTC", 11, colours.muted, RIGHT)
        wide = pen.text((left + 76, 0, 92, height), time, 21, bold=True)
        if session.frame.tick % clock.SECOND and not session.playing:
            pen.text((left + 76 + wide, 3, 14, height), ".5", 13, colours.neutral)
        box = (width - alert_width, middle - 15, alert_width - 2, 30)
        alerts = self.console.keeper.alerts.ordered()
        waiting = alerts and alerts[0].waiting
        edge = colours.of(alerts[0].priority)[0] if waiting else colours.divider
        pen.box(box, colours.panel, edge, 4)
        inside = (box[0] + 8, box[1], box[2] - 16, box[3])
        if alerts:
            draw_alert(pen, inside, alerts[0], self.console.lit(alerts[0]), 14)
        else:
            pen.text(inside, "No alerts", 13, colours.muted)


class TopBar(Styled):
    """The bar that is always in view: the menus, the banner and the buttons for alerts."""

    def __init__(self, console: Console, theme: Theme, test_sound: Callable[[], None]) -> None:
        super().__init__("bar")
        self.console = console
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.menus = QMenuBar()
        self.menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.banner = Banner(console, theme)
        self.acknowledge = button(
            "Acknowledge", console.acknowledge, tip="Acknowledge the first alert (A)"
        )
        self.silence = button(
            "Silence", console.silence, tip="Silence the alerts for 30 seconds (S)"
        )
        self.no_sound = button("No sound", test_sound, "caution", "Alerts cannot be heard. Why?")
        self.no_sound.hide()
        parts = self.menus, self.banner, self.acknowledge, self.silence, self.no_sound
        self.setLayout(row(*parts, margins=(4, 1, 6, 2)))
        console.changed.observe(self._refresh)

    def _refresh(self) -> None:
        alerts = self.console.keeper.alerts.ordered()
        self.acknowledge.setEnabled(any(alert.waiting for alert in alerts))
        self.silence.setEnabled(self.console.tone is not None)
        self.silence.setVisible(self.console.keeper.audible)
        self.no_sound.setVisible(not self.console.keeper.audible)


_UNLIMITED = 100_000  # pixels


class StatusLine(Picture):
    """The latest notice, or else a feed's status, or the time that replay has in view."""

    min_size = (120, 22)

    def sizeHint(self) -> QSize:
        return QSize(*self.min_size)

    def depends_on(self) -> str:
        session = self.console.session
        if isinstance(session, Following):
            return self.console.notice or session.status
        if self.console.notice or not isinstance(session, Replay):
            return self.console.notice
        if session.selection:
            return f"{duration_text(session.selection[1] - session.selection[0])} selected"
        return f"{self.console.title}  ·  {duration_text(round(session.view.width))} in view"

    def draw(self, pen: Pen, width: float, height: float) -> None:
        ink = pen.colours.accent if self.console.notice else pen.colours.muted
        pen.text((6, 0, width - 12, height), self.depends_on(), 12, ink, RIGHT)


class Transport(Styled):
    """Play, pause and speed, and in replay the timeline and the buttons to move through the log.

    Each button triggers one of the menus' `actions`, and its tooltip names that action's key.
    """

    def __init__(self, console: Console, theme: Theme, actions: dict[str, QAction]) -> None:
        super().__init__("panel")
        self.console, self.theme, self._actions = console, theme, actions
        self.buttons: dict[str, QPushButton] = {}
        self.play = self._button("play", glyph="play")
        self.speed = Choice(theme)
        self.speed.setToolTip("Speed")
        self.speed.activated.connect(lambda i: console.session.set_speed(console.session.SPEEDS[i]))
        self.timeline, self.scorecard = Timeline(console, theme), ScorecardPicture(console, theme)
        self.status = StatusLine(console, theme)
        self.status.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

        steps = [self._button(name, glyph=name) for name in ("step back", "step on")]
        tools: list[QWidget] = [self._button("go to", "Go to")]
        for landmark in (Landmark.EXCURSION, Landmark.MISS, Landmark.RECALL):
            tools.append(label(f"   {landmark.capitalize()}", "note"))
            tools += [self._button(f"{way} {landmark}", glyph=way) for way in ("previous", "next")]
        tools += [label("  "), self._button("review", "Review")]
        tools.append(self._button("outcome", "Show outcome"))
        tools += [self._button(n, n.capitalize()) for n in ("bookmark", "export", "whole log")]
        self._live_parts = [
            self._button("instructor", "Instructor"),
            self._button("save log", "Save run"),
            self._button("debrief", "Debrief"),
        ]
        setpoint = self._button("setpoint", "Set the setpoint")
        self._replay_parts = [*steps, *tools, self.timeline, self.scorecard]
        self._shape: object = None

        playback = steps[0], self.play, steps[1], self.speed
        controls = row(*playback, *tools, *self._live_parts, setpoint, self.status, spacing=3)
        pictures = row(self.timeline, self.scorecard)
        pictures.setStretch(0, 39)
        pictures.setStretch(1, 10)
        self.setLayout(layout := column(controls, pictures, spacing=3, margins=(6, 4, 4, 4)))
        layout.setStretchFactor(pictures, 1)
        self._list_speeds()
        console.session_replaced.observe(self._list_speeds)
        console.changed.observe(self._refresh)

    def _button(self, name: str, text: str = "", glyph: str = "") -> QPushButton:
        """Make the button for the menu command `name`, showing either `text` or a `glyph`."""
        action = self._actions[name]
        keys = action.shortcut().toString()
        tip = action.text().rstrip(".") + (f" ({keys})" if keys else "")
        if glyph:
            self.buttons[name] = GlyphButton(self.theme, glyph, action.trigger, tip)
        else:
            self.buttons[name] = button(text, action.trigger, "small", tip)
        self.buttons[name].setCheckable(action.isCheckable())
        return self.buttons[name]

    def _list_speeds(self) -> None:
        session = self.console.session
        self.speed.clear()
        self.speed.addItems([f"{speed}\N{MULTIPLICATION SIGN}" for speed in session.SPEEDS])

    def _refresh(self) -> None:
        session = self.console.session
        replay, following = isinstance(session, Replay), isinstance(session, Following)
        full = replay and self.console.keeper.absence is None  # the away view stays simple
        if (shape := (type(session), full, self.theme.scale)) != self._shape:
            self._shape = shape
            for part in self._replay_parts:
                part.setVisible(full)
            for part in self._live_parts:
                part.setVisible(not (replay or following))
            for part in self.play, self.speed:
                part.setVisible(not following)
            self.buttons["setpoint"].setVisible(following)
            self.setMaximumHeight(
                _UNLIMITED if full else self.speed.sizeHint().height() + self.theme.px(10)
            )
        assert isinstance(self.play, GlyphButton)
        self.play.set_glyph("pause" if session.playing else "play")
        self.speed.setCurrentIndex(session.SPEEDS.index(session.speed))
        for name, made in self.buttons.items():
            made.setChecked(self._actions[name].isChecked())
            made.setEnabled(self._actions[name].isEnabled())
