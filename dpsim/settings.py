"""Read a TOML file into a pydantic model, with errors that name the field, value and range."""

import difflib
import re
import tomllib
from collections.abc import Sequence
from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from weather_data import InputError

MAX_BYTES = 10_000_000
_MISSPELT = 0.7  # the least likeness, by difflib, of a misspelt name to the right one


_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


class Settings(BaseModel):
    """The base of all settings. They are immutable, and reject NaN and unknown fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_wrong_types(cls, fields: Any) -> Any:
        """Refuse `true` for a number, and a number for a time.

        pydantic would read the first as 1, and the second as a time in 1970.
        """
        for name, value in fields.items() if isinstance(fields, dict) else ():
            declared = cls.model_fields[name].annotation if name in cls.model_fields else bool
            types = {declared, *get_args(declared)}
            if isinstance(value, bool) and bool not in types:
                raise ValueError(
                    f"{name} = {str(value).lower()}: true or false makes no sense here"
                )
            if datetime in types and re.fullmatch(r"[-+]?[\d.]+", str(value)):
                raise ValueError(f"{name} = {value}: must be a time, like 2009-12-17T21:00:00")
        return fields

    @model_validator(mode="before")
    @classmethod
    def _fold_choices(cls, fields: Any) -> Any:
        """Take a word from a fixed choice in any case, such as "AZIMUTH" for "azimuth"."""
        if not isinstance(fields, dict):
            return fields
        declared = {name: field.annotation for name, field in cls.model_fields.items()}
        return {name: _folded(value, declared.get(name)) for name, value in fields.items()}


def _folded(value: Any, declared: Any) -> Any:
    """Return the word in the type `declared` that `value` spells, or else `value` itself."""
    if isinstance(value, list):  # an event's kind is read before its class is known
        return [
            x | {"kind": str(x["kind"]).lower()} if isinstance(x, dict) and "kind" in x else x
            for x in value
        ]
    if isinstance(value, str) and value.lower() == declared:
        return declared
    return reduce(_folded, get_args(declared), value)


def load_toml[Model: BaseModel](path: str | Path, model: type[Model]) -> Model:
    """Read and check the settings in `path`."""
    path = Path(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES // 10**6} MB, too large for a settings file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        fields = tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8, as TOML requires.") from None
    except tomllib.TOMLDecodeError as error:
        # The line is quoted with repr, which makes characters such as a no-break space visible.
        at = re.search(r"line (\d+), column \d+\)$", str(error))
        line = text.split("\n")[int(at[1]) - 1 if at else -1]
        raise InputError(f"{path}: not valid TOML: {error}: {line[:100]!r}.") from None
    if not fields:
        raise InputError(f"{path} holds no settings.")
    return validate(fields, model, str(path))


def shipped_names(folder: Path) -> list[str]:
    """Return the names by which `load_named` finds the files in `folder`."""
    return sorted(file.stem for file in folder.glob("*.toml"))


def load_named[Model: BaseModel](
    name_or_path: str | Path, shipped: Path, model: type[Model]
) -> Model:
    """Read the file of that name in the folder `shipped`, or else the file at that path."""
    names = shipped_names(shipped)
    if str(name_or_path) in names:
        return load_toml(shipped / f"{name_or_path}.toml", model)
    if not Path(name_or_path).is_file():
        kinds = model.__name__.lower().removesuffix("s") + "s"
        raise InputError(
            f"{name_or_path} is neither a TOML file nor one of the shipped {kinds}: "
            f"{', '.join(names)}."
        )
    return load_toml(name_or_path, model)


def validate[Model: BaseModel](fields: Any, model: type[Model], source: str) -> Model:
    """Check `fields` against `model`; `source` says in the message where they came from."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        schema = model.model_json_schema()
        # pydantic also calls a list too short when its only entry was refused.
        problems = [
            _describe(problem, schema)
            for problem in error.errors()
            if not (problem["type"] == "too_short" and problem["input"] and error.error_count() > 1)
        ]
        raise InputError(f"{source}: " + "\n  ".join(problems)) from None


