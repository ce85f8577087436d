import hashlib

import pytest


@pytest.fixture
def contents():
    """A hash of every file in a folder but the lock, to compare logs byte for byte."""
    return lambda folder: {
        file.relative_to(folder).as_posix(): hashlib.sha1(file.read_bytes()).hexdigest()
        for file in folder.rglob("*")
        if file.is_file() and file.name != ".lock"
    }
