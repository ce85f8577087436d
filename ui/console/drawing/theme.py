"""The colours, fonts and scale that every widget draws with."""

from string import Template
from typing import get_args

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QBoxLayout, QDialog, QGridLayout, QWidget

from agent.bridge.limits import Priority

from ..models.preferences import PaletteName

# Everything is laid out for the usable part of a 1366 x 768 screen, and scaled from there.
DESIGN_WIDTH, DESIGN_HEIGHT = 1366, 720
# Beyond 1920 x 1080, text grows by only this share, and the rest is room for the panels.
_FULL_HD_SCALE, _GROWTH_BEYOND = 1.4, 0.2
FAMILIES = ["Noto Sans", "Segoe UI", "Helvetica Neue", "Liberation Sans", "DejaVu Sans"]

# $name is a colour of the palette; ${u8} is 8 design pixels.
_STYLE = Template("""
* { font-size: ${u13}; color: $text; }
QMainWindow, #desk { background: $backdrop; }
QDialog, QDockWidget, QMenu, QToolTip, QAbstractItemView { background: $panel; }
#bar { background: $bar; border-bottom: ${u1} solid $divider; }
#panel { background: $panel; border: ${u1} solid $divider; border-radius: ${u6}; }
#order { background: $bar; border: ${u1} solid $accent_soft; border-radius: ${u6}; }
QLabel[role="note"] { color: $muted; font-size: ${u12}; }
QLabel[role="heading"] { color: $neutral; font-size: ${u12}; font-weight: 600; }
QLabel[role="title"] { font-size: ${u17}; font-weight: 600; }
QLabel[role="error"] { color: $warning_text; font-size: ${u12}; }
QSplitter::handle, QMainWindow::separator { background: $backdrop; width: ${u4}; height: ${u4}; }
QScrollArea, QScrollArea > QWidget > QWidget { background: $panel; border: none; }
#instructor > QScrollArea, #instructor > #bar { border: ${u1} solid $frame; }
QToolTip { border: ${u1} solid $frame; padding: ${u4}; }

QTabBar::tab { background: transparent; color: $muted; font-size: ${u12}; font-weight: 600;
  padding: ${u5} 0 ${u3} 0; margin: 0 ${u4} 0 ${u12}; border-bottom: ${u2} solid transparent; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent_soft; }
QTabBar::tab:only-one { color: $neutral; border-bottom-color: transparent; }

QPushButton { background: $face; border: ${u1} solid $frame; border-radius: ${u4};
  padding: ${u5} ${u10}; }
QPushButton:hover, QPushButton:focus { border-color: $accent_soft; outline: none; }
QPushButton:pressed, QPushButton:checked { background: $accent_faint; border-color: $accent_soft; }
QPushButton:disabled { color: $disabled; background: transparent; border-color: $divider; }
QPushButton:default { border-color: $accent_soft; }
QPushButton::menu-indicator { width: 0; }
QPushButton[role="large"] { font-size: ${u16}; font-weight: 600; padding: ${u9} ${u24}; }
QPushButton[role="huge"] { font-size: ${u24}; font-weight: 600; padding: ${u14} ${u48}; }
QPushButton[role="caution"] { background: $doubt; border: ${u2} solid $caution; font-weight: 600;
  padding: ${u4} ${u6}; }
QPushButton[role="small"] { font-size: ${u12}; padding: ${u3} ${u7}; }

QLineEdit, QAbstractSpinBox, QComboBox { background: $section; border: ${u1} solid $frame;
  border-radius: ${u4}; padding: ${u3} ${u6}; selection-background-color: $accent_faint;
  selection-color: $text; }
QLineEdit:focus, QAbstractSpinBox:focus, QComboBox:focus { border-color: $accent_soft; }
QAbstractSpinBox:disabled, QComboBox:disabled { color: $disabled; border-color: $divider; }
QComboBox::drop-down { border: none; width: ${u16}; }
QAbstractItemView { selection-background-color: $accent_faint; selection-color: $text; }

QFileDialog QToolButton { background: $muted; border-radius: ${u4}; padding: ${u3}; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }

QMenuBar { background: transparent; }
QMenuBar::item { padding: ${u6} ${u8}; background: transparent; color: $neutral; }
QMenuBar::item:selected, QMenu::item:selected { background: $accent_faint; color: $text; }
QMenu { border: ${u1} solid $frame; padding: ${u4}; }
QMenu::item { padding: ${u5} ${u24} ${u5} ${u12}; }
QMenu::item:disabled { color: $disabled; }
QMenu::separator { height: 1px; background: $divider; margin: ${u4} 0; }

QScrollBar:vertical { background: transparent; width: ${u8}; }
QScrollBar::handle:vertical { background: $frame; border-radius: ${u3}; min-height: ${u24};
  margin: 1px; }
QScrollBar::add-line, QScrollBar::sub-line { height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
""")


def font(size: float, bold: bool = False) -> QFont:
    """Return the console's font, `size` pixels high."""
    chosen = QFont(FAMILIES)
    chosen.setPixelSize(round(size))
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    # Hinting would distort text that is scaled.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return chosen


