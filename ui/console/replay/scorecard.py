"""The scorecard: what followed the present advice, and how the advice did in the time in view."""

import math

from agent.advice.verdict import FREEING
from agent.dataset.splits import AHEAD
from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.units import duration_text
from weather_data import clock

from ..drawing.pen import RIGHT, Pen
from ..drawing.pictures import Picture
from ..models.replay import Replay

ROW = 17
_TITLES = "Time freed", "Wrong \u201cmay leave\u201d", "Recalls"
_WOULD_BE = (
    "Time it would have freed",
    "Leave that would have been wrong",
    "Recalls it would have made",
)


def _share(part: int, whole: int, digits: int) -> str:
    return f"{part / whole:.{digits}%}" if whole else "none"


class ScorecardPicture(Picture):
    min_size = (270, 104)

    def draw(self, pen: Pen, width: float, height: float) -> None:
        replay, colours = self.console.session, pen.colours
        if not isinstance(replay, Replay):
            return
        words, wrong = self._outcome(replay)
        pen.text((8, 0, 60, 20), "Outcome", 12, colours.muted)
        ink = colours.warning_text if wrong else None
        pen.text((66, 0, width - 76, 20), words, 13, ink, RIGHT, self.console.outcome_shown)
        pen.line((8, 22), (width - 10, 22), colours.divider)
        rows, note = self._score(replay)
        step = (height - 26) / 5
        for index, (title, value) in enumerate(rows.items()):
            box = (8, 24 + index * step, width - 18, ROW)
            pen.text(box, title, 12, colours.neutral)
            pen.text(box, value, 12, None, RIGHT, True)
        top = 24 + len(rows) * step + (1 if rows else 8)
        pen.paragraph((8, top, width - 18, height - top), note, 11 if rows else 12, colours.muted)

    def _outcome(self, replay: Replay) -> tuple[str, bool]:
        """Return the outcome in words, and whether it shows that the advice was wrong."""
        outcome = replay.frame.outcome
        if not self.console.outcome_shown:
            return "hidden until you ask", False
        if outcome is None:
            return "not in the log", False
        wrong = self.console.keeper.shown.verdict in FREEING and outcome.label > 0
        words = f"reached {outcome.drift:.1f} m"
        return words + (", advice wrong" if wrong else ""), wrong

    def _score(self, replay: Replay) -> tuple[dict[str, str], str]:
        """Return the scorecard's figures by their titles, and the note to show below them."""
        if self.console.keeper.disclosure is Disclosure.NONE:
            return {}, "No scorecard while the advice is switched off."
        if replay.review is None:
            return {}, "Working out the advice..." if replay.surveying else "No advice to score."
        view, (first, last) = replay.view, self.console.covered
        # The last 15 minutes before the hidden time are left out too: their outcome lies in it.
        hidden = [(first - AHEAD, last)] if first < last else []
        card = replay.review.scorecard(math.ceil(view.start), math.ceil(view.stop), hidden)
        if card.pending and replay.surveying:
            note = f"Working out the advice: {replay.review.progress:.0%} of the log"
        elif card.scored:
            note = f"{duration_text(card.scored * clock.MINUTE)} in view scored"
            note += ", training time left out" if card.trained else ""
        elif card.trained:
            note = "The model was trained on the time in view, so it is not scored."
        else:
            note = "Nothing in view can be scored" + (" yet." if hidden else ".")
        if not card.scored:
            return {}, note
        freed, wrong, recalls = _WOULD_BE if replay.caveat else _TITLES
        return {
            freed: _share(card.free, card.scored, 1),
            wrong: _share(card.wrong, card.free, 2),
            "Wrong if always leaving": _share(card.exceeded, card.scored, 2),
            recalls: f"{card.recalls:,}",
        }, note
