"""The record of which segments of a log are finished, and of what writing them found."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple, Self

from weather_data.spans import Span

from . import documents
from .layout import FORMAT, LEDGER, SEGMENT
from .seams import Track, mismatch


class SegmentReport(NamedTuple):
    """What writing a segment found. `lead` and `tail` are None beside a gap in the weather."""

    lead: Track | None  # the minute before the segment, as its lead-in had it
    tail: Track | None  # its own last minute
    off_station: list[Span]


@dataclass
class Ledger:
    """The ledger is written after a segment's files, so every segment that it lists is whole.

    A seam has the number of the segment after it, as text because JSON's keys are text.
    """

    identity: str  # This and the fingerprint tie the ledger to its header.
    fingerprint: str
    segments: int  # how many the complete log has
    finished: list[int] = field(default_factory=list)
    off_station: list[Span] = field(default_factory=list)
    seams: dict[str, float] = field(default_factory=dict)  # mismatch, m
    waiting: dict[str, Track] = field(default_factory=dict)  # seams of which one side is written

    @classmethod
    def blank(cls, header: documents.Document) -> Self:
        ticks = header["settings"]["stop"] - header["settings"]["start"]
        return cls(header["identity"], header["fingerprint"], -(-ticks // SEGMENT))

    @classmethod
    def load(cls, log: Path) -> Self:
        content = documents.load(log, LEDGER)
        FORMAT.check(content, log)
        content["off_station"] = [(start, stop) for start, stop in content["off_station"]]
        return cls(**{each.name: content[each.name] for each in fields(cls)})

    @property
    def complete(self) -> bool:
        return len(self.finished) == self.segments

    def belongs_to(self, header: documents.Document) -> bool:
        return (self.identity, self.fingerprint) == (header["identity"], header["fingerprint"])

    def dump(self) -> bytes:
        return documents.dump(FORMAT.stamp() | vars(self))

    def record(self, number: int, report: SegmentReport) -> None:
        """Mark a segment finished. The result does not depend on the order of the calls."""
        if number in self.finished:  # it has been repaired
            return
        self.finished = sorted([*self.finished, number])
        self.off_station = sorted(self.off_station + report.off_station)
        for seam, track in ((str(number), report.lead), (str(number + 1), report.tail)):
            if track is not None and seam in self.waiting:
                self.seams[seam] = mismatch(self.waiting.pop(seam), track)
            elif track is not None:
                self.waiting[seam] = track
