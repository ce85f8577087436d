"""The bytes of Zarr's sharded chunks, made and read without zarr's cost for each call.

A file holds compressed chunks, then the offset and size of each. Every chunk, and that index, ends
in a CRC-32C (Zarr 3's `sharding_indexed`, `blosc` and `crc32c` codecs).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
from numcodecs import blosc
from numpy.typing import NDArray

# Zstd makes a log an eighth smaller, and takes three times as long to write and to read.
BLOSC: dict[str, Any] = {"cname": "lz4", "clevel": 5, "shuffle": "bitshuffle"}

_ABSENT = 2**64 - 1  # the offset and size of a chunk that lies past the end of its array
_CRC_BYTES = 4

blosc.use_threads = False  # as zarr sets it: Blosc's own threads share one lock


class DamageError(Exception):
    """A file's bytes are not those that were written."""


def compress(values: NDArray[Any]) -> bytes:
    """One chunk as it is stored."""
    name, level = BLOSC["cname"].encode(), BLOSC["clevel"]
    return _sealed(blosc.compress(values, name, level, blosc.BITSHUFFLE))


def shard(chunks: Sequence[bytes], slots: int) -> list[bytes]:
    """The parts of a file that holds `chunks` in the first of its `slots` places."""
    sizes = np.array([len(chunk) for chunk in chunks], np.uint64)
    index = np.full((slots, 2), _ABSENT, "<u8")
    index[: len(chunks), 0] = np.cumsum(sizes) - sizes
    index[: len(chunks), 1] = sizes
    return [*chunks, _sealed(index.tobytes())]


def read_chunk(path: Path, slot: int, slots: int) -> bytes:
    """The uncompressed bytes of one chunk."""
    with path.open("rb", buffering=0) as file:
        return blosc.decompress(_chunk(file, *_index(file, slots)[slot]))


def verify(path: Path, chunks: int, slots: int) -> None:
    """Raise unless the file's first `chunks` chunks are intact."""
    with path.open("rb", buffering=0) as file:
        for offset, size in _index(file, slots)[:chunks]:
            _chunk(file, offset, size)


def _index(file: BinaryIO, slots: int) -> list[list[int]]:
    size = 16 * slots + _CRC_BYTES
    offset = file.seek(0, 2) - size
    return np.frombuffer(_chunk(file, offset, size), "<u8").reshape(slots, 2).tolist()


def _chunk(file: BinaryIO, offset: int, size: int) -> bytes:
    if not 0 <= offset < _ABSENT:
        raise DamageError("a part of it is missing")
    file.seek(offset)
    payload = file.read(size - _CRC_BYTES)
    if file.read(_CRC_BYTES) != _crc(payload):
        raise DamageError("its checksum is wrong")
    return payload


def _sealed(payload: bytes) -> bytes:
    return payload + _crc(payload)


def _crc(payload: bytes) -> bytes:
    return google_crc32c.value(payload).to_bytes(_CRC_BYTES, "little")
