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
        if self is Disclosure.ADVICE:
            return Advice(advice.tick, advice.verdict, reason)
        return replace(
            advice, reason=reason, why="", cases=(), probabilities=None, class_percents=()
        )
