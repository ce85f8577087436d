"""Read a table of true and predicted labels for `dpwatch moe`, however it was saved."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from icm.moe.rates import MAX_CLASSES
from weather_data import InputError
from weather_data.table import Table, plain, read_table
from weather_data.table.numbers import thousands

_TRUTH = ["truth", "true", "actual", "y_true", "ground_truth", "true_label", "true_class"]
_TRUTH += ["actual_label", "actual_class", "observed", "label", "target", "reference", "class"]
_PREDICTED = ["predicted", "prediction", "y_pred", "pred", "predicted_label", "predicted_class"]
_PREDICTED += ["predictions", "forecast", "y_hat"]
_COUNT = ["count", "frequency", "freq", "cases"]
_TIME = ["time", "timestamp", "datetime"]
_MISSING = re.compile(r"|n/?a|nan|null|<na>|\?|#[a-z/0]+[!?]?")
_MISSING_UNLESS_IN_BOTH = {"-", "--", "\u2013", "\u2014", ".", "none", "missing"}
_NUMBER = re.compile(r"[+-]?\d{1,30}([.,]\d+)?(e[+-]?\d\d?)?")
_LIKE_A_UNIT = re.compile(r"|-+|[(\[].*[)\]]|class|label|category|text|string")
_SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean)\b.*")
_SYNONYMS = {"true": "1", "false": "0"}


class Labels(NamedTuple):
    classes: list[str]
    truth: np.ndarray  # indices into `classes`
    predicted: np.ndarray
    counts: np.ndarray | None
    blocks: np.ndarray | None
    time: str | None  # the name of a column of times, if the table has one
    notes: list[str]


def read_labels(
    path: Path,
    truth: str | None,
    predicted: str | None,
    count: str | None,
    block: str | None,
    *,
    exact: bool,
    drop_missing: bool,
) -> Labels:
    """Read the labels in the table at `path`.

    Args:
        truth, predicted: The columns of the two labels, or None to look for the usual names.
        count: The column that says how many cases each row stands for, if any.
        block: The column that groups rows which are not independent, if any.
        exact: Whether to keep apart spellings such as Yes and yes, or 1, 1.0 and TRUE.
        drop_missing: Whether to leave out rows that lack a label, and not to refuse them.
    """
    aliases = [truth] if truth else _TRUTH, [predicted] if predicted else _PREDICTED
    table = read_table(path, [*aliases[0], *aliases[1]])
    columns = [
        table.require(*names, remedy=f"Name the right one with {option}.")
        for names, option in zip(aliases, ("--truth", "--predicted"), strict=True)
    ]
    if columns[0] == columns[1]:
        raise InputError(f"{path}: the truth and the prediction are both column {columns[0]!r}.")
    notes: list[str] = []
    table = _without_units(table, columns, notes)
    table = _without_summary(table, columns, notes)
    table = _without_missing(table, columns, exact, drop_missing, notes)
    classes, codes = _classes(table, columns, exact, notes)
    if not exact:
        _check_strays(table, columns, classes, codes, notes)
    blocks = None
    if block:
        blocks, names = table.categories(block)
        if "" in names:
            raise table.error(block, int(np.argmax(blocks == names.index(""))), "names no block")
    if (model := table.find("model")) and len(models := table.categories(model)[1]) > 1:
        notes.append(f"The rows of {len(models)} values of {model!r} are rated together.")
    counts = _counts(table, count, codes, notes)
    return Labels(classes, *codes, counts, blocks, table.find(*_TIME), notes)


def spelling(text: str) -> str:
    """Return the form that all spellings of one label have in common."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2212", "-")
    text = re.sub(r"(?<=\w)\.$", "", " ".join(folded.split()))
    if _NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return str(int(number)) if number == int(number) else text.replace(",", ".")
    return _SYNONYMS.get(text, text)


