"""The simulated vessel: the parameters and state of every block, in the form the loop takes."""

from functools import lru_cache
from typing import Any, NamedTuple

from weather_data.clock import HOUR, MINUTE, STEP
from weather_data.synthesis.spectra import Floats

from ..compiled import Record
from ..control.allocation import Allocation, allocation_of
from ..control.controller import Controller, controller_of
from ..control.guidance import Helm, Setpoint, helm_of
from ..control.observer import Observer, observer_of
from ..control.wave_filter import Tuning, tunings
from ..loads.exposure import Exposure, exposure_of
from ..loads.wave_drift import WaveDrift, wave_drift_of
from ..log.channels import FAR_RANGE, POSITION_RANGE
from ..motion.manoeuvring import Body, body_of, damping_of, inertia_of
from ..motion.seakeeping import Response, Roll, past_waves, responses_of, roll_of
from ..scenario import Scenario
from ..sensors.instruments import Sensors, sensors_of
from ..sensors.monitor import Monitors, monitors_of
from ..sensors.redundant import Instruments, instruments_of
from ..thrusters.drive import Drive, drive_of
from ..thrusters.losses import Immersion, immersion_of
from ..vessel import Vessel

# Work resumes only on the quarter hour, so that segments simulated apart agree on when.
RESUME_SLOT = HOUR // 4
CONTROL_STEPS = 2  # The controller and the allocation run on every second step: once a second.


class Station(Record):
    """The loop's own state: the station-keeping job, and values that pass between blocks."""

    abandon_distance: float  # m of drift at which the job is abandoned
    resume_after: int  # ticks from losing station until work may resume
    resume_at: int  # the vessel is off station before this tick
    under_way: bool  # whether the first tick has been run
    substeps: int  # integration and control steps in each tick

    # The scenario sets these.
    put_back: bool  # whether the way back from an abandoned job is skipped
    status_on: int  # the bits of the `status` channel that stand while she is on station
    status_off: int  # and while she is off station
    # The scenario sets these too, and the channels of the same names record them.
    gain: int
    faults: int
    thrusters_lost: int
    thrusters_stopped: int

    response: int  # index into `Ship.responses`, for the true peak period
    tuning: int  # index into `Ship.tunings`, for the measured peak period

    # How the waves meet the hull. The heading changes slowly, so these are set every 2 s.
    waves_ahead: float  # the cosine and sine of their angle off the bow
    waves_abeam: float
    drift_x: float  # N for each m2 of Hs^2 in short waves
    drift_y: float
    drift_n: float  # N m

    thrust_x: float  # N, the total that the thrusters really give
    thrust_y: float
    thrust_n: float  # N m
    reported_x: float  # N, the total according to their feedback signals
    reported_y: float
    reported_n: float  # N m


class Ship(NamedTuple):
    """One record, or table of records, for each block of the loop."""

    station: Station
    hull: Exposure
    wave_drift: WaveDrift
    body: Body
    responses: list[Response]
    roll: Roll
    past_waves: Floats
    sensors: Sensors
    instruments: Instruments
    monitors: Monitors
    tunings: list[Tuning]
    observer: Observer
    helm: Helm
    setpoint: Setpoint
    controller: Controller
    allocation: Allocation
    drives: list[Drive]
    immersions: list[Immersion]


def ship_of(vessel: Vessel, scenario: Scenario, substeps: int = 1) -> Ship:
    """Build a ship ready for its first tick. Each tick will take `substeps` steps."""
    dt = STEP / substeps
    inertia, put_back = inertia_of(vessel), scenario.way_back == "skipped"
    return Ship(
        station=Station(
            abandon_distance=scenario.abandon_distance,
            resume_after=round(scenario.resume_after * MINUTE),
            resume_at=-(2**62),
            substeps=substeps,
            put_back=put_back,
        ),
        hull=exposure_of(vessel),
        wave_drift=wave_drift_of(exposure_of(vessel)),
        body=body_of(inertia, damping_of(vessel), dt),
        responses=_responses(vessel.model_dump_json()),
        roll=roll_of(vessel),
        past_waves=past_waves(),
        sensors=sensors_of(vessel),
        instruments=instruments_of(vessel),
        monitors=monitors_of(vessel, dt),
        tunings=_tunings(dt),
        observer=observer_of(inertia, dt, POSITION_RANGE if put_back else FAR_RANGE),
        helm=helm_of(scenario.heading.sector),
        setpoint=Setpoint(),
        controller=controller_of(vessel, CONTROL_STEPS * dt),
        allocation=allocation_of(vessel, CONTROL_STEPS * dt),
        drives=Drive.table(drive_of(each, dt, CONTROL_STEPS * dt) for each in vessel.thrusters),
        immersions=Immersion.table(immersion_of(vessel, each) for each in vessel.thrusters),
    )


def copied[Part](part: Part) -> Part:
    """Return a ship, or a part of one, that shares no state. It is much quicker than `deepcopy`."""
    whole: Any = part
    return type(whole)(*map(copied, whole)) if isinstance(part, tuple) else whole.copy()


# These two tables are cached. They never change, and making them takes as long as simulating
# several hours.
_tunings = lru_cache(maxsize=4)(tunings)


@lru_cache(maxsize=16)
def _responses(vessel_json: str) -> list[Response]:
    return responses_of(Vessel.model_validate_json(vessel_json))
