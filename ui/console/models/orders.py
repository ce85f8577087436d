"""The operator's controls: an order is proposed, may be amended, and counts once confirmed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent.watchkeeping.drill import journal_entry
from agent.watchkeeping.orders import Orders, Proposal, alert_source, in_words
from agent.watchkeeping.readings import Readings
from weather_data import InputError

from .live import Live
from .signals import Signal

if TYPE_CHECKING:
    from .console import Console


class OrderDesk:
    """Holds the one proposal that waits for the operator's confirmation."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.proposal: Proposal | None = None
        self.draft: Orders = ()  # the chosen option, as the operator has amended it
        self.proposed: Signal[[Proposal]] = Signal()

    @property
    def available(self) -> bool:
        """Whether orders can be given: in a live run with readings, and from the desk."""
        console = self._console
        at_desk = console.keeper.absence is None
        return isinstance(console.session, Live) and console.readings is not None and at_desk

    def propose(self, make: Callable[[Readings], Proposal]) -> None:
        """Offer the proposal that `make` gives for the present readings, in place of any other."""
        if self.available and (readings := self._console.readings):
            self.proposal = make(readings)
            self.draft = next(iter(self.proposal.options.values()))
            self.proposed(self.proposal)

    def cancel(self) -> None:
        self.proposal, self.draft = None, ()

    def confirm(self) -> None:
        """Give the drafted orders. If one is refused, none is given: that is an `InputError`."""
        console, orders = self._console, self.draft
        if not (orders and self.available and (readings := console.readings)):
            raise InputError("No order can be given just now.")
        console.live.give(orders)
        console.keeper.presence.seen()
        alerted = {alert.source for alert in console.keeper.alerts.ordered()}
        for order in orders:
            event, detail = journal_entry(order)
            if (source := alert_source(order)) in alerted:
                console.journal.act(event, detail, answers=source)
            else:
                console.journal.follow_advice(event, detail)
        waits = "" if console.session.playing else " It takes effect when the run goes on."
        console.show_notice(f"Ordered: {in_words(orders, readings)}.{waits}")
        self.cancel()
