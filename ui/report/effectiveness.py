"""Format measures of effectiveness as plain-text tables."""

from typing import TYPE_CHECKING

from .text import text_table

if TYPE_CHECKING:
    from icm import Assessment, Effectiveness, Estimate

_MOST_CLASSES_IN_MATRIX = 30
_CLASSES_PER_TABLE = 4
_RATES = {
    "prevalence": "Prevalence",
    "tpr": "TPR (sensitivity)",
    "tnr": "TNR (specificity)",
    "fpr": "FPR",
    "fnr": "FNR",
    "ppv": "PPV (precision)",
    "npv": "NPV",
}


def summary(
    result: Effectiveness, prevalences: list[float], method: str, assessment: Assessment | None
) -> str:
    """Return the confusion matrix, the rates and any verdict as text.

    Args:
        prevalences: The shares, from 0 to 1, at which to add each class's PPV and NPV.
        method: The name of the method that gave the intervals, for the heading.
        assessment: The verdict on declared MOEs, or None if there are none.
    """
    names = [_printable(str(label)) for label in result.classes]
    parts = [f"{result.matrix.sum():,} cases; {result.level * 100:g}% {method} intervals"]
    if len(names) <= _MOST_CLASSES_IN_MATRIX:
        counts = [[name, *map(str, row)] for name, row in zip(names, result.matrix, strict=True)]
        parts.append(text_table([["Truth \\ predicted", *names], *counts]))
    else:
        parts.append("The confusion matrix is too wide to show. Use --json to get it.")
    overall = [[n.replace("_", " ").capitalize(), _rate(e)] for n, e in result.overall.items()]
    parts.append(text_table(overall))

    headings = ["Class against the rest", *_RATES.values()]
    headings += [
        f"{name} at {p * 100:g}% prevalence" for p in prevalences for name in ("PPV", "NPV")
    ]
    columns = []
    for name, (label, rates) in zip(names, result.per_class.items(), strict=True):
        elsewhere = [e for p in prevalences for e in result.at_prevalence(label, p).values()]
        columns.append([name, *map(_rate, [*(rates[rate] for rate in _RATES), *elsewhere])])
    for first in range(0, len(columns), _CLASSES_PER_TABLE):
        shown = columns[first : first + _CLASSES_PER_TABLE]
        parts.append(text_table(list(zip(headings, *shown, strict=True))))
    return "\n\n".join(parts + (_verdict(assessment) if assessment else []))


def _verdict(assessment: Assessment) -> list[str]:
    rows = [["MOE", "Measured", "Required", "Effect", "Result"]]
    for moe, estimate, verdict in assessment.findings:
        effect = "must pass" if moe.must_pass else f"weight {moe.weight:g}"
        rows.append([moe.name, _rate(estimate, ".4g"), moe.required, effect, verdict])
    score = ""
    if assessment.score is not None:
        score = f" ({assessment.score:.0%} of the weight passed; {assessment.pass_score:.0%} must)"
    table = text_table([[_printable(cell) for cell in row] for row in rows])
    return [table, f"Verdict: {assessment.verdict}{score}"]


def _rate(estimate: Estimate, style: str | None = None) -> str:
    if estimate.value is None:
        return "undefined"
    value, low, high = ("?" if n is None else format(n, style or _digits(n)) for n in estimate)
    return value if estimate.low is None else f"{value} ({low}-{high})"


def _digits(share: float) -> str:
    """Return a format with three decimals, or more if the share would then look like 0 or 1."""
    decimals = 3
    while 0 < min(share, 1 - share) < 10**-decimals and decimals < 12:
        decimals += 1
    return f".{decimals}f"


def _printable(text: str) -> str:
    """Escape any line breaks and terminal control characters in a user's text."""
    return text if text.isprintable() else repr(text)