def _without_units(table: Table, columns: list[str], notes: list[str]) -> Table:
    """Leave out a first row of units. It has no number, and no label that another row has."""
    top, below = table.select(slice(1)), table.select(slice(1, None))
    cells = [top.text(column)[0] for column in range(len(table.names))]
    if not len(below) or any(_NUMBER.fullmatch(spelling(cell)) for cell in cells):
        return table
    used = {spelling(text) for column in columns for text in below.categories(column)[1]}
    if used & {spelling(top.text(column)[0]) for column in columns} - {""}:
        return table
    numeric = (below.matches(column, r"^[+-]?\d").all() for column in range(len(cells)))
    over_numbers = any(cell and numbers for cell, numbers in zip(cells, numeric, strict=True))
    if not over_numbers and not all(_LIKE_A_UNIT.fullmatch(cell) for cell in cells):
        return table
    notes.append(f"Line {table.line(0)} is a row of units, and is left out.")
    return below


def _without_summary(table: Table, columns: list[str], notes: list[str]) -> Table:
    """Leave out a last row of totals, unless its labels are ones that other rows have."""
    bottom = table.select(slice(-1, None))
    last = (bottom.text(column)[0] for column in range(len(table.names)))
    if len(table) < 2 or not _SUMMARY.fullmatch(next(filter(None, last), "").casefold()):
        return table
    labels = [table.categories(column) for column in columns]
    if all(texts[codes[-1]] and codes[-1] in codes[:-1] for codes, texts in labels):
        return table
    notes.append(f"Line {table.line(len(table) - 1)} is a summary, and is left out.")
    return table.select(slice(-1))


def _without_missing(
    table: Table, columns: list[str], exact: bool, drop: bool, notes: list[str]
) -> Table:
    """Refuse rows that lack a label, or leave them out if `drop` is true."""
    labels = [table.categories(column) for column in columns]
    if max(len(texts) for _, texts in labels) > 10 * MAX_CLASSES:
        raise InputError(f"{table.name} has over {MAX_CLASSES} classes. Give labels, not scores.")
    both = set.intersection(*({text.casefold() for text in texts} for _, texts in labels))

    def is_missing(text: str) -> bool:
        marker = _MISSING.fullmatch(text) or text in _MISSING_UNLESS_IN_BOTH - both
        return not text or (bool(marker) and not exact)

    missing = np.zeros(len(table), bool)
    for column, (codes, texts) in zip(columns, labels, strict=True):
        here = np.array([is_missing(text.casefold()) for text in texts])[codes]
        if here.any() and not drop:
            row = int(here.argmax())
            fix = "Fill it in, or add --drop-missing to leave such rows out"
            fix += ", or --exact if it is a class" if texts[codes[row]] else ""
            raise table.error(column, row, f"is no label. {fix}")
        missing |= here
    if missing.all():
        raise InputError(f"{table.name}: no row has both a truth and a prediction.")
    if missing.any():
        notes.append(f"{missing.sum():,} of {len(table):,} rows lack a label, and are left out.")
    return table.select(~missing)


def _classes(
    table: Table, columns: list[str], exact: bool, notes: list[str]
) -> tuple[list[str], tuple[np.ndarray, np.ndarray]]:
    """Return the classes in their commonest spellings, and both columns as indices into them."""
    key = str if exact else spelling
    labels = [table.categories(column) for column in columns]
    spellings: dict[str, Counter[str]] = {}
    for codes, texts in labels:
        for text, uses in zip(texts, np.bincount(codes).tolist(), strict=True):
            spellings.setdefault(key(text), Counter())[text] += uses
    _check_comparable(table, columns, [[key(text) for text in texts] for _, texts in labels])
    both = set(labels[0][1]) & set(labels[1][1])
    names = {}
    for shared, used in spellings.items():
        whole = shared.lstrip("-").isdecimal() and not any(text.isalpha() for text in used)
        names[shared] = shared if whole else used.most_common(1)[0][0]
        if len(shared) == 1 and shared.isalpha() and len(both & set(used)) > 1:
            raise InputError(
                f"{table.name}: {' and '.join(used)} could be one class or two. "
                "Spell them alike, or add --exact to keep them apart."
            )
        if len(used) > 1:
            notes.append(f"{', '.join(map(repr, used))} are one class; --exact keeps them apart.")
    order = {shared: i for i, shared in enumerate(sorted(names, key=_natural))}
    truth, predicted = (np.array([order[key(t)] for t in texts])[codes] for codes, texts in labels)
    return [names[shared] for shared in order], (truth, predicted)


