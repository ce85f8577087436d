"""Turn a feed's stamped lines into judged samples as they come, by the importer's own steps.

The importer surveys the sensors once, with all readings at hand. Here they are surveyed soon
after a new one is heard, and again when the importer's five minutes of it have come. The readings
of those minutes are kept, so that a later survey finds the same differences and hides no fault.
"""

import math
from collections.abc import Iterable

import numpy as np

from weather_data import InputError, spans
from weather_data.clock import HOUR, MINUTE, SECOND, STEP
from weather_data.spans import Span

from ..importing import antennas
from ..importing.installation import Installation
from ..importing.sampler import Sampler
from ..importing.stations import value_at
from ..importing.store import LONG_GAP, Store
from ..importing.survey import survey
from ..importing.voyage import SETPOINT_JUMP
from ..log.ring import Ring
from ..log.source import Samples, read_or_missing
from ..nmea.decoder import Decoder, Readings, Signal
from ..nmea.geodesy import offset_of, place_of
from ..nmea.sentences import Quantity
from ..sensors.voting import VOTE_INTERVAL
from ..vessel import Vessel

# The sensors are surveyed this long after a new one is heard. By the first time, those that speak
# every 10 s have shown their rate, and by the second, those that speak every minute.
_SURVEYS = 12 * SECOND, 130 * SECOND, antennas.SURVEY + 12 * SECOND
_MOST_SURVEYS = 300  # No ship has sensors enough for more, so any further ones are rubbish.
_KEPT = MINUTE  # Readings are kept for this long after they are sampled.
_LEAD_IN = _KEPT // 2  # A new vote settles for this long.
_HERE = MINUTE  # "Here" is her mean position over this time, which evens out the waves.
# A clock that jumps by more than this many seconds is believed once it has stayed so for as long.
_CLOCK_JUMP = 10.0
_TARGETS = Quantity.TARGET, Quantity.TARGET_OFF_BOW


class ShipSamples:
    """The latest samples of one set of sensors. It is a `Source` whose channels never change."""

    simulated = False

    def __init__(self, ship: Installation, first: int, history: int) -> None:
        self.vessel, self.channels = ship.vessel, ship.channels
        self.ring = Ring(ship.channels, first, history)
        self.gaps: list[Span] = []  # where one span ends and the next begins; they may be empty

    @property
    def start(self) -> int:
        return self.ring.start

    @property
    def stop(self) -> int:
        return self.ring.stop

    @property
    def spans(self) -> list[Span]:
        start, stop, gaps = self.start, self.stop, self.gaps
        return spans.split(spans.between(gaps, start, stop), sorted(first for first, _ in gaps))

    def read(self, start: int, stop: int, names: Iterable[str] | None = None) -> Samples:
        return self.ring.read(start, stop, names)

    def add_gap(self, start: int, stop: int) -> None:
        self.gaps = [*(gap for gap in self.gaps if gap[1] > self.start), (start, stop)]


