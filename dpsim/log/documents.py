"""A log's JSON files, each with a checksum, and the error for a log that is damaged."""

import hashlib
import json
from pathlib import Path
from typing import Any

from weather_data import InputError

Document = dict[str, Any]


def damaged(log: Path, key: str, cause: Exception | str) -> InputError:
    """Return the error that says that the file `key` of `log` is damaged."""
    reason = "it is missing" if isinstance(cause, FileNotFoundError) else cause
    return InputError(
        f"{log} is damaged at {key}: {reason}. Copy the log again, or repair it by running the "
        "command that made it, such as 'dpwatch simulate'."
    )


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def seal(content: Document) -> Document:
    return content | {"checksum": digest(content)}


def dump(content: Document) -> bytes:
    return json.dumps(seal(content), sort_keys=True).encode()


def load(log: Path, key: str) -> Document:
    """Return the content of the file `key` that `dump` made, after checking its checksum."""
    return unseal(parse(log, key), log, key)


def parse(log: Path, key: str) -> Document:
    try:
        return dict(json.loads((log / key).read_bytes()))
    except FileNotFoundError as error:
        raise damaged(log, key, error) from None
    except ValueError, TypeError:
        raise damaged(log, key, "it is cut short or garbled") from None


def unseal(content: Document, log: Path, key: str) -> Document:
    if content.pop("checksum", None) != digest(content):
        raise damaged(log, key, "its checksum is wrong")
    return content
