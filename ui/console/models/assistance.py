"""What the desk shows of what would help, given the study's condition and the answer's age."""

from typing import TYPE_CHECKING

from agent.watchkeeping import prompts
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.prompts import Prompt
from agent.watchkeeping.readings import Readings
from agent.watchkeeping.units import duration_text
from weather_data.clock import MINUTE

from .look_ahead import FASTEST, FRESH_TICKS, Outlook

if TYPE_CHECKING:
    from .console import Console

_WORKING = "Working out what would help..."
_TOO_FAST = "Slow down to see what would help."


class Assistance:
    """The one way by which panels reach what would help, so that a study can withhold all of it."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.prompt: Prompt | None = None  # It has a proposal only if that can be ordered.
        self._recorded: object = ""

    @property
    def disclosed(self) -> bool:
        return self._console.keeper.disclosure >= Disclosure.EXPLANATION

    @property
    def outlook(self) -> Outlook | None:
        return self._console.session.outlook if self.disclosed else None

    @property
    def age(self) -> str:
        """How old the outlook is, as in "3 min ago". It is empty while the outlook is fresh."""
        if (outlook := self.outlook) is None:
            return ""
        then, now = outlook.advice, self._console.session.advice
        ticks = now.tick - then.tick
        if ticks > FRESH_TICKS:
            return f"{duration_text(round(ticks / MINUTE) * MINUTE)} ago"
        # A guard that has tripped since then is something that the outlook does not know of.
        return "A moment ago" if now.guards & ~then.guards else ""

    def follow_prompt(self) -> None:
        """Put the prompt's orders to the operator for confirmation."""
        if (prompt := self.prompt) and (proposal := prompt.proposal):
            self._console.orders.propose(lambda _: proposal)
        else:
            self._console.show_notice("The card has nothing to order just now.")

    def update(self) -> None:
        """Bring the prompt up to date, and journal it if it now asks for something else."""
        prompt = self._prompt()
        fresh = prompt if prompt and prompt.current else Prompt("")
        if (asked := fresh.proposal or fresh.text) != self._recorded:
            self._recorded = asked
            self._console.journal.show_prompt(fresh.text)
        if prompt and not self._console.orders.available:
            prompt = prompt._replace(proposal=None)
        self.prompt = prompt

    def _prompt(self) -> Prompt | None:
        readings = self._console.readings
        if readings is None or not (self.disclosed and self._console.session.LOOKS_AHEAD):
            return None
        return (
            prompts.about_faults(readings)
            or self._about_weather(readings)
            or prompts.about_deselected(readings)
        )

    def _about_weather(self, readings: Readings) -> Prompt | None:
        session = self._console.session
        if outlook := self.outlook:
            prompt = prompts.about_weather(outlook.remedy, readings)
            if prompt and self.age:
                return Prompt(f"{self.age}: {prompt.text}", current=False)
            return prompt
        if session.look_ahead.failure:
            return Prompt(session.look_ahead.failure, current=False)
        advice = session.advice
        risky = advice.risk is not None and advice.risk > advice.cap
        note = _TOO_FAST if session.playing and session.speed > FASTEST else _WORKING
        return Prompt(note, current=False) if risky else None
