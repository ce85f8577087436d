"""A vessel's sensors as its TOML file describes them.

A `bias` is a steady error that the simulated sensor really has. An `offset` is what the DP system
subtracts from each reading. It never adapts, because it would then swallow a slow fault.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from ..settings import Settings

ReferenceKind = Literal["gnss", "acoustic", "laser", "radar", "taut_wire"]
Metres = Annotated[float, Field(ge=-50, le=50)]


class SensorNoise(Settings):
    """The standard deviation of each sensor's noise."""

    gps: float = Field(0.2, ge=0, le=5, description="m per axis, the slowly wandering part")
    gps_memory: float = Field(120, ge=1, le=600, description="s, that part's correlation time")
    gps_jitter: float = Field(0.02, ge=0.004, le=2, description="m per axis, from fix to fix")
    gyro: float = Field(0.03, ge=0.02, le=2, description="degrees")
    mru: float = Field(0.03, ge=0.02, le=2, description="degrees of roll and pitch")
    wind_speed: float = Field(0.3, ge=0.1, le=3, description="m/s")
    wind_angle: float = Field(3, ge=0.5, le=20, description="degrees")
    current_speed: float = Field(0.01, ge=0, le=0.3, description="m/s")
    current_direction: float = Field(2, ge=0, le=20, description="degrees")
    depth: float = Field(0.1, ge=0, le=2, description="m")
    wave_height: float = Field(0.05, ge=0, le=0.25, description="share of Hs")
    wave_period: float = Field(0.05, ge=0, le=0.25, description="share of Tp")
    wave_direction: float = Field(10, ge=0, le=40, description="degrees")


class Accuracy(NamedTuple):
    """How often a position reference gives a fix, and its errors in metres per axis."""

    rate: float  # Hz
    noise: float  # from fix to fix
    wander: float  # the part that changes slowly
    memory: float  # s, that part's correlation time


# Round figures within the ranges that are usually quoted. A GNSS receiver's come from `[sensors]`.
_USUAL = {
    "acoustic": Accuracy(rate=0.5, noise=0.25, wander=0.08, memory=60),
    "laser": Accuracy(rate=2, noise=0.2, wander=0.1, memory=60),
    "radar": Accuracy(rate=2, noise=0.3, wander=0.15, memory=60),
    "taut_wire": Accuracy(rate=2, noise=0.05, wander=0.4, memory=300),
}


class Sensor(Settings):
    """One of several sensors that measure the same thing."""

    name: str = Field(min_length=1, max_length=40, description="as the console shows it")
    rate: float | None = Field(
        None, ge=0.5, le=100, description="readings a second, taken as the nearest of 0.5, 1 and 2"
    )


class PositionReference(Sensor):
    kind: ReferenceKind = Field(description="gnss, acoustic, laser, radar or taut_wire")
    x: float = Field(0, ge=-225, le=225, description="m, forward of midships")
    y: float = Field(0, ge=-50, le=50, description="m, to starboard of the centreline")
    noise: float | None = Field(None, ge=0.004, le=10, description="m per axis, from fix to fix")
    wander: float | None = Field(None, ge=0, le=10, description="m per axis, changing slowly")
    memory: float | None = Field(None, ge=1, le=600, description="s, the wander's correlation time")
    bias: tuple[Metres, Metres] = Field((0, 0), description="m north and east, its steady error")
    offset: tuple[Metres, Metres] = Field(
        (0, 0), description="m north and east that the DP system subtracts"
    )

    @property
    def reaches_seabed(self) -> bool:
        """Whether its errors grow with depth. They are then given for 100 m of water."""
        return self.kind in ("acoustic", "taut_wire")

    def accuracy(self, sensors: SensorNoise) -> Accuracy:
        """Return its own rate and errors, or those that are usual for its kind."""
        gnss = Accuracy(2, sensors.gps_jitter, sensors.gps, sensors.gps_memory)
        given = self.model_dump(include=set(Accuracy._fields), exclude_none=True)
        return _USUAL.get(self.kind, gnss)._replace(**given)


class Gyro(Sensor):
    noise: float | None = Field(None, ge=0.02, le=2, description="degrees, from reading to reading")
    bias: float = Field(0, ge=-10, le=10, description="degrees, its steady error")
    offset: float = Field(0, ge=-10, le=10, description="degrees that the DP system subtracts")


class Anemometer(Sensor):
    height: float = Field(10, ge=2, le=150, description="m above the sea")
    noise: float | None = Field(None, ge=0.1, le=3, description="m/s, from reading to reading")
    bias: float = Field(0, ge=-45, le=45, description="degrees, the steady error of its angle")
    offset: float = Field(0, ge=-45, le=45, description="degrees that the DP system subtracts")

    @property
    def wind_factor(self) -> float:
        """The wind at its height divided by the wind at 10 m, by a power law for the open sea."""
        return float((self.height / 10) ** 0.12)


# What a vessel carries if its file lists none of a kind. The places fit the smallest hull.
USUAL_REFERENCES = (
    PositionReference(name="GNSS 1", kind="gnss", x=2, y=-0.5, bias=(0.05, -0.05)),
    PositionReference(name="GNSS 2", kind="gnss", x=2, y=0.5, bias=(-0.05, 0.05)),
    PositionReference(name="Acoustic", kind="acoustic", x=-1, bias=(0.1, 0.1)),
)
USUAL_GYROS = (Gyro(name="Gyro 1"), Gyro(name="Gyro 2", bias=0.3), Gyro(name="Gyro 3", bias=-0.2))
USUAL_ANEMOMETERS = (Anemometer(name="Wind 1", rate=1), Anemometer(name="Wind 2", rate=1, bias=-5))
