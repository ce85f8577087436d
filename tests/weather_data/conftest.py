import itertools

import pytest

import weather_data


@pytest.fixture
def saved(tmp_path):
    """saved(text) is the path of a new file that holds it."""
    numbers = itertools.count(1)

    def save(content, suffix=".csv"):
        path = tmp_path / f"file{next(numbers)}{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    """read(text, ..., **options) is the records of files that hold those texts."""
    return lambda *texts, **options: weather_data.read([saved(text) for text in texts], **options)


@pytest.fixture
def listed():
    """listed(records) is a dict of plain lists: None for no value, times to the minute."""

    def lists(records):
        columns = {
            name: [None if value != value else round(value, 3) for value in column.values.tolist()]
            for name, column in records.items()
        }
        return {"time": records.time.values.astype("datetime64[m]").astype(str).tolist()} | columns

    return lists
