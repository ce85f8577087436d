"""Samples that come from outside the simulator, and how they are stored as a log."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from weather_data import InputError, spans
from weather_data.clock import MINUTE, Time, to_tick

from ..parallel import Progress
from ..vessel import Vessel
from . import channels as glossary
from .channels import Channel
from .header import make_header
from .layout import CHUNK, Piece, Segment
from .reader import Log
from .source import Samples, Values, gather
from .writer import write_log


class Recording:
    """A vessel's samples in memory. The advisor reads it as it reads a log.

    Args:
        vessel: the vessel that the samples are of.
        start: the time of the first sample, on a whole minute.
        samples: for each channel, an array with a value every half second, NaN where it is missing.
        channels: the description of any channel that the simulator does not write.
        simulated: whether the samples are the simulator's. If not, they are taken for a real
            ship's, on which no leave is given. A saved recording always counts as real.
    """

    def __init__(
        self,
        vessel: Vessel,
        start: Time,
        samples: Mapping[str, ArrayLike],
        channels: Mapping[str, Channel] | None = None,
        *,
        simulated: bool = False,
    ) -> None:
        self.simulated = simulated
        self._samples = {name: np.array(values, np.float32) for name, values in samples.items()}
        shapes = {values.shape for values in self._samples.values()}
        if [len(shape) for shape in shapes] != [1] or (0,) in shapes:
            raise InputError("A recording needs one or more channels, all of the same length.")
        depths = [self._samples.get(name, [0]) for name in ("depth", "measured_depth")]
        deepest = float(np.fmax.reduce(np.concatenate(depths), initial=0))
        positions = (values for name, values in self._samples.items() if glossary.is_position(name))
        far = any((np.abs(values) > glossary.POSITION_RANGE).any() for values in positions)
        known = glossary.channels(vessel, deepest, far) | dict(channels or {})
        if unknown := samples.keys() - known.keys():
            raise InputError(f"'{min(unknown)}' is not a known channel. Describe it in `channels`.")
        self.vessel, self.channels = vessel, {name: known[name] for name in samples}
        self.start = to_tick(start)
        if self.start % MINUTE:
            raise InputError("A recording must start on a whole minute. Fill the rest with NaN.")
        self.stop = self.start + shapes.pop()[0]
        self.spans = [(self.start, self.stop)]

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        """Return the channels `names`, or all, from `start` to `stop`; NaN where missing."""

        def fill(name: str, values: Values) -> None:
            values[:] = np.nan
            for first, last in spans.clip(self.spans, start, stop):
                held = slice(first - self.start, last - self.start)
                values[first - start : last - start] = self._samples[name][held]

        return gather(names, self.channels, stop - start, fill)

    def save_log(
        self, path: str | Path, overwrite: bool = False, progress: Progress | None = None
    ) -> Log:
        """Write the recording as a log in the folder `path`, and return that log.

        Another log at `path` is replaced only with `overwrite`.
        """
        content = hashlib.sha256()
        for name, values in self._samples.items():
            content.update(name.encode() + values.tobytes())
        made_from = {"samples": content.hexdigest()}
        header = make_header(self.vessel, self.start, self.stop, self.channels, made_from)
        write_log(Path(path), header, self._pieces, overwrite=overwrite, progress=progress)
        return Log(Path(path))

    def _pieces(self, segment: Segment) -> Iterator[Piece]:
        for first, last in spans.cut(segment.start, segment.stop, CHUNK, segment.start):
            yield Piece(first, self.read(first, last))