class Follower:
    """Takes lines and makes samples. It has no thread, and its caller tells it the time.

    Attributes:
        samples: None until a position has come. It is replaced when a survey finds a change.
        origin: The place from which the setpoint is measured, which is her first fix.
        obstacle: A sentence on why the last survey failed, or else empty.
    """

    def __init__(self, vessel: Vessel | None, history: int) -> None:
        self._vessel, self._history, self._decoder = vessel, history, Decoder()
        self._offset, self._doubted_since = 0.0, math.inf
        self.restart()

    def restart(self) -> None:
        """Forget the sensors, the samples and the setpoint."""
        self.samples: ShipSamples | None = None
        self.origin, self.obstacle = 0j, ""
        self._store = Store()
        self._sampler: Sampler | None = None
        self._heard: dict[Signal, int] = {}  # how many times each sensor has begun to speak
        self._latest: dict[Signal, float] = {}  # s, the time of each one's last reading
        self._newest = 0  # the tick of the last reading of all
        self._surveys: list[int] = []  # the ticks at which one is due
        self._surveys_done = 0
        self._unsettled = 0  # The samples from this tick on are made anew at the next survey.
        self._setpoints: dict[int, complex] = {}  # by the tick from which each holds
        self._track = np.zeros(0, complex)

    @property
    def setpoint(self) -> complex | None:
        """The place that the lines have last set."""
        return next(reversed(self._setpoints.values()), None)

    def here(self) -> complex | None:
        """Return where she has lately been, or None if she has no fix now."""
        track = self._track
        if not np.isfinite(track[-1:]).any():
            return None
        return complex(place_of(offset_of(track[np.isfinite(track)], track[-1]).mean(), track[-1]))

    def take(self, lines: bytes, now: float) -> bool:
        """Add the samples that `lines` complete, and return whether a sensor has spoken.

        `now` is the stamp of the last line, in seconds since 1970.
        """
        found = self._believed(self._decoder.read(lines), now)
        self._store.add("", found)
        for signal in [each for each in found if each.quantity == Quantity.SETPOINT]:
            self._change_setpoint(found.pop(signal))
        if not found:
            return False
        self._pass_gap(math.floor(min(time.min() for time, _ in found.values()) * SECOND))
        self._latest |= {signal: time.max() for signal, (time, _) in found.items()}
        self._newest = math.floor(max(self._latest.values()) * SECOND)
        self._note_new_sensors(found)
        if self._surveys and self._surveys[0] <= self._newest:
            self._survey()
        if self._sampler and self.samples:
            self._sample(self._sampler, self.samples)
        if not self._surveys:
            self._store.forget((self._newest - _KEPT) * STEP)
        return True

    def _believed(self, found: dict[Signal, Readings], now: float) -> dict[Signal, Readings]:
        """Return the readings whose times fit the ship's clock. After a lasting jump, restart."""
        clock = self._decoder.clock
        clock.corrections.clear()  # Only files need them, and they could grow without end.
        if abs(clock.offset - self._offset) > _CLOCK_JUMP:
            self._doubted_since = min(self._doubted_since, now)
            if self.samples and now - self._doubted_since < _CLOCK_JUMP:
                return {}
            self.restart()
        self._offset, self._doubted_since = clock.offset, math.inf
        timely = {key: each.time < now + clock.offset + _CLOCK_JUMP for key, each in found.items()}
        return {
            signal: Readings(found[signal].time[rows], found[signal].value[rows])
            for signal, rows in timely.items()
            if rows.any()
        }

    def _change_setpoint(self, readings: Readings) -> None:
        if (samples := self.samples) is None:
            return
        for time, place in zip(*readings, strict=True):
            tick = max(math.ceil(time * SECOND), samples.stop, *self._setpoints)
            if self.setpoint is None or abs(offset_of(place, self.setpoint)) > SETPOINT_JUMP:
                samples.add_gap(tick, tick)
            self._setpoints[tick] = place

    def _pass_gap(self, tick: int) -> None:
        """Begin a new span, if the feed resumes at `tick` after a long silence."""
        if self._sampler and self.samples and tick - self.samples.stop > LONG_GAP:
            tick = _vote_at(tick)
            self.samples.add_gap(self.samples.stop, tick)
            self._sampler, self._unsettled = Sampler(self._sampler.ship), tick

    def _note_new_sensors(self, found: Iterable[Signal]) -> None:
        """Plan the surveys. A transponder is placed anew after each long silence."""
        for signal in found if self._surveys_done < _MOST_SURVEYS else ():
            covered = self._store.series["", signal].covered
            spoken = covered if signal.quantity in _TARGETS else covered[:1]
            if len(spoken) <= self._heard.get(signal, 0):
                continue
            self._heard[signal], began = len(spoken), spoken[-1][0]
            if self.samples is None:  # They begin once every sensor so far has given a reading.
                self._unsettled = max(self._unsettled, _vote_at(began) + VOTE_INTERVAL)
            elif not self._surveys:
                self._unsettled = max(self._unsettled, _vote_at(self.samples.stop))
            self._surveys = max(
                self._surveys, [began + delay for delay in _SURVEYS], key=lambda s: s[-1:]
            )

    def _survey(self) -> None:
        self._surveys = [tick for tick in self._surveys if tick > self._newest]
        self._surveys_done += 1
        if not self._surveys:
            self._store.hold()
        try:
            ship = survey(self._store, self._vessel, keep_midships=True)
        except InputError as error:
            self.obstacle = str(error)
            return
        if self._sampler and _findings(ship) == _findings(self._sampler.ship):
            self.obstacle = ""
            return
        earlier, first = self.samples, self._unsettled
        samples = ShipSamples(ship, earlier.start if earlier else first, self._history)
        sampler = Sampler(ship)
        if earlier is None:
            self.origin = next((each.series[0].opening.value[0] for each in ship.receivers), 0j)
        else:
            samples.gaps = earlier.gaps
            for start, stop in spans.cut(earlier.start, min(first, earlier.stop), HOUR, 0):
                samples.ring.keep(start, read_or_missing(earlier, start, stop, ship.channels))
            if samples.stop == first > earlier.start:
                sampler.take(first - _LEAD_IN, first)
        self._sample(sampler, samples)
        if samples.stop > samples.start:
            self._sampler, self.samples, self.obstacle = sampler, samples, ""

    def _sample(self, sampler: Sampler, samples: ShipSamples) -> None:
        """Add the samples that no later reading can change."""
        ready = self._newest
        for sensor in (*sampler.ship.references, *sampler.ship.gyros):
            last = max(self._latest[each.signal] for each in sensor.series)
            # The ticks after its last reading may yet be interpolated up to its next one.
            if self._newest * STEP - last <= sensor.bridged:
                ready = min(ready, math.floor(last * SECOND) + 1)
        since = np.array([0, *self._setpoints])
        places = np.array([self.origin, *self._setpoints.values()])
        for start, stop in spans.cut(max(samples.stop, self._unsettled), ready, HOUR, 0):
            judged, ticks = sampler.take(start, stop), np.arange(start, stop)
            unset = ticks < min(self._setpoints, default=stop)
            samples.ring.keep(
                start, judged.measured_from(value_at(since, places, ticks), self.origin, unset)
            )
            self._track = np.r_[self._track, judged.places["gps"]][-_HERE:]


def _findings(ship: Installation) -> object:
    """Return all that a survey has found which bears on the samples."""
    used = *ship.named().values(), *ship.single.values()
    sensors = [(each.signal, round(each.interval, 1)) for each in used]
    return ship.vessel, ship.channels, ship.targets, ship.repeats, sensors


def _vote_at(tick: int) -> int:
    """Return the last tick up to `tick` at which an import votes, so that a feed votes then too."""
    return tick - tick % VOTE_INTERVAL
