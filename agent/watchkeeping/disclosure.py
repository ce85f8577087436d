"""How much of the advice the operator is shown. Studies of trust compare the four levels."""

from dataclasses import replace
from enum import IntEnum

from agent.advice.verdict import Advice, Verdict


class Disclosure(IntEnum):
    NONE = 0
    ADVICE = 1
    CERTAINTY = 2
    EXPLANATION = 3

    def of(self, advice: Advice) -> Advice:
        """Return `advice` with what this level withholds removed, so no display can show it."""
        if self is Disclosure.NONE:
            return Advice(advice.tick, Verdict.NO_ADVICE, "Advice is switched off for this watch.")
        if self is Disclosure.EXPLANATION:
            return advice
        # The reason for giving no advice reports a fault, so it is shown even at these levels.
        reason = advice.reason if advice.verdict is Verdict.NO_ADVICE else ""
        bare = Advice(advice.tick, advice.verdict, reason, watch_circle=advice.watch_circle)
        bare = replace(bare, real_ship=advice.real_ship, hypothetical=advice.hypothetical)
        if self is Disclosure.ADVICE:
            return bare
        # Each field is named, so that one which is added to `Advice` is withheld by default.
        shown = ("risk", "claim", "level", "unfamiliar", "score")
        return replace(bare, **{name: getattr(advice, name) for name in shown})
