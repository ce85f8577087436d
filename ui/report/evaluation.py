"""An evaluation as an HTML page, and as a few lines for the terminal."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from agent.evaluation.baselines import ORACLE
from agent.evaluation.circles import at_circle

from .text import text_table

if TYPE_CHECKING:
    import pandas as pd

    from agent.evaluation import Scorecard

# The heading and the number format of each measure.
MEASURES = {
    "brier": ("Brier", ".4f"),
    "accuracy": ("Accuracy", ".2%"),
    "time_freed": ("Time freed", ".1%"),
    "wrong_leave": ('Wrong "may leave"', ".2%"),
    "freed_at_equal_wrong": ("Freed at 0.1% wrong", ".1%"),
    "warned_5m": ("Warned, 5 m", ".1%"),
    "warned_10m": ("Warned, 10 m", ".1%"),
    "median_warning_5m": ("Median warning, 5 m (min)", ".0f"),
    "median_warning_10m": ("Median warning, 10 m (min)", ".0f"),
    "needless_recalls": ("Needless recalls a watch", ".2f"),
    "recalls": ("All recalls a watch", ".2f"),
}
_BRIEF = ("brier", "accuracy", "time_freed", "wrong_leave", "freed_at_equal_wrong")
_UNDEFINED = "n/a"


def page(report: dict[str, Any]) -> str:
    """Return the HTML page for the content of `report.json`. Only the first model gets details."""
    from . import evaluation_plots as plots
    from .page import render

    model, circle = report["models"][0], report["watch_circle"]
    return render(
        "evaluation.html",
        report=report,
        model=model,
        methods=report["models"] + report["baselines"],
        measures={
            name: (at_circle(title, circle), spec) for name, (title, spec) in MEASURES.items()
        },
        ring=partial(at_circle, circle=circle),
        cell=_cell,
        number=_number,
        required=required,
        oracle=ORACLE,
        tradeoff=plots.tradeoff(report),
        reliability=plots.reliability(model, circle),
        warning_times=plots.warning_times(model, circle),
    )


def score_table(scores: pd.DataFrame) -> str:
    """Return the main columns of `quick_scores` or `Scorecard.table` as a text table."""
    rows = [["", *(MEASURES[name][0] for name in _BRIEF)]]
    for method, row in scores.iterrows():
        rows.append([str(method), *(_number(row[name], MEASURES[name][1]) for name in _BRIEF)])
    return text_table(rows)


def summary(card: Scorecard) -> str:
    """Return the text for the terminal: the benchmark, scores, verdicts and any warnings."""
    report, data = card.report, card.report["dataset"]
    lines = [
        f"Benchmark: {report['benchmark']}, {sum(data['rows']):,} {data['split']} rows, "
        f"watch circle {report['watch_circle']:g} m",
        score_table(card.table()),
    ]
    for model in report["models"]:
        findings = model["moe"]["findings"]
        met = sum(finding["verdict"] == "pass" for finding in findings)
        verdict = model["moe"]["verdict"]
        lines.append(f"{model['name']}: {verdict}, {met} of {len(findings)} required levels met")
        lines += [
            f"  {each['verdict']}: {each['name']}, {_number(each['value'], '.4g')}"
            f"{'' if each['value'] is None else ' ' + each['unit']} (required: {required(each)})"
            for each in findings
            if each["verdict"] != "pass"
        ]
    if ORACLE not in card.table().index:
        lines.append("Measures against the oracle stay undetermined without --oracle.")
    return "\n".join([*lines, *(f"Warning: {text}" for text in report["warnings"])])


def required(finding: dict[str, Any]) -> str:
    """Return a measure's required level in words, such as "at least 0.9"."""
    sides = {"at least": finding["at_least"], "at most": finding["at_most"]}
    return " and ".join(f"{side} {level:g}" for side, level in sides.items() if level is not None)


def _number(value: float | None, spec: str) -> str:
    return _UNDEFINED if value is None or math.isnan(value) else format(value, spec)


def _cell(estimate: dict[str, float | None], spec: str) -> Markup:
    """Return the HTML of a value, with its interval in small print below it."""
    value, low, high = (_number(estimate[end], spec) for end in ("value", "low", "high"))
    if estimate["low"] is None:
        return Markup("{}").format(value)
    interval = f"{low.removesuffix('%')}\N{NO-BREAK SPACE}to {high.removesuffix('%')}"
    return Markup('{}<br><small class="note">{}</small>').format(value, interval)