def _check_comparable(table: Table, columns: list[str], keys: list[list[str]]) -> None:
    """Refuse predictions that are scores, or that have no label in common with the truth."""
    true, called = set(keys[0]), set(keys[1])
    if len(true | called) > MAX_CLASSES:
        raise InputError(f"{table.name} has over {MAX_CLASSES} classes. Give labels, not scores.")
    for code, label in enumerate(keys[1]):
        if label not in true and re.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?|[\d.,]+ ?%", label):
            row = int(np.argmax(table.categories(columns[1])[0] == code))
            raise table.error(columns[1], row, "looks like a score. Give the predicted class")
    if not true & called and len(true | called) > 2:
        examples = [", ".join(sorted(labels)[:4]) for labels in (true, called)]
        raise InputError(
            f"{table.name}: {columns[0]!r} ({examples[0]}) and {columns[1]!r} ({examples[1]}) "
            "have no label in common. Use the same names in both."
        )


def _check_strays(
    table: Table,
    columns: list[str],
    classes: list[str],
    codes: tuple[np.ndarray, np.ndarray],
    notes: list[str],
) -> None:
    """Note a label that only one row has, and refuse it if it is a word among numbers."""
    truth, predicted = codes
    rows = np.bincount(np.append(truth, predicted[predicted != truth]))
    words = np.array([not _NUMBER.fullmatch(spelling(label)) for label in classes])
    strays = np.flatnonzero(rows == 1)
    if len(strays) > 3 or len(strays) > len(classes) - 2:
        return
    for code in strays:
        row = int(np.argmax((truth == code) | (predicted == code)))
        if words[code] and not words[rows > 1].any():
            column = columns[0] if truth[row] == code else columns[1]
            reason = "is no number, as the other labels are. Mend it, or add --exact to keep it"
            raise table.error(column, row, reason)
        notes.append(
            f"The class {classes[code]!r} is on line {table.line(row)} alone. Is it a typo?"
        )


def _counts(
    table: Table, column: str | None, codes: tuple[np.ndarray, np.ndarray], notes: list[str]
) -> np.ndarray | None:
    """Return how many cases each row stands for, or None if each row is one case."""
    if column is None:
        pairs = codes[0] * MAX_CLASSES + codes[1]
        named = [name for name in table.names if plain(name) in (*_COUNT, "n")]
        if not named or len(np.unique(pairs)) < len(pairs):
            notes += [f"Each row is one case; --count {name} would count by it." for name in named]
            return None
        column = named[0]
        notes.append(f"Each row stands for as many cases as its {column!r} says.")
    # A count is whole, so 3,600 is thousands. Only 3.000 could also be 3 with three decimals.
    cells = table.strings(column).to_pandas()
    grouped = cells.str.fullmatch(thousands(",." if table.separator != "," else ","))
    doubtful = cells.str.fullmatch(
        r"[1-9]\d{0,2}\.000" + r"|[1-9]\d{0,2},000" * (table.separator != ",")
    )
    if doubtful.any() and not (grouped & ~doubtful).any():
        reason = "may hold a thousands separator. Write counts as plain digits"
        raise table.error(column, int(doubtful.argmax()), reason)
    counts = np.empty(len(table))
    counts[grouped] = cells[grouped].str.replace("[.,]", "", regex=True).astype(float)
    counts[~grouped] = table.select(~grouped.to_numpy()).numbers(column)
    whole = (counts >= 0) & (counts < 1e12) & (counts == np.floor(counts))
    if not whole.all():
        raise table.error(column, int(whole.argmin()), "is not a whole number of cases")
    return counts.astype(np.int64)


def _natural(label: str) -> list[tuple[float, str]]:
    """A sort key that puts 2 before 10."""
    parts = re.findall(r"(^-?\d+\.?\d*|\d+)|(\D+)", label)
    return [(float(number), "") if number else (np.inf, text) for number, text in parts]
