"""An evaluation as an HTML page, and as a few lines for the terminal."""

import json
import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from agent.evaluation.baselines import ALWAYS, ORACLE
from agent.evaluation.circles import at_circle
from weather_data.outputs import Kind, replacing

from .text import text_table

if TYPE_CHECKING:
    import pandas as pd

    from agent.evaluation import Scorecard

Method = dict[str, Any]  # what `report.json` holds of one model or baseline, and of its rank

_JSON, HTML, _ADVICE = "report.json", "report.html", "advice.parquet"
REPORT = Kind("report", files=(_JSON, HTML, _ADVICE))

# The heading and the number format of each measure in a text table.
_MEASURES = {
    "brier": ("Brier", ".4f"),
    "time_freed": ("Time freed", ".1%"),
    "wrong_leave": ('Wrong "may leave"', ".2%"),
}
_TRACKS = {"all": "all sensors", "position": "position and heading only"}
_HYPOTHETICAL = "What the advice would have been on a real ship:"
_UNDEFINED = "n/a"


class Scale:
    """The axis of the ranking: from persistence to the oracle, or else from persistence on."""

    def __init__(self, methods: list[Method]) -> None:
        self.has_oracle = any(method["name"] == ORACLE for method in methods)
        self.measure = "brier_gap_closed" if self.has_oracle else "brier_below_persistence"
        self.heading = "Gap closed" if self.has_oracle else "Below persistence"
        self.ends = "From persistence to the oracle" if self.has_oracle else "From persistence"
        self.format = ".0%" if self.has_oracle else ".1%"
        drawn = [self._ends(method) for method in methods if not method["leak"]]
        values = [0.0, *(end for ends in drawn for end in ends)]
        self._low, self._high = min(values), max(values)
        self.marks = [self._place(mark) for mark in (0, 1)[: 1 + self.has_oracle]]

    def bar(self, method: Method) -> list[float]:
        """Return where a method's value and the ends of its interval lie, in % of the width."""
        return [self._place(end) for end in self._ends(method)]

    def _ends(self, method: Method) -> list[float]:
        estimate = method["measures"][self.measure]
        if method["name"] == ALWAYS or estimate["value"] is None:  # It lies far off the scale.
            return []
        return [estimate["value"] if end is None else end for end in estimate.values()]

    def _place(self, value: float) -> float:
        share = (value - self._low) / max(self._high - self._low, 1e-9)
        return round(3 + 94 * min(max(share, 0), 1), 1)


def ranked(report: dict[str, Any]) -> list[Method]:
    """Return the models and baselines of `report` in the order of its ranking."""
    methods = {method["name"]: method for method in report["models"] + report["baselines"]}
    return [methods[place["name"]] | place for place in report["ranking"]]


def write_report(card: Scorecard, out: str | Path) -> None:
    """Write `report.html`, `report.json` and `advice.parquet` to the folder `out`.

    An earlier report there is replaced, and anything else is refused.
    """
    with replacing(out, REPORT) as folder:
        (folder / _JSON).write_text(json.dumps(card.report, indent=1, allow_nan=False), "utf-8")
        (folder / HTML).write_text(page(card.report), "utf-8")
        card.advice.to_parquet(folder / _ADVICE, index=False)


def page(report: dict[str, Any]) -> str:
    """Return the HTML page for the content of `report.json`. Only the first model gets details."""
    from . import evaluation_plots as plots
    from .page import render

    model, circle, methods = report["models"][0], report["watch_circle"], ranked(report)
    return render(
        "evaluation.html",
        report=report,
        model=model,
        methods=methods,
        track=_TRACKS[report["track"]],
        scale=Scale(methods),
        colours=plots.colours_of(report),
        icm_effect=_icm_effect(model["measures"]["icm_gain"]),
        ring=partial(at_circle, circle=circle),
        cell=_cell,
        formatted=_formatted,
        required=required,
        tradeoff=plots.tradeoff(report),
        reliability=plots.reliability(model, circle),
    )


def score_table(scores: pd.DataFrame) -> str:
    """Return the main columns of `quick_scores` or `Scorecard.table` as a text table."""
    rows = [["", *(heading for heading, _ in _MEASURES.values())]]
    for method, row in scores.iterrows():
        rows.append(
            [str(method), *(_formatted(row[n], spec) for n, (_, spec) in _MEASURES.items())]
        )
    return text_table(rows)


def summary(card: Scorecard) -> str:
    """Return the text for the terminal: the benchmark, the ranking, and any missed level."""
    report, data, methods = card.report, card.report["dataset"], ranked(card.report)
    scale = Scale(methods)
    rows = [["", *(heading for heading, _ in _MEASURES.values()), scale.heading, "Verdict"]]
    for method in methods:
        values = {name: each["value"] for name, each in method["measures"].items()}
        mark = "" if method["verified"] else " (unverified)"
        rows.append(
            [
                f"{method['rank'] or '-'} {method['name']}{mark}",
                *(_formatted(values[name], spec) for name, (_, spec) in _MEASURES.items()),
                _formatted(values[scale.measure], scale.format),
                method["moe"]["verdict"],
            ]
        )
    lines = [
        f"Benchmark: {report['benchmark']}, {sum(data['rows']):,} {data['split']} rows, "
        f"{_TRACKS[report['track']]}, watch circle {report['watch_circle']:g} m",
        *[_HYPOTHETICAL] * report["hypothetical"],
        text_table(rows),
    ]
    for model in report["models"]:
        lines += [
            f"{model['name']}: {_shortfall(each)}"
            for each in model["moe"]["findings"]
            if each["verdict"] != "pass"
        ]
    return "\n".join([*lines, *(f"Warning: {text}" for text in report["warnings"])])


def _shortfall(finding: dict[str, Any]) -> str:
    """Say what a measure came to, and what is required of it."""
    value, unit = finding["value"], f" {finding['unit']}".rstrip()
    result = "could not be measured" if value is None else f"is {value:.4g}{unit}"
    return f"{finding['name']} {result}, and must be {required(finding)}{unit}."


def _icm_effect(gain: dict[str, float | None]) -> str:
    """Say what ICM does to a model's Brier score, given the share by which it lowers it."""
    value, low, high = gain.values()
    if value is None or low is None or high is None or low <= 0 <= high:
        return "makes no measurable difference to its Brier score"
    return f"{'lowers' if value > 0 else 'raises'} its Brier score by {abs(value):.1%}"


def required(finding: dict[str, Any]) -> str:
    """Return a measure's required level in words, such as "at least 0.9"."""
    sides = {"at least": finding["at_least"], "at most": finding["at_most"]}
    return " and ".join(f"{side} {level:g}" for side, level in sides.items() if level is not None)


def _formatted(value: float | None, spec: str) -> str:
    return _UNDEFINED if value is None or math.isnan(value) else format(value, spec)


def _cell(estimate: dict[str, float | None], spec: str) -> Markup:
    """Return the HTML of a value, with its interval in small print below it."""
    value, low, high = (_formatted(estimate[end], spec) for end in ("value", "low", "high"))
    if estimate["low"] is None:
        return Markup("{}").format(value)
    interval = f"{low.removesuffix('%')}\N{NO-BREAK SPACE}to {high.removesuffix('%')}"
    small = Markup('{}<br><small class="note" style="white-space: nowrap">{}</small>')
    return small.format(value, interval)
