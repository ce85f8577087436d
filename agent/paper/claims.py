"""Which of the paper's claims the measurements bear out."""

from collections import Counter
from enum import StrEnum

from .accuracy import Result

STEADY_FROM = 20  # cases
STEADY_WITHIN = 0.02  # of Acc

_READINGS = {
    "on_memory": "ICM's Acc is above the baseline's, summed over its own memory as in the paper",
    "held_out": "ICM's Acc is above the baseline's on held-out cases",
    "over_always": 'ICM\'s held-out Acc is above that of "always certain" (not in the paper)',
}


class ClaimVerdict(StrEnum):
    """How far the measurements bear a claim out."""

    HOLDS = "holds"
    IN_PART = "holds in part"
    FAILS = "does not hold"


def claims(synthetic: list[Result], positioning: Result | None) -> list[Result]:
    """Each has its `experiment`, `claim`, `verdict` and `evidence`."""
    found = _leads("Synthetic", synthetic, "sets")
    if positioning is None:
        return found
    found += _leads("DP", positioning["curve"], "memory sizes")
    for reading, where in ("on_memory", "on its own memory"), ("held_out", "on held-out cases"):
        larger = [point for point in positioning["curve"] if point["size"] >= STEADY_FROM]
        acc = [point[reading]["published"]["mean"] for point in larger]
        found.append(
            _claim(
                "DP",
                f"ICM's Acc is steady from {STEADY_FROM} cases, {where}",
                ClaimVerdict.HOLDS if max(acc) - min(acc) <= STEADY_WITHIN else ClaimVerdict.FAILS,
                f"from {min(acc):.3f} to {max(acc):.3f}; steady is within {STEADY_WITHIN}",
            )
        )
    return found


def _leads(experiment: str, results: list[Result], noun: str) -> list[Result]:
    found = []
    for reading, claim in _READINGS.items():
        sides = Counter(result["leads"][reading]["side"] for result in results)
        verdict = ClaimVerdict.IN_PART if sides["above"] else ClaimVerdict.FAILS
        evidence = (
            f"above on {sides['above']}, level on {sides['level']} and below on {sides['below']} "
            f"of {len(results)} {noun}"
        )
        everywhere = sides["above"] == len(results)
        found.append(
            _claim(experiment, claim, ClaimVerdict.HOLDS if everywhere else verdict, evidence)
        )
    return found


def _claim(experiment: str, claim: str, verdict: str, evidence: str) -> Result:
    return {"experiment": experiment, "claim": claim, "verdict": verdict, "evidence": evidence}
