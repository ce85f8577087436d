"""The whole simulated vessel: every block's parameters and state, as the loop takes them."""

from functools import lru_cache
from typing import NamedTuple

from weather_data.clock import HOUR, MINUTE, STEP

from ..compiled import Record
from ..control.allocation import Allocation, allocation_of
from ..control.controller import Controller, controller_of
from ..control.heading import Helm
from ..control.observer import Observer, observer_of
from ..control.wave_filter import Tuning, tunings
from ..loads.exposure import Exposure, exposure_of
from ..motion.manoeuvring import Body, body_of, damping_of, inertia_of
from ..motion.seakeeping import Response, Roll, responses_of, roll_of
from ..scenario import Scenario
from ..sensors.instruments import SensorFaults, Sensors, sensors_of
from ..thrusters.drive import Drive, drive_of
from ..thrusters.losses import Immersion, immersion_of
from ..vessel import Vessel

RESUME_SLOT = HOUR // 4  # work resumes on the quarter hour, so neighbouring segments agree on it


class Station(Record):
    """The job, and what the loop keeps from tick to tick for no one block."""

    abandon_distance: float  # m
    resume_after: int  # ticks
    resume_at: int  # the vessel is off station before this tick
    under_way: bool  # whether the first tick has been run
    substeps: int

    gain: int  # the values of three channels, set by the scenario
    faults: int
    thrusters_lost: int

    response: int  # index of the sea's period
    tuning: int  # and of its measured period
    lengthwise: float  # shares of wave drift at that period
    crosswise: float

    thrust_x: float  # N, that the thrusters give
    thrust_y: float
    thrust_n: float  # N m
    reported_x: float  # N, that their feedback claims
    reported_y: float
    reported_n: float  # N m


class Ship(NamedTuple):
    station: Station
    hull: Exposure
    body: Body
    responses: list[Response]
    roll: Roll
    sensors: Sensors
    sensor_faults: SensorFaults
    tunings: list[Tuning]
    observer: Observer
    helm: Helm
    controller: Controller
    allocation: Allocation
    drives: list[Drive]
    immersions: list[Immersion]


def ship_of(vessel: Vessel, scenario: Scenario, substeps: int = 1) -> Ship:
    """A ship before its first tick, integrated and controlled `substeps` times a tick."""
    dt = STEP / substeps
    inertia = inertia_of(vessel)
    return Ship(
        station=Station(
            abandon_distance=scenario.abandon_distance,
            resume_after=round(scenario.resume_after * MINUTE),
            resume_at=-(2**62),
            substeps=substeps,
        ),
        hull=exposure_of(vessel),
        body=body_of(inertia, damping_of(vessel), dt),
        responses=_responses(vessel.model_dump_json()),
        roll=roll_of(vessel),
        sensors=sensors_of(vessel),
        sensor_faults=SensorFaults(wind_scale=1),
        tunings=_tunings(dt),
        observer=observer_of(inertia, dt),
        helm=Helm(),
        controller=controller_of(vessel, dt),
        allocation=allocation_of(vessel),
        drives=Drive.table(drive_of(each, dt) for each in vessel.thrusters),
        immersions=Immersion.table(immersion_of(vessel, each) for each in vessel.thrusters),
    )


# The two tables are only read, and take as long to make as hours of simulation.
_tunings = lru_cache(maxsize=4)(tunings)


@lru_cache(maxsize=16)
def _responses(vessel_json: str) -> list[Response]:
    return responses_of(Vessel.model_validate_json(vessel_json))
