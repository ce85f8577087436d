"""Compile the simulator with numba, cache the machine code, and give its state names."""

import hashlib
import importlib.util
import pickle
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self, cast, get_type_hints

import numba
import numpy as np
from numba.core import caching, compiler, serialize

from weather_data import InputError
from weather_data.cache import cache_folder
from weather_data.outputs import replacing

_OUR_IMPORT = re.compile(r"^from (\.[\w.]*|(?:weather_data|dpsim|agent)[\w.]*) import", re.M)
# NaN and infinity keep their meaning, and sums keep their order: a vectorised loop and its scalar
# remainder must round alike, or results would depend on how a run is cut.
_FAST_MATH = {"contract", "nsz", "arcp"}


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` without the GIL, and cache it until any source that it uses changes."""
    return _compile(function)


def block[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a block of the loop as `jit` does, but inlined and unable to make arrays.

    That spares counting references to arrays, which can take as long as all the physics.
    """
    return _compile(function, forceinline=True, _nrt=False)


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)(function)
    if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Fields(np.void):  # type: ignore[misc]
    """A NumPy record whose fields are attributes. `np.record` takes ten times as long for that."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except ValueError:
            raise AttributeError(name) from None

    __setattr__ = np.void.__setitem__


class Record:
    """Named numbers that compiled code reads and changes in place. Unset fields are zero.

    Declare the fields as annotations. Calling the class gives a NumPy record of them.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls)
        fields = [(name, {int: np.int64}.get(hints[name], hints[name])) for name in hints]
        cls.dtype = np.dtype((_Fields, np.dtype(fields[1:], align=True)))

    def __new__(cls, **fields: float) -> Self:
        record = np.zeros(1, cls.dtype)[0]
        for name, value in fields.items():
            record[name] = value
        return cast(Self, record)

    @classmethod
    def table(cls, records: Iterable[Self]) -> list[Self]:
        """Return an array of `records`, which compiled code indexes and iterates like a list."""
        return cast(list[Self], np.fromiter(records, cls.dtype))

    @classmethod
    def columns(cls, **fields: Any) -> list[Self]:
        """Return the same kind of array as `table` does, from an array for each field."""
        table = np.zeros(len(next(iter(fields.values()))), cls.dtype)
        for name, values in fields.items():
            table[name] = values
        return cast(list[Self], table)


@cache
def _source(module: str) -> tuple[str, list[str]]:
    """Return a module's text, and the modules of ours that it imports from."""
    loaded = sys.modules[module]
    text = Path(loaded.__file__ or "").read_text(encoding="utf-8")
    imports = _OUR_IMPORT.findall(text)
    return text, [importlib.util.resolve_name(name, loaded.__package__) for name in imports]


@cache
def _digest(module: str) -> str:
    """Hash the source of `module`, and of every module of ours that it reaches by imports."""
    used = [module, __name__]
    for name in used:
        used += [other for other in _source(name)[1] if other not in used and other in sys.modules]
    sources = "".join(name + _source(name)[0] for name in used)
    return hashlib.sha256(sources.encode()).hexdigest()[:16]


class _Cache(caching.NullCache):
    """Keeps a function's machine code in a checksummed file for each signature.

    numba's own cache misses a change in a function or constant from another module, and a damaged
    file there can abort the process. Here, whatever goes wrong only means compiling again.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__name__}-{function.__code__.co_firstlineno}"
        self._sources = _digest(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        with suppress(Exception):
            checksum, _, content = self._file(sig, target_context).read_bytes().partition(b"\n")
            if checksum == hashlib.sha256(content).hexdigest().encode():
                signature, parts = pickle.loads(content)
                if signature == sig:
                    return compiler.CompileResult._rebuild(target_context, *parts)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # Such code holds addresses within this process.
            return
        content = serialize.dumps((sig, cres._reduce()))
        with suppress(OSError, InputError), replacing(self._file(sig, cres.target_context)) as file:
            file.write_bytes(hashlib.sha256(content).hexdigest().encode() + b"\n" + content)

    def _file(self, signature: Any, context: Any) -> Path:
        tools = sys.version, numba.__version__, np.__version__, context.codegen().magic_tuple()
        key = hashlib.sha256(repr((signature, tools)).encode()).hexdigest()[:16]
        root = Path(numba.config.CACHE_DIR or cache_folder())  # type: ignore[attr-defined]
        return root / "compiled" / self._sources / f"{self._name}-{key}"
