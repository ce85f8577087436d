"""The review, which takes the desk's place: the list of incidents above the plots."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from weather_data import InputError

from ..drawing.controls import Styled, button, column, label, row, splitter, tab_bar
from ..drawing.theme import Theme
from ..models import plots
from ..models.console import Console
from ..models.review import KINDS, LISTS, ReviewPage
from ..replay.incident_table import IncidentTable
from ..replay.plots import ChannelPlots
from .dialogs import Dialog


class ReviewView(QWidget):
    def __init__(self, console: Console, theme: Theme) -> None:
        super().__init__()
        self.console, self.theme = console, theme
        self.tabs = tab_bar(LISTS)
        self.tabs.tabBarClicked.connect(self._list)
        self.note = label(role="note")
        self.suited = button(
            "Suit the incident",
            self._switch,
            "small",
            "Plot the channels that explain the incident",
        )
        self.suited.setCheckable(True)
        self.choose = button("Channels...", self._choose, "small", "Choose the channels to plot")
        self.table, self.plots = IncidentTable(console, theme), ChannelPlots(console, theme)
        heading = row(self.tabs, 1, self.note, self.suited, self.choose, margins=(0, 2, 4, 0))
        above, below = Styled("panel"), Styled("panel")
        above.setLayout(column(heading, self.table, margins=(1, 1, 1, 1)))
        below.setLayout(column(self.plots, margins=(6, 4, 4, 2)))  # in line with the timeline
        self.split = splitter(Qt.Orientation.Vertical, above, below)
        self.setLayout(column(self.split))
        self._counted: object = None
        console.changed.observe(self._refresh)

    @property
    def page(self) -> ReviewPage:
        assert self.console.review is not None
        return self.console.review

    def reset(self) -> None:
        """Give the list and the plots their default heights."""
        self.split.setSizes([17_500, 35_000])

    def _list(self, index: int) -> None:
        if index >= 0:
            self.page.list_only(LISTS[index])

    def _switch(self) -> None:
        self.page.use_own_channels(not self.console.preferences.own_channels)

    def _choose(self) -> None:
        ChannelDialog(self.window(), self.page, self.theme)

    def _refresh(self) -> None:
        if not self.console.reviewing:
            return
        page = self.page
        self.tabs.setCurrentIndex(LISTS.index(page.listing))
        self.suited.setChecked(not self.console.preferences.own_channels)
        done = page.replay.surveyed[1].progress if page.replay.surveyed else 0
        note = f"{done:.0%} of the log searched" if page.replay.surveying else page.replay.caveat
        self.note.setText(f"{note}  ")
        if (state := (page, page.revision, page.withheld)) != self._counted:
            self._counted, found = state, None if page.withheld else page.found
            counts = Counter(each.kind for each in found.incidents) if found else None
            for title, kind in KINDS.items():
                count = "" if counts is None else f"  {counts[kind]:,}"
                self.tabs.setTabText(LISTS.index(title), title + count)


class ChannelDialog(Dialog):
    """Every channel of the log, to pick with a click or Space. The plots behind follow at once."""

    def __init__(self, parent: QWidget, page: ReviewPage, theme: Theme) -> None:
        super().__init__(parent, "Channels to plot", "")
        self._page, log = page, page.replay.log
        self.search = QLineEdit(placeholderText="Search")
        self.list = QTreeWidget(columnCount=4)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setSelectionMode(QTreeWidget.SelectionMode.MultiSelection)
        self.items: dict[str, QTreeWidgetItem] = {}
        for name in dict.fromkeys([*page.channels, *page.available]):
            texts = ["", plots.title(log, name), name, plots.meaning(log, name)]
            self.items[name] = item = QTreeWidgetItem(self.list, texts)
            for place in (2, 3):
                item.setForeground(place, QColor(theme.colours.muted))
        self._mark()
        self.list.setColumnWidth(0, theme.px(22))
        for place in (1, 2):
            self.list.resizeColumnToContents(place)
        self.list.itemSelectionChanged.connect(self._apply)
        self.search.textChanged.connect(self._filter)
        self.column.addWidget(self.search)
        self.column.addWidget(self.list)
        self.resize(parent.width() * 3 // 5, parent.height() * 2 // 3)
        self.offer("Close", None, button("Clear", self.list.clearSelection))
        self.search.setFocus()

    def _mark(self) -> None:
        shown = self._page.channels
        with QSignalBlocker(self.list):
            for name, item in self.items.items():
                item.setSelected(name in shown)
                item.setText(0, "\N{BULLET}" * (name in shown))

    def _apply(self) -> None:
        self.error.hide()
        try:
            self._page.plot([name for name, item in self.items.items() if item.isSelected()])
        except InputError as error:
            self.error.tell(error)
        self._mark()

    def _filter(self, text: str) -> None:
        for item in self.items.values():
            words = " ".join(map(item.text, range(item.columnCount()))).lower()
            item.setHidden(not all(word in words for word in text.lower().split()))