def _fields_at(problem: Any, schema: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """List the name and schema of each field that a validation error may refer to.

    The fields of other kinds of event are left out.
    """
    tables = [each.get("properties", {}) for each in (schema, *schema.get("$defs", {}).values())]
    return [
        field
        for table in tables
        if table.get("kind", {}).get("const") in (None, *problem["loc"])
        for field in table.items()
    ]


def _table_at(location: Sequence[str | int], node: Any, schema: dict[str, Any]) -> list[str]:
    """List the fields of the table at `location` within `node`, which is a part of `schema`."""
    if "$ref" in node:
        return _table_at(location, schema["$defs"][node["$ref"].rpartition("/")[2]], schema)
    if options := node.get("anyOf") or node.get("oneOf"):
        return [name for option in options for name in _table_at(location, option, schema)]
    fields = node.get("properties", {})
    if not location:
        return list(fields)
    if inner := fields.get(location[0]) or node.get("items") or node.get("additionalProperties"):
        return _table_at(location[1:], inner, schema)
    # This part of the location is a tag, which tells one option of a union from the others.
    chosen = fields.get("kind", {}).get("const") in (None, location[0])
    return _table_at(location[1:], node, schema) if chosen else []


def _instead_of(name: str, fields: list[str]) -> str:
    """Suggest the field that `name` misspells, shortens or lengthens, or else list the `fields`.

    A field that only shares a word with it, as wind_speed with gust_speed, means something else.
    """

    def unshared(one: str, other: str) -> str:
        return "".join(word for word in one.split("_") if word not in other.split("_"))

    rests = {field: (unshared(name, field), unshared(field, name)) for field in fields}
    likeness = {field: difflib.SequenceMatcher(None, *rests[field]).ratio() for field in fields}
    best = max([_MISSPELT, *likeness.values()])
    near = [f for f in fields if likeness[f] == best] or [f for f in fields if "" in rests[f]]
    if len(near) == 1:
        return f"Did you mean {near[0]}?"
    return f"The fields here are {', '.join(fields)}."


def _describe(problem: Any, schema: dict[str, Any]) -> str:
    """Turn one of pydantic's validation errors into a sentence for the user."""
    known = _fields_at(problem, schema)
    location, kind = problem["loc"], problem["type"]
    place = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")
    reason = problem["msg"].removeprefix("Value error, ")
    if kind == "missing":
        return f"{place} is missing."
    if kind == "union_tag_not_found":
        return f"{place} lacks its {problem['ctx']['discriminator']}."
    if kind == "union_tag_invalid":
        return (
            f"{place}: {problem['ctx']['tag']!r} is not one of {problem['ctx']['expected_tags']}."
        )
    if kind == "extra_forbidden":
        name, fields = location[-1], _table_at(location[:-1], schema, schema)
        if name in dict(known):
            return f"{place} is under the wrong [table]. Move it to its own, or above the first."
        return f"{place} is not a known field. {_instead_of(name.lower(), fields)}"
    if kind.startswith(("greater_than", "less_than")):
        reason = _allowed_range(problem, known) or reason
    if isinstance(problem["input"], dict | list):
        return f"{place}: {reason}.".lstrip(": ")
    return f"{place} = {problem['input']!r}: {reason}."


def _allowed_range(problem: Any, known: list[tuple[str, dict[str, Any]]]) -> str | None:
    """Describe a field's whole range, since pydantic names only the bound that was exceeded."""
    (passed,) = problem["ctx"].values()
    for name, field in known:
        for option in field.get("anyOf", [field]):
            bounds = {words: option[key] for key, words in _BOUNDS.items() if key in option}
            if name == problem["loc"][-1] and passed in bounds.values():
                return "must be " + " and ".join(f"{w} {v:g}" for w, v in bounds.items())
    return None
