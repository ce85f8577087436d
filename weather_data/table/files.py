"""The bytes of a file, unpacked, within the limits on size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError

MAX_BYTES = 10**9
MAX_RECORDS = 10_000_000
_KEPT_AT_ONCE = 1 << 27  # bytes; more is measured first, so that a refusal takes little memory

_SAVE_AS_CSV = "a spreadsheet workbook. Save the sheet as CSV and give that"
_UNREADABLE = {
    b"GRIB": "GRIB. Download it as NetCDF, or convert it with grib_to_netcdf",
    b"\xd0\xcf\x11\xe0": _SAVE_AS_CSV,
    b"%PDF": "a PDF document. Give the data as CSV",
    b"<!DOCTYPE": "a web page, as a failed download leaves. Download the file again",
    b"<!doctype": "a web page, as a failed download leaves. Download the file again",
    b"<html": "a web page, as a failed download leaves. Download the file again",
}


def contents(path: str | Path) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of the file at `path`, or of each file in it if it is a zip archive."""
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
        else:
            yield _checked(str(path), _gunzipped(path, data) if data[:2] == b"\x1f\x8b" else data)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Get the file again.") from None


def check_count(name: str, records: int) -> None:
    if records > MAX_RECORDS:
        raise InputError(
            f"{name}: about {records:,} records, and the limit is {MAX_RECORDS:,}. "
            "Take a shorter stretch, or thin the records."
        )


def check_size(name: str | Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds over {MAX_BYTES / 1e9:g} GB unpacked, which is the limit. "
            "Cut it to the place, time and columns you need."
        )


def _gunzipped(path: Path, data: bytes) -> bytes:
    stream, blocks, size = gzip.GzipFile(fileobj=io.BytesIO(data)), [], 0
    while block := stream.read(1 << 22):
        size += len(block)
        check_size(path, size)
        if size <= _KEPT_AT_ONCE:
            blocks.append(block)
    return b"".join(blocks) if size <= _KEPT_AT_ONCE else gzip.decompress(data)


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
