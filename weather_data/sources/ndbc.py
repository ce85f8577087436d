"""Fetching years of a NOAA buoy, each only once."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

import requests

from ..cache import cache_folder
from ..errors import InputError

NDBC = "https://www.ndbc.noaa.gov"
_FIRST_YEAR = 1970
_TIMEOUT = 30  # s of silence
_LARGEST = 50_000_000  # bytes; a year of ten-minute records packs into under 2 MB


def download_ndbc(
    station: str,
    years: Iterable[int],
    cache: str | Path | None = None,
    server: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """The standard meteorological file of each of `years`, fetched unless `cache` has it."""
    station, wanted = station.strip().lower(), list(dict.fromkeys(years))
    if not re.fullmatch("[a-z0-9]{4,8}", station):
        raise InputError(f"'{station}' is not an NDBC station. They are named like 44014 or chlv2.")
    last = datetime.now(UTC).year - 1
    for year in wanted:
        if not _FIRST_YEAR <= year <= last:
            raise InputError(f"NDBC has whole years from {_FIRST_YEAR} to {last}, and not {year}.")
    folder = Path(cache or cache_folder() / "ndbc")
    archive = f"{(server or NDBC).rstrip('/')}/data/historical/stdmet/"
    paths = [folder / f"{station}h{year}.txt.gz" for year in wanted]
    for done, (year, path) in enumerate(zip(wanted, paths, strict=True), 1):
        if not (path.exists() and _is_whole(path.read_bytes())):
            _keep(_fetch(archive, station, year), path)
        if progress:
            progress(done, len(paths))
    return paths


def _fetch(archive: str, station: str, year: int) -> bytes:
    url = f"{archive}{station}h{year}.txt.gz"
    data = _get(url)
    if data is None:
        # The archive's index tells a station without that year from one that does not exist.
        index = (_get(archive) or b"").decode("ascii", "replace")
        held = sorted(set(re.findall(rf"\b{station}h(\d{{4}})\.txt\.gz", index)))
        if held:
            raise InputError(f"NDBC has no {year} for station {station}. It has {', '.join(held)}.")
        if ".txt.gz" in index:
            raise InputError(f"NDBC has no station {station} in its archive. Check the number.")
        raise InputError(f"NDBC has no {year} for station {station}, or no such station ({url}).")
    # A server may label the file as gzip-encoded, and then it arrives unpacked.
    data = gzip.compress(data) if data.lstrip(b"#").startswith(b"YY") else data
    if not _is_whole(data):
        raise InputError(f"{url} gave no whole buoy file. Check the connection, and try again.")
    return data


def _get(url: str) -> bytes | None:
    """What is at `url`, or None if nothing is."""
    try:
        with requests.get(url, timeout=_TIMEOUT, stream=True) as response:
            if response.status_code == requests.codes.not_found:
                return None
            if not response.ok:
                answer = f"{response.status_code} {response.reason}"
                raise InputError(f"{url}: the server answered {answer}. Try again later.")
            data = bytearray()
            for block in response.iter_content(1 << 16):
                data += block
                if len(data) > _LARGEST:
                    raise InputError(f"{url} is far larger than a year of a buoy.")
            return bytes(data)
    except requests.RequestException as error:
        raise InputError(
            f"Cannot fetch {url} ({type(error).__name__}). Check the network, or get the file "
            "elsewhere and give it to --weather."
        ) from None


def _is_whole(data: bytes) -> bool:
    unpacker = zlib.decompressobj(wbits=31)
    try:
        text = unpacker.decompress(data, _LARGEST)
    except zlib.error:
        return False
    return unpacker.eof and text.lstrip(b"# ").startswith(b"YY")


def _keep(data: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        (Path(scratch) / path.name).write_bytes(data)
        (Path(scratch) / path.name).replace(path)
