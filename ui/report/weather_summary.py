"""The text of `dpwatch weather inspect`."""

from collections.abc import Iterator
from typing import Any

_LISTED_GAPS = 5


def summary_lines(summary: dict[str, Any]) -> Iterator[str]:
    """Yield the lines that describe what `weather_data.summarise` returns."""
    facts = {
        "Format": ", ".join(summary.get("formats", [])),
        "Station": summary.get("station"),
        "Position": "latitude" in summary and f"{summary['latitude']:g},{summary['longitude']:g}",
        "Span": f"{summary['start']} to {summary['end']} UTC",
        "Records": f"{summary['records']:,}",
        "Anemometer": "anemometer_height" in summary and f"{summary['anemometer_height']:g} m",
        "Credit": "; ".join(summary.get("credits", [])),
    }
    yield from (f"{key:<12}{value}" for key, value in facts.items() if value)
    yield ""
    yield from _variables(summary["variables"])
    limit = f"{summary['max_gap']:g} h"
    yield ""
    if "refusal" in summary:
        yield f"Cannot be simulated: {summary['refusal']}"
    else:
        yield (
            f"Can be simulated for {summary['usable_days']:,.1f} days. Gaps of up to {limit} are "
            f"bridged; {summary['bridged_share']:.1%} of that time has a variable filled in."
        )
        skipped = sorted(summary["skipped"], key=lambda gap: -gap["hours"])
        lines = [f"{gap['start']} to {gap['end']} ({gap['hours']:,.1f} h)" for gap in skipped]
        more = [f"and {len(lines) - _LISTED_GAPS} shorter ones"] * (len(lines) > _LISTED_GAPS)
        yield from _section(
            f"Skipped for lack of wind or waves ({len(lines)})", lines[:_LISTED_GAPS] + more
        )
    yield from _section("Read from", [f"{k}: {v}" for k, v in summary.get("columns", {}).items()])
    yield from _section("Removed", list(removals(summary)) or ["nothing"])
    suspects = [
        f"{name}: {kind} {found['count']:,}, such as {found['value']:g} at {found['time']}"
        for name, variable in summary["variables"].items()
        for kind, found in variable.get("suspects", {}).items()
    ]
    title = "Suspect (dropouts are never simulated; --drop-suspect removes all)"
    yield from _section(
        title if suspects else "Suspect", suspects or ["no spikes, dropouts or stuck values"]
    )
    yield from _section("Notes", summary["notes"])


def _variables(variables: dict[str, dict[str, Any]]) -> Iterator[str]:
    row = "{:<18} {:<7} {:<9} {:>9} {:>8} {:>7} {:>7} {:>7} {:>8} {:>6} {:>10}".format
    headings = "variable unit origin values every min mean max bridged long longest"
    yield row(*headings.split())
    for name, about in variables.items():
        cells = [""] * 8
        if about["values"]:
            figures = [
                f"{about[key]:.4g}" if key in about else "" for key in ("min", "mean", "max")
            ]
            longest = f"{about['longest_gap_hours']:,.1f} h" if about["longest_gap_hours"] else ""
            cells = [f"{about['values']:,}", f"{about['step_minutes']:.4g} min", *figures]
            cells += [about["short_gaps"], about["long_gaps"], longest]
        yield row(name, about["unit"], about["provenance"], *cells).rstrip()


def removals(attrs: dict[str, Any]) -> Iterator[str]:
    """Yield a line for each variable and each reason for which values of it were removed."""
    for name, reasons in attrs.get("removed", {}).items():
        for reason, found in reasons.items():
            yield (
                f"{name}: {found['count']:,} removed by {reason}; the largest was "
                f"{found['largest']:g} at {found['time']}"
            )


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
