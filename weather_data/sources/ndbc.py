"""Download years of a buoy from the US National Data Buoy Center (NDBC), each only once."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ..cache import cache_folder
from ..clock import to_tick
from ..errors import InputError
from ..outputs import replacing

NDBC = "https://www.ndbc.noaa.gov"
STATION_LIST = "stationmetadata.xml"  # it has the anemometer height of every deployment
_FIRST_YEAR = 1970
_BUSY = (429, 500, 502, 503, 504)  # the HTTP answers after which a request is tried again
_RETRIES = 4
_BACKOFF = 1.0  # s; the waits between tries are 0, 2, 4 and 8 times this
_LONGEST_WAIT = 60  # s, however long the server asks for
_TIMEOUT = 30  # s without an answer
_LARGEST = 50_000_000  # bytes; a year of ten-minute records packs into under 2 MB


def download_ndbc(
    station: str,
    years: Iterable[int],
    cache: str | Path | None = None,
    server: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """Download a station's standard meteorological files, unless the cache already has them.

    NDBC's list of stations is kept beside them, and gives `read` the anemometer's height. A busy
    server is tried again a few times.

    Args:
        station: The station's name, like "44014".
        years: The whole years to fetch.
        cache: The folder to keep the files in. The default is in the user's cache.
        server: The address of a mirror of NDBC.
        progress: Called with the number of years done, and the number of all years.

    Returns:
        The path of each year's file.
    """
    station, wanted = station.strip().lower(), list(dict.fromkeys(years))
    if not re.fullmatch("[a-z0-9]{4,8}", station):
        raise InputError(f"'{station}' is not an NDBC station. They are named like 44014 or chlv2.")
    last = datetime.now(UTC).year - 1
    for year in wanted:
        if not _FIRST_YEAR <= year <= last:
            raise InputError(f"NDBC has whole years from {_FIRST_YEAR} to {last}, and not {year}.")
    folder = Path(cache or cache_folder() / "ndbc")
    server = (server or NDBC).rstrip("/")
    paths = [folder / f"{station}h{year}.txt.gz" for year in wanted]
    fetched = False
    for done, (year, path) in enumerate(zip(wanted, paths, strict=True), 1):
        if not (path.exists() and _is_whole(path.read_bytes())):
            _keep(_fetch(f"{server}/data/historical/stdmet/", station, year), path)
            fetched = True
        if progress:
            progress(done, len(paths))
    # A new year may belong to a new deployment. Without the list, the files can still be read.
    if paths and (fetched or not deployments(paths[0])):
        with suppress(InputError):
            if _stations(listing := _get(f"{server}/metadata/{STATION_LIST}") or b""):
                _keep(listing, folder / STATION_LIST)
    return paths


def deployments(path: Path) -> list[tuple[int, float]]:
    """Return the first tick and the anemometer height (m) of each deployment of a station.

    `path` is one of the station's files, under NDBC's name for it. The heights are from NDBC's
    list of stations in the same folder, and there are none without that list.
    """
    named = re.match(r"([a-z0-9]{5})([a-z0-9]?\d{4})?[._]", path.name.lower())
    listing = path.with_name(STATION_LIST)
    if not named or not listing.is_file():
        return []
    own = [s for s in _stations(listing.read_bytes()) if s.get("id", "").lower() == named[1]]
    found = []
    for deployment in chain(*own):
        with suppress(ValueError):  # some deployments had no anemometer
            height = float(deployment.get("anemom_height", ""))
            found.append((to_tick(deployment.get("start", "")), height))
    return sorted(found)


def _fetch(archive: str, station: str, year: int) -> bytes:
    url = f"{archive}{station}h{year}.txt.gz"
    data = _get(url)
    if data is None:
        # The archive's index shows whether the station lacks that year or does not exist at all.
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
    """Return the content at `url`, or None if the server has nothing there."""
    import requests
    from urllib3.util import Retry

    waits: dict[str, Any] = {"backoff_factor": _BACKOFF, "retry_after_max": _LONGEST_WAIT}
    retry = Retry(_RETRIES, connect=0, status_forcelist=_BUSY, raise_on_status=False, **waits)
    session = requests.Session()
    session.mount(url, requests.adapters.HTTPAdapter(max_retries=retry))
    try:
        with session, session.get(url, timeout=_TIMEOUT, stream=True) as response:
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
    """Whether `data` is a complete gzipped buoy file."""
    with suppress(OSError, EOFError, zlib.error):
        return (
            gzip.GzipFile(fileobj=io.BytesIO(data)).read(_LARGEST).lstrip(b"# ").startswith(b"YY")
        )
    return False


def _keep(data: bytes, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def _stations(data: bytes) -> list[ElementTree.Element]:
    """The stations in NDBC's list, or none if `data` is not such a list."""
    try:
        return ElementTree.fromstring(data).findall("station")
    except ElementTree.ParseError:
        return []
