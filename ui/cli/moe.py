"""The `dpwatch moe` command, which rates any classifier from a table of its predictions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from weather_data import InputError

from .options import argument, option

NOT_PASSED = 3  # This is the exit status when the MOEs do not pass. 1 and 2 mean bad input.
_FEW_BLOCKS = 20


def moe(
    file: Annotated[Path, argument("FILE", "A CSV or Parquet table of cases.")],
    # An option takes one value, so any further values of --prevalence arrive as arguments.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="P")] = None,
    prevalence: Annotated[
        list[str] | None, option("P...", "Add predictive values at prevalences such as 1%.")
    ] = None,
    requirements: Annotated[
        Path | None, option("TOML", "Judge by the required levels in this file.", "--moe")
    ] = None,
    truth: Annotated[str | None, option("COLUMN", "The column that holds the true class.")] = None,
    predicted: Annotated[
        str | None, option("COLUMN", "The column that holds the prediction.")
    ] = None,
    count: Annotated[str | None, option("COLUMN", "The column of case counts in a tally.")] = None,
    block: Annotated[
        str | None, option("COLUMN", "Treat rows with the same value here as one block.")
    ] = None,
    block_rows: Annotated[
        int | None, option("N", "Treat every N rows as one block.", min=1)
    ] = None,
    level: Annotated[str, option("P", "The confidence level.")] = "95%",
    exact: Annotated[
        bool, option(None, "Treat spellings such as Yes and yes as two classes.", "--exact")
    ] = False,
    drop_missing: Annotated[
        bool, option(None, "Leave out rows that lack a class.", "--drop-missing")
    ] = False,
    as_json: Annotated[bool, option(None, "Print JSON instead of tables.", "--json")] = False,
) -> None:
    """Rate any classifier from a table of true and predicted classes.

    This prints the confusion matrix and measures of effectiveness (MOEs), such as accuracy and
    each class's error rates, with confidence intervals. Predictive values depend on a class's
    prevalence, which is its share of all cases.

    If rows depend on each other, as in a time series, group them into blocks, or the intervals
    will be too narrow. With --moe, the exit status is 3 unless the verdict is "pass".
    """
    if more and not prevalence:
        raise InputError(f"{more[0]}: only one file can be rated at a time.")
    if block and block_rows:
        raise InputError("Give --block or --block-rows, not both.")
    prevalences = [_share("--prevalence", text) for text in [*(prevalence or []), *(more or [])]]
    confidence = _share("--level", level)

    import numpy as np

    import icm
    from ui.report.effectiveness import summary

    from .label_table import read_labels

    labels = read_labels(
        file, truth, predicted, count, block, exact=exact, drop_missing=drop_missing
    )
    blocks = np.arange(len(labels.truth)) // block_rows if block_rows else labels.blocks
    if blocks is not None and not blocks.any():
        raise InputError(f"{file}: all rows are in one block. Use smaller blocks to get intervals.")
    if blocks is not None and blocks.max() + 1 < _FEW_BLOCKS:
        labels.notes.append(f"With only {blocks.max() + 1} blocks the intervals may be too narrow.")
    if blocks is None and labels.time:
        labels.notes.append(
            f"There is a column {labels.time!r}. If neighbouring rows are alike, these intervals "
            "are too narrow: add --block-rows or --block."
        )
    result = icm.effectiveness(
        labels.truth,
        labels.predicted,
        classes=range(len(labels.classes)),
        counts=labels.counts,
        blocks=blocks,
        level=confidence,
    ).named(labels.classes)
    assessment = None
    if requirements is not None:
        from dpsim.settings import load_toml

        declared = load_toml(requirements, icm.Requirements)
        try:
            assessment = declared.assess(result.measures(declared.prevalences))
        except ValueError as error:
            raise InputError(f"{requirements}: {error}") from None

    method = "Wilson" if blocks is None else "block bootstrap"
    if as_json:
        report = result.to_dict(prevalences) | {"intervals": method, "notes": labels.notes}
        report |= {"assessment": assessment.to_dict()} if assessment else {}
        typer.echo(json.dumps(report, indent=1, allow_nan=False))
    else:
        typer.echo(summary(result, prevalences, method, assessment))
        for note in labels.notes:
            typer.echo(f"Note: {note}", err=True)
    if assessment and assessment.verdict != "pass":
        raise typer.Exit(NOT_PASSED)


def _share(flag: str, text: str) -> float:
    """Read the value of `flag`, such as "0.1", "0,1" or "10%", as a share between 0 and 1."""
    try:
        share = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        share = -1
    if not 0 < share < 1:
        raise InputError(f"{flag} {text}: give a share between 0 and 1, such as 0.1 or 10%.")
    return round(share, 15)