class Theme:
    """The present palette (`colours`), and the screen pixels per design pixel (`scale`)."""

    def __init__(self) -> None:
        self.colours = PALETTES["dusk"]
        self.scale = 0.0

    def fit(self, window: QWidget, palette: str, width: int, height: int) -> bool:
        """Style `window` for this palette and size in pixels. Return whether anything changed."""
        filling = min(width / DESIGN_WIDTH, height / DESIGN_HEIGHT)
        wanted = min(filling, _FULL_HD_SCALE + _GROWTH_BEYOND * (filling - _FULL_HD_SCALE))
        scale = max(0.8, int(20 * wanted + 0.3) / 20)
        if (PALETTES[palette], scale) == (self.colours, self.scale):
            return False
        self.colours, self.scale = PALETTES[palette], scale
        lengths = {f"u{n}": f"{self.px(n)}px" for n in range(49)}
        window.setPalette(self._qt_palette())
        window.setStyleSheet(_STYLE.substitute(vars(self.colours), **lengths))
        self.space(window)
        return True

    def space(self, widget: QWidget) -> None:
        """Scale the margins and gaps within `widget`, which were given in design pixels."""
        for layout in widget.findChildren(QBoxLayout) + widget.findChildren(QGridLayout):
            owner = layout.parentWidget()
            if owner is None or isinstance(owner.window(), QDialog):  # spaced by font size
                continue
            if layout.property("design") is None:
                edges = layout.contentsMargins()
                sides = [edges.left(), edges.top(), edges.right(), edges.bottom()]
                layout.setProperty("design", [*sides, max(0, layout.spacing())])
            *margins, gap = map(self.px, layout.property("design"))
            layout.setContentsMargins(*margins)
            layout.setSpacing(gap)

    def px(self, design_pixels: float) -> int:
        """Convert design pixels to screen pixels."""
        return round(design_pixels * self.scale)

    def _qt_palette(self) -> QPalette:
        """Return colours for what a style sheet cannot set: arrows, ticks and placeholders."""
        colours = self.colours
        palette = QPalette(QColor(colours.face), QColor(colours.panel))
        for role in ("WindowText", "Text", "ButtonText"):
            palette.setColor(QPalette.ColorRole[role], QColor(colours.text))
        palette.setColor(QPalette.ColorRole.PlaceholderText, QColor(colours.muted))
        return palette


class Palette:
    """The colours for day, dusk or night. They are OpenBridge's (Ocean Industries Concept Lab)."""

    def __init__(self, name: PaletteName) -> None:
        def pick(day: str, dusk: str, night: str) -> str:
            return {"day": day, "dusk": dusk, "night": night}[name]

        self.backdrop = pick("#E0E0E0", "#0F0F0F", "#000000")
        self.panel = pick("#F7F7F7", "#1F1F1F", "#000000")
        self.bar = pick("#FCFCFC", "#2E2E2E", "#000000")
        self.section = pick("#F0F0F0", "#262626", "#000000")
        self.divider = pick("#DDDDDD", "#373737", "#271B10")
        self.text = pick("#1F1F1F", "#E9E9E9", "#EAA75E")
        self.neutral = pick("#535353", "#B0B0B0", "#C78842")
        self.muted = pick("#707070", "#8C8C8C", "#9C6A34")
        self.disabled = pick("#BEBEBE", "#505050", "#48341F")
        self.accent = pick("#1D3C67", "#B1D6FF", "#58C8A2")
        self.accent_soft = pick("#2D548B", "#84B3EF", "#38A784")
        self.accent_faint = pick("#9CC1F5", "#3D526D", "#10211A")
        self.face = pick("#FFFFFF", "#363636", "#000000")  # the face of an instrument
        self.frame = pick("#BEBEBE", "#5E5E5E", "#78532C")
        self.good = pick("#008300", "#198100", "#008800")
        self.stay = pick("#2D548B", "#84B3EF", "#C78842")  # at night, the accent looks too green
        self.caution = pick("#FFDB42", "#FFCC16", "#897300")
        self.warning = pick("#FE9413", "#FA7D00", "#BA5A00")
        self.alarm = pick("#E30019", "#E1000E", "#E90F20")
        self.warning_text = pick("#BE4E00", "#FF963D", "#E67800")
        self.on_good = pick("#FFFFFF", "#FFFFFF", "#000000")
        self.on_caution = pick("#3D3D3D", "#252525", "#000000")
        self.on_warning = pick("#1A1A1A", "#000000", "#000000")
        self.on_alarm = pick("#FFFFFF", "#FFFFFF", "#000000")
        self.doubt = pick("#FDF2A5", "#3B2A00", "#181300")  # behind a doubtful value
        self.invalid = pick("#FFD2CB", "#620000", "#620000")  # behind an unusable value
        # The timeline's lanes. At night, when all text is amber, only a warning there is amber.
        self.lane_drift = pick(self.muted, self.muted, "#286550")
        self.lane_stay = pick(self.stay, self.stay, "#3D526D")
        self.lane_warning = pick(self.warning, self.warning, self.warning_text)
        # The channels on one axis of a plot. None is the colour of an alert.
        second, third = pick("#A0479E", "#DFA0DD", "#6F8FC0"), pick("#5A8F7B", "#8CC9B0", "#96688F")
        self.traces = self.accent_soft, second, third
        self.drift_classes = self.accent_soft, self.warning, self.alarm

    def of(self, priority: Priority) -> tuple[str, str]:
        """Return the colour of an alert of this priority, and the colour of text on top of it."""
        name = priority.name.lower()
        return getattr(self, name), getattr(self, f"on_{name}")


PALETTES = {name: Palette(name) for name in get_args(PaletteName)}
