"""Following a real ship's feed. The console listens, and can neither pause nor command her."""

from dataclasses import replace
from typing import TYPE_CHECKING

from agent.advice.verdict import NO_LEAVE, Advice
from dpsim.feed.places import place_text
from weather_data.clock import MINUTE

from .session import Frame, Session, no_advice

if TYPE_CHECKING:
    from agent import Advisor
    from dpsim import Feed, Source

NO_SETPOINT = "There is no setpoint yet. Set it with F2, or with the button below."


class Following(Session):
    """A session whose clock is the feed's newest sample. It closes the feed when it ends."""

    SPEEDS = (1,)
    LOOKS_AHEAD = False  # No simulation of a real ship is good enough to steer her by.

    def __init__(self, feed: Feed, advisor: Advisor) -> None:
        super().__init__(feed.vessel, str(feed.address), feed.stop, advisor.watch_circle)
        self.feed, self.advisor = feed, advisor
        self.caveat, self.playing = NO_LEAVE, True
        self.starting = False  # There is nothing to start until samples come.
        self._trouble = feed.trouble

    @property
    def advice(self) -> Advice:
        if self.source is None:
            return no_advice(self.frame.tick, self._trouble or self.frame.advice.reason)
        return super().advice

    @property
    def fault(self) -> str:
        """What has stalled or failed. A feed that has yet to begin is only waited for."""
        return self._trouble if self._trouble and self.source else super().fault

    @property
    def cautions(self) -> list[str]:
        return self.feed.cautions

    @property
    def status(self) -> str:
        """The setpoint, and where the feed is recorded."""
        place = self.feed.setpoint
        setpoint = f"Setpoint {place_text(complex(*place))}" if place else "No setpoint"
        return f"{setpoint}  ·  Recording to {self.feed.recording}"

    def play(self, playing: bool) -> None:
        """Do nothing, as the ship goes on."""

    def poll(self) -> None:
        if (samples := self.feed.samples) is not None and samples is not self.source:
            self._follow(samples)
        self._move(self._cursor)
        super().poll()
        trouble = self.feed.trouble
        self.revision += trouble != self._trouble
        self._trouble = trouble
        self.stalled |= bool(trouble and self.source)

    def close(self) -> None:
        self.feed.close()
        super().close()

    def _move(self, cursor: float) -> None:
        self._cursor = self.source.stop - 1 if self.source else self.feed.stop
        if self.source is None:
            self.frame = self.frame._replace(tick=self.tick)

    def _follow(self, samples: Source) -> None:
        """Begin on the feed's first samples, or anew once it has found another sensor."""
        advisor = self.advisor
        assert advisor is not None
        self.source, self.vessel, self.starting = samples, samples.vessel, True
        self._start_advisor(lambda: advisor, samples, samples.stop - 1, self._do_without_advisor)

    def _advised(self, source: Source, wanted: int) -> Frame:
        from agent.advice.wording import WARMING_UP
        from agent.features import LOOK_BACK

        frame = super()._advised(source, wanted)
        if frame.readings and frame.readings.in_transit:
            return frame._replace(advice=no_advice(frame.tick, NO_SETPOINT))
        if frame.advice.reason != WARMING_UP:
            return frame
        left = -((frame.tick - source.spans[-1][0] - LOOK_BACK) // MINUTE)
        reason = f"{WARMING_UP} The first forecast comes in {max(left, 1)} min."
        return frame._replace(advice=replace(frame.advice, reason=reason))
