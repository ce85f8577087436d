"""The console's buttons, labels and fields. Labels never take a user's text for markup."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QLocale, QSize, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSplitter,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from agent.watchkeeping.units import unit_suffix

from .pen import Pen, Point
from .theme import Theme

Part = QWidget | QBoxLayout | int
Margins = tuple[int, int, int, int]  # left, top, right, bottom

_GLYPHS: dict[str, list[list[Point]]] = {
    "play": [[(-4, -6), (6, 0), (-4, 6)]],
    "pause": [[(x, -6), (x + 3.5, -6), (x + 3.5, 6), (x, 6)] for x in (-5, 1.5)],
    "next": [[(-3, -5), (4, 0), (-3, 5)]],
    "previous": [[(3, -5), (-4, 0), (3, 5)]],
    "step on": [[(-5, -5), (2, 0), (-5, 5)], [(3, -5), (5, -5), (5, 5), (3, 5)]],
    "step back": [[(5, -5), (-2, 0), (5, 5)], [(-3, -5), (-5, -5), (-5, 5), (-3, 5)]],
}


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a plain-text label. `role` picks a style from the theme's style sheet."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ErrorLabel(QLabel):
    """A label that is hidden until it has an error to `tell`."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "error")
        self.hide()

    def tell(self, error: Exception) -> None:
        self.setText(str(error))
        self.show()


def tab_bar(titles: Iterable[str]) -> QTabBar:
    made = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for title in titles:
        made.addTab(title)
    return made


def button(text: str, action: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    """Make a button that calls `action`. `role` picks a style, and `tip` is the tooltip."""
    return _wire(QPushButton(text), action, role, tip)


def _wire(made: QPushButton, action: Callable[[], object], role: str, tip: str) -> QPushButton:
    made.setProperty("role", role)
    made.setToolTip(tip)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so shortcuts still work after a click
    made.clicked.connect(lambda: action())
    return made


class GlyphButton(QPushButton):
    """A button whose symbol is drawn, because no font can be relied on to have them all."""

    def __init__(self, theme: Theme, glyph: str, action: Callable[[], object], tip: str) -> None:
        super().__init__()
        self.theme, self.glyph = theme, glyph
        self.setAccessibleName(tip)
        _wire(self, action, "small", tip)

    def set_glyph(self, glyph: str) -> None:
        if glyph != self.glyph:
            self.glyph = glyph
            self.update()

    def sizeHint(self) -> QSize:
        wide = 44 if self.glyph in ("play", "pause") else 26
        return QSize(self.theme.px(wide), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours = self.theme.colours
        with QPainter(self) as painter:
            pen = Pen(painter, colours)
            with pen.at(self.width() / 2, self.height() / 2, zoom=self.theme.scale):
                for shape in _GLYPHS[self.glyph]:
                    pen.polygon(shape, colours.text if self.isEnabled() else colours.disabled)


class Choice(QComboBox):
    """A drop-down list whose arrow is drawn in the palette's colour."""

    def __init__(self, theme: Theme, options: list[str] | None = None) -> None:
        super().__init__()
        self.theme = theme
        self.addItems(options or [])
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme = self.theme
        with QPainter(self) as painter:
            pen = Pen(painter, theme.colours)
            with pen.at(self.width() - theme.px(11), self.height() / 2, zoom=theme.scale):
                pen.polygon([(-4, -2), (4, -2), (0, 3)], theme.colours.neutral)


class NumberField(QDoubleSpinBox):
    """A field that accepts a decimal point or a decimal comma, so 3,5 is never read as 35."""

    def __init__(self, low: float, high: float, decimals: int = 1, unit: str = "") -> None:
        super().__init__()
        locale = QLocale.c()
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        self.setLocale(locale)
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.set_unit(unit)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def set_unit(self, unit: str) -> None:
        self.setSuffix(unit_suffix(unit))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Select the entry once the click is over, so that typing replaces it."""
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)


def row(*parts: Part, spacing: int = 4, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """Lay `parts` out side by side. A number among them is a gap with that stretch factor."""
    return _fill(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 0, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    """Lay `parts` out from the top down, in the same way as a `row`."""
    return _fill(QVBoxLayout(), parts, spacing, margins)


def _fill(layout: QBoxLayout, parts: Iterable[Part], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if isinstance(part, int):
            layout.addStretch(part)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    """Put handles between `parts`. No part, such as the advice, can be dragged out of view."""
    made = QSplitter(orientation, childrenCollapsible=False)
    for part in parts:
        made.addWidget(part)
    return made


class Styled(QWidget):
    """A widget with the background and border that the theme gives to "panel" or "bar"."""

    def __init__(self, style: str) -> None:
        super().__init__()
        self.setObjectName(style)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
