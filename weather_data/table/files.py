"""Read and unpack a file, within the limits on its size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from ..errors import InputError

MAX_BYTES = 10**9
MAX_RECORDS = 10_000_000
GZIP_MAGIC = b"\x1f\x8b"
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_ODD_CHARACTERS = {"\xa0": " ", "\u202f": " ", "\ufeff": "", "\0": "", "\x1e": "", "\x1f": ""}

_SAVE_AS_CSV = "a spreadsheet workbook. Save the sheet as CSV and give that"
_UNREADABLE: dict[bytes | tuple[bytes, ...], str] = {
    b"GRIB": "GRIB. Download it as NetCDF, or convert it with grib_to_netcdf",
    b"\xd0\xcf\x11\xe0": _SAVE_AS_CSV,
    b"%PDF": "a PDF document. Give the data as CSV",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "a web page, so its download failed. Get it again",
}


def contents(path: str | Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and unpacked bytes of the file at `path`, or of each file in a zip archive."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: there is no such file.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the files in it.")
    check_size(path, path.stat().st_size)
    try:
        data = path.read_bytes()
        if data.startswith(b"PK\x03\x04"):
            yield from _members(path, zipfile.ZipFile(io.BytesIO(data)))
            return
        if data.startswith(GZIP_MAGIC):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
            check_size(path, len(data))
        yield _checked(str(path), data)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Get the file again.") from None


def text_of(data: bytes) -> str:
    """Decode `data`, and give it ordinary spaces."""
    # A sample of one byte is too short to judge a language by, which on a table of numbers goes
    # wrong. So the first encoding that fits is taken, unless there is a byte-order mark.
    matches = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=9,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    text = str(matches.best())
    for odd, usual in _ODD_CHARACTERS.items():
        text = text.replace(odd, usual) if odd in text else text
    return text


def check_count(name: str, records: int) -> None:
    """Refuse the file `name` if it has too many `records`."""
    if records > MAX_RECORDS:
        raise InputError(
            f"{name}: about {records:,} records, and the limit is {MAX_RECORDS:,}. "
            "Take a shorter stretch, or thin the records."
        )


def check_size(name: str | Path, size: int) -> None:
    """Refuse the file `name` if its `size` in bytes is over the limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds over {MAX_BYTES / 1e9:g} GB unpacked, which is the limit. "
            "Cut it to the place, time and columns you need."
        )


def _members(path: Path, archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InputError(f"{path} is {_SAVE_AS_CSV}.")
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if not members:
        raise InputError(f"{path} is an archive without files.")
    check_size(path, sum(member.file_size for member in members))
    for member in members:
        yield _checked(f"{path}/{member.filename}", archive.read(member))


def _checked(name: str, data: bytes) -> tuple[str, bytes]:
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    for magic, what in _UNREADABLE.items():
        if data.startswith(magic):
            raise InputError(f"{name} is {what}.")
    return name, data
