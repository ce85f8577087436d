"""A log's JSON files, each with a checksum, and the error for a log that is damaged."""

import hashlib
import json
from pathlib import Path
from typing import Any

from weather_data import InputError

from .layout import FORMAT, HEADER

Document = dict[str, Any]


def damaged(log: Path, key: str, cause: Exception | str) -> InputError:
    """The error for the file `key` of `log`."""
    reason = "it is missing" if isinstance(cause, FileNotFoundError) else cause
    return InputError(
        f"{log} is damaged at {key}: {reason}. Copy the log again, or repair it by running the "
        "'dpwatch simulate' command that made it."
    )


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def seal(content: Document) -> Document:
    return content | {"checksum": digest(content)}


def dump(content: Document) -> bytes:
    return json.dumps(seal(content), sort_keys=True).encode()


def load(log: Path, key: str) -> Document:
    """The content of the file `key`, which `dump` made."""
    return _unseal(_parse(log, key), log, key)


def load_header(log: Path) -> Document:
    """The attributes of the store's root, once they prove to be a log's and intact."""
    if not log.exists():
        raise InputError(f"{log} does not exist. Make a log with 'dpwatch simulate --out {log}'.")
    if not (log / HEADER).is_file():
        raise InputError(f"{log} is not a dpwatch log, which is a folder with a {HEADER} in it.")
    attributes = _parse(log, HEADER).get("attributes", {})
    FORMAT.check(attributes, log)
    return _unseal(attributes, log, HEADER)


def _parse(log: Path, key: str) -> Document:
    try:
        return dict(json.loads((log / key).read_bytes()))
    except FileNotFoundError as error:
        raise damaged(log, key, error) from None
    except (ValueError, TypeError):
        raise damaged(log, key, "it is cut short or garbled") from None


def _unseal(content: Document, log: Path, key: str) -> Document:
    if content.pop("checksum", None) != digest(content):
        raise damaged(log, key, "its checksum is wrong")
    return content
