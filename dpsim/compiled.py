"""How the simulator is compiled: two decorators, and records that give state its names."""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.core import caching

from weather_data.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OUR_IMPORT = re.compile(r"^from (\.[\w.]*|(?:weather_data|dpsim|agent)[\w.]*) import", re.M)
# NaN and infinity keep their meaning, and sums keep their order: a vectorised loop and its scalar
# remainder must round alike, or results would depend on how a run is cut.
_FAST_MATH = {"contract", "nsz", "arcp"}


def jit(function: Function) -> Function:
    """Compile `function` without the GIL, and cache it until any source that it uses changes."""
    return _compile(function)


def block(function: Function) -> Function:
    """`jit` for a block of the loop. It is inlined, and cannot make arrays.

    That spares counting references to arrays, which can take as long as all the physics.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _compile(function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class Record:
    """Named numbers that compiled code reads and changes in place. Unset fields are zero.

    Declare the fields as annotations. Calling the class gives a NumPy record of them.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls)
        fields = [(name, {int: np.int64}.get(hints[name], hints[name])) for name in hints]
        cls.dtype = np.dtype((np.record, np.dtype(fields[1:], align=True)))

    def __new__(cls, **fields: float) -> Self:
        record = np.zeros(1, cls.dtype)[0]
        for name, value in fields.items():
            record[name] = value
        return cast(Self, record)

    @classmethod
    def table(cls, records: Iterable[Self]) -> list[Self]:
        """An array of records, which compiled code indexes and iterates like a list."""
        return cast(list[Self], np.array(list(records), cls.dtype))

    @classmethod
    def columns(cls, **fields: Any) -> list[Self]:
        """The same, from an array for each field."""
        table = np.zeros(len(next(iter(fields.values()))), cls.dtype)
        for name, values in fields.items():
            table[name] = values
        return cast(list[Self], table)


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """A module's text, and the modules of ours that it imports from."""
    loaded = sys.modules[module]
    text = Path(loaded.__file__ or "").read_text(encoding="utf-8")
    imports = _OUR_IMPORT.findall(text)
    return text, [importlib.util.resolve_name(name, loaded.__package__) for name in imports]


@cache
def _digest(module: str) -> str:
    """numba's own cache misses a change in a function or constant from another file."""
    used = [module, __name__]
    for name in used:
        used += [other for other in _source(name)[1] if other not in used and other in sys.modules]
    sources = "".join(name + _source(name)[0] for name in used)
    return hashlib.sha256(sources.encode()).hexdigest()[:16]


class _Locator(caching.UserWideCacheLocator):
    """The user's cache folder, as the installation may be read-only."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(cache_folder() / "compiled" / _digest(function.__module__))


class _CacheFiles(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator, caching.InTreeCacheLocator]  # noqa: RUF012


class _Cache(caching.FunctionCache):
    _impl_class = _CacheFiles
