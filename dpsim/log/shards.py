"""Write and read Zarr's sharded chunks directly.

The zarr library can do the same, but this code is 5 to 15 times as fast, because the library has a
large fixed cost for each call. The tests read what it writes through zarr.

A file holds compressed chunks, then the offset and size of each. Every chunk, and that index, ends
in a CRC-32C (Zarr 3's `sharding_indexed`, `blosc` and `crc32c` codecs).
"""

from collections.abc import Sequence
from io import FileIO
from pathlib import Path
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
from numcodecs import blosc
from numpy.typing import NDArray

# These channels seldom change. They compress better and twice as fast when shuffled by bytes.
_STEADY = (
    *("wave_height", "wave_period", "wave_direction", "current_", "depth", "measured_"),
    *("heading_", "gain", "power_limit", "status", "faults", "thrusters_", "setpoint_", "time"),
)
_SHUFFLES = {"shuffle": blosc.SHUFFLE, "bitshuffle": blosc.BITSHUFFLE}

_ABSENT = 2**64 - 1  # the offset and size of a chunk that lies past the end of its array
_CRC_BYTES = 4

blosc.use_threads = False  # as zarr sets it: Blosc's own threads share one lock


class DamageError(Exception):
    """A file's bytes are not those that were written."""


def compression(name: str) -> dict[str, Any]:
    """Blosc's settings for the arrays of the channel `name`."""
    # Zstd makes a log an eighth smaller, and takes three times as long to write and to read.
    if name.startswith(_STEADY) or name.endswith(("faults", "_state", "_weight", "_uncertainty")):
        return {"cname": "lz4", "clevel": 5, "shuffle": "shuffle"}
    return {"cname": "lz4", "clevel": 1, "shuffle": "bitshuffle"}


def compress(name: str, values: NDArray[Any]) -> bytes:
    """One chunk of the channel `name`, without its checksum."""
    how = compression(name)
    return blosc.compress(values, how["cname"].encode(), how["clevel"], _SHUFFLES[how["shuffle"]])


def shard(chunks: Sequence[bytes], slots: int) -> bytes:
    """A file that holds `chunks` in the first of its `slots` places."""
    sizes = np.array([len(chunk) + _CRC_BYTES for chunk in chunks], np.uint64)
    index = np.full((slots, 2), _ABSENT, "<u8")
    index[: len(chunks), 0] = np.cumsum(sizes) - sizes
    index[: len(chunks), 1] = sizes
    return b"".join(part for each in (*chunks, index.tobytes()) for part in (each, _crc(each)))


def read_chunk(path: str, slot: int, slots: int) -> bytes:
    """The uncompressed bytes of one chunk."""
    with FileIO(path) as file:  # A `Path` takes longer to make than a chunk does to read.
        return blosc.decompress(_chunk(file, *_index(file, slots)[slot].tolist()))


def verify(path: Path, chunks: int, slots: int) -> None:
    """Raise unless the file's first `chunks` chunks are intact."""
    with path.open("rb", buffering=0) as file:
        for offset, size in _index(file, slots)[:chunks].tolist():
            _chunk(file, offset, size)


def _index(file: BinaryIO, slots: int) -> NDArray[np.uint64]:
    size = 16 * slots + _CRC_BYTES
    offset = file.seek(0, 2) - size
    return np.frombuffer(_chunk(file, offset, size), "<u8").reshape(slots, 2)


def _chunk(file: BinaryIO, offset: int, size: int) -> bytes:
    if not 0 <= offset < _ABSENT:
        raise DamageError("a part of it is missing")
    file.seek(offset)
    stored = file.read(size)
    payload = stored[:-_CRC_BYTES]
    if stored[-_CRC_BYTES:] != _crc(payload):
        raise DamageError("its checksum is wrong")
    return payload


def _crc(payload: bytes) -> bytes:
    return google_crc32c.value(payload).to_bytes(_CRC_BYTES, "little")
