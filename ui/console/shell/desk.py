"""The desk: the panels in resizable columns, with the briefing and the order form over them."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from ..drawing.controls import Styled, column, row, splitter, tab_bar
from ..drawing.theme import Theme
from ..live.order_form import OrderBar, OrderForm
from ..models.console import Console
from ..models.live import Live
from ..models.replay import Replay
from ..panels import COLUMNS, PANELS
from .away import BriefingCard


class Slot(Styled):
    """A frame for one panel, or for several as tabs. Each panel comes with its title."""

    def __init__(self, panels: list[tuple[str, QWidget]]) -> None:
        super().__init__("panel")
        self.tabs = tab_bar(title for title, _ in panels)
        self.stack = QStackedWidget()
        self.column = column(row(self.tabs, 1), self.stack, margins=(1, 1, 1, 1))
        self.setLayout(self.column)
        for _, panel in panels:
            self.stack.addWidget(panel)
        self.tabs.setVisible(any(title for title, _ in panels))
        self.tabs.currentChanged.connect(self.stack.setCurrentIndex)

    def next_tab(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())


class Desk(QWidget):
    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console, self.theme = console, theme
        self.slots: dict[str, Slot] = {}
        columns = [splitter(Qt.Orientation.Vertical) for _ in COLUMNS]
        for down, names in zip(columns, COLUMNS, strict=True):
            for name in names:
                kinds = [kind for kind, slot in PANELS if slot == name]
                self.slots[name] = Slot([(kind.title, kind(console, theme)) for kind in kinds])
                down.addWidget(self.slots[name])
        across = splitter(Qt.Orientation.Horizontal, *columns)
        self.splitters = [across, *columns]
        self.setLayout(column(across))
        self.briefing = BriefingCard(console, theme)
        self.briefing.setParent(self)
        self.briefing.hide()
        self.order_bar, self.order_form = OrderBar(console), OrderForm(console, theme)
        self.slots["plot"].column.addWidget(self.order_bar)
        self.order_form.setParent(self)
        self.order_form.hide()
        self.reset()
        self._fit_session()
        console.session_replaced.observe(self._fit_session)
        console.changed.observe(self._place_cards)
        console.orders.proposed.observe(lambda _: self._place_cards())

    def _fit_session(self) -> None:
        replay = isinstance(self.console.session, Replay)
        self.order_bar.setVisible(isinstance(self.console.session, Live))
        for slot in self.slots.values():
            for index in range(slot.stack.count()):
                replay_only = getattr(slot.stack.widget(index), "replay_only", False)
                slot.tabs.setTabVisible(index, replay or not replay_only)
            slot.tabs.updateGeometry()

    def reset(self) -> None:
        """Give every column and slot its default size."""
        # Qt takes sizes that are far larger than the screen as proportions.
        self.splitters[0].setSizes([35_000, 33_000, 32_000])
        for down, slots in zip(self.splitters[1:], COLUMNS, strict=True):
            down.setSizes([100 * share for share in slots.values()])

    def _place_cards(self) -> None:
        height = self.briefing.design_height()
        self.briefing.setVisible(height > 0 and self.order_form.isHidden())
        if height:
            self.briefing.min_size = (self.briefing.min_size[0], height)
            self._cover_trends(self.briefing, self.theme.px(height))
        if not self.order_form.isHidden():
            needed = self.order_form.heightForWidth(self.slots["trends"].width())
            self._cover_trends(self.order_form, needed)

    def _cover_trends(self, card: QWidget, height: int) -> None:
        """Lay `card` over the trends. If it needs a greater `height`, it grows upwards."""
        under = self.slots["trends"]
        corner = under.mapTo(self, QPoint(0, under.height()))
        tall = min(max(height, under.height()), corner.y())
        card.setGeometry(corner.x(), corner.y() - tall, under.width(), tall)
        card.raise_()
