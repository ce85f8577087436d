"""The closed simulation loop, in the order of its block diagram.

weather -> loads -> sensors -> voting -> observer -> controller -> allocation -> thrusters -> motion
"""

import math

from weather_data.clock import MINUTE, SECOND, STEP
from weather_data.synthesis import Series

from ..angles import rotate, turned_slightly, wrap
from ..compiled import block
from ..control.allocation import allocate
from ..control.controller import control, feed_wind_forward
from ..control.guidance import advance_setpoint, end_return, head_into_weather, order_heading, steer
from ..control.observer import move_origin, observe, restart_observer
from ..loads.exposure import Flow, Load, flow_at, flow_from
from ..loads.forces import reflected_load, wind_load
from ..loads.periods import period_index
from ..loads.wave_drift import reflected_waves, set_sea_state
from ..motion.manoeuvring import hull_load, integrate, put_on_station
from ..motion.seakeeping import WaveMotion, crossing_wave, wave_motion
from ..sensors.instruments import read_attitude, read_water, read_waves
from ..sensors.monitor import use_wind
from ..sensors.redundant import read_anemometers, read_gyros, read_references
from ..sensors.voting import VOTE_INTERVAL, vote
from ..thrusters.drive import command, follow
from ..thrusters.losses import ventilation
from .channel_values import record_bridge, record_sensors, record_truth, record_vote
from .recorder import SLOTS, Recorder, flush
from .ship import CONTROL_STEPS, RESUME_SLOT, Ship

Pose = tuple[float, float, float]  # north (m), east (m) and heading (rad)

_ENCOUNTER_INTERVAL = 2 * SECOND  # ticks between updates of the angle at which waves meet the hull
_SLOW_INTERVAL = 10 * SECOND  # ticks between readings of current and depth


@block
def run_ticks(
    ship: Ship,
    sea: Series,
    out: tuple[Recorder, Recorder],
    origin: int,
    span: tuple[int, int],
) -> None:
    """Advance `ship` by a span of ticks and record each one.

    Args:
        ship: The parameters and state of every block. The state is changed in place.
        sea: The weather at each tick.
        out: The recorders of the ship's channels, and of the redundant sensors' channels.
        origin: The tick that index 0 of `sea` and `out` stands for.
        span: The first index to run, and the index to stop before.
    """
    station, body = ship.station, ship.body
    for at in range(span[0], span[1]):
        tick, slot = origin + at, (at - span[0]) % SLOTS
        if ship.setpoint.moving:
            _move_setpoint(ship, tick)
        _slow_blocks(ship, sea, at, tick)
        breeze = flow_at(sea.wind_speed[at], math.radians(sea.wind_direction[at]))
        motion, drift = _waves(ship, sea, at, tick)

        for step in range(tick * station.substeps, (tick + 1) * station.substeps):
            air = _apparent_wind(ship, breeze)
            wind, water = wind_load(ship.hull, air), hull_load(body, ship.hull)
            pose = _pose(ship, motion)
            _sensors(ship, tick, pose, motion, air, sea.depth[at])
            _dp_system(ship, step)
            _thrusters(ship)
            load = (
                wind[0] + water[0] + drift[0] + station.thrust_x,
                wind[1] + water[1] + drift[1] + station.thrust_y,
                wind[2] + water[2] + drift[2] + station.thrust_n,
            )
            integrate(body, load)
        if tick % VOTE_INTERVAL == 0:
            vote(ship.monitors, ship.sensors)

        record_truth(out[0], slot, pose, motion)
        record_bridge(out[0], slot, ship, tick)
        record_sensors(out[1], slot, ship.monitors)
        if tick % VOTE_INTERVAL == 0 or slot == 0:
            record_vote(out[1], slot, ship.monitors, ship.sensors)
        if slot == SLOTS - 1 or at == span[1] - 1:
            for recorder in out:
                flush(recorder, slot, at)
        if pose[0] ** 2 + pose[1] ** 2 > station.abandon_distance**2:
            _abandon_job(ship, tick)


@block
def _abandon_job(ship: Ship, tick: int) -> None:
    resume_at = tick + ship.station.resume_after
    ship.station.resume_at = resume_at + -resume_at % RESUME_SLOT
    if ship.station.put_back:
        _take_station(ship)


@block
def _move_setpoint(ship: Ship, tick: int) -> None:
    """Move the setpoint along its track, and measure every position from its new place."""
    step = advance_setpoint(ship.setpoint, tick)
    if ship.station.under_way:
        ship.body.north -= step[0]
        ship.body.east -= step[1]
        move_origin(ship.observer, ship.monitors.references, ship.sensors, step)


@block
def _slow_blocks(ship: Ship, sea: Series, at: int, tick: int) -> None:
    """Update the waves' angle every 2 s, current and depth every 10 s, the sea state every minute.

    On the first tick of a run this updates them all, and puts the vessel on station.
    """
    station, sensors, helm = ship.station, ship.sensors, ship.helm
    first = not station.under_way
    if first or tick % _SLOW_INTERVAL == 1:
        current = flow_at(sea.current_speed[at], math.radians(sea.current_direction[at]))
        ship.body.current_north, ship.body.current_east = current.ahead, current.abeam
        read_water(sensors, tick, current.speed, current.angle, sea.depth[at])
        if helm.weathervane and not first:
            head_into_weather(helm, ship.hull, sensors, _SLOW_INTERVAL * STEP)
    if first:
        if helm.weathervane:
            order_heading(helm, math.radians(sea.wind_direction[at]))
            helm.planned = helm.order
        helm.setpoint = helm.order
        _take_station(ship)
        sensors.heading = helm.order
        station.under_way = True
    if first or tick % _ENCOUNTER_INTERVAL == 0:
        waves = flow_at(1.0, math.radians(sea.wave_direction[at]) - ship.body.heading)
        station.waves_ahead, station.waves_abeam = waves.ahead, waves.abeam
        station.drift_x, station.drift_y, station.drift_n = reflected_load(
            ship.hull, waves, 1.0, 1.0
        )
    if first or tick % MINUTE == 0:
        height, period = float(sea.wave_height[at]), float(sea.wave_period[at])
        direction = math.radians(sea.wave_direction[at])
        read_waves(sensors, tick, height, period, direction)
        station.response, station.tuning = period_index(period), period_index(sensors.wave_period)
        set_sea_state(ship.wave_drift, height, period)
        off_bow = wrap(direction - ship.body.heading)
        for index in range(len(ship.drives)):
            ship.drives[index].ventilation = ventilation(
                ship.immersions[index], height, period, off_bow
            )


@block
def _waves(ship: Ship, sea: Series, at: int, tick: int) -> tuple[WaveMotion, Load]:
    """Return the hull's motion in the passing wave, and the wave-drift load."""
    station = ship.station
    elevation, quadrature = float(sea.wave_elevation[at]), float(sea.wave_quadrature[at])
    surface = elevation, quadrature, crossing_wave(ship.past_waves, tick, elevation)
    direction = station.waves_ahead, station.waves_abeam
    motion = wave_motion(ship.responses[station.response], ship.roll, direction, surface)
    surge, sway = reflected_waves(ship.wave_drift, elevation)
    return motion, (surge * station.drift_x, sway * station.drift_y, sway * station.drift_n)


@block
def _apparent_wind(ship: Ship, wind: Flow) -> Flow:
    """Return the wind relative to the moving vessel, from the true `wind` in earth axes."""
    body = ship.body
    ahead, abeam = rotate(
        wind.ahead + body.current_north, wind.abeam + body.current_east, -body.sin, body.cos
    )
    return flow_from(ahead + body.u, abeam + body.v)


@block
def _pose(ship: Ship, motion: WaveMotion) -> Pose:
    """Return the true position and heading, including wave motion."""
    body = ship.body
    north, east = rotate(motion.surge, motion.sway, body.sin, body.cos)
    return body.north + north, body.east + east, body.heading + motion.yaw


@block
def _sensors(
    ship: Ship, tick: int, pose: Pose, motion: WaveMotion, air: Flow, depth: float
) -> None:
    """Let the motion unit, and each position reference, gyro and anemometer, take a reading."""
    north, east, heading = pose
    sin, cos = turned_slightly(ship.body.sin, ship.body.cos, motion.yaw)
    read_references(ship.instruments, ship.monitors, tick, (north, east, sin, cos), depth)
    read_gyros(ship.instruments, ship.monitors, tick, heading)
    read_anemometers(ship.instruments, ship.monitors, tick, air)
    read_attitude(ship.sensors, tick, motion.roll, motion.pitch)


@block
def _dp_system(ship: Ship, step: int) -> None:
    """Run the observer and, when they are due, the controller and the thrust allocation."""
    station, controller, budget = ship.station, ship.controller, ship.allocation.budget
    use_wind(ship.monitors.anemometers, ship.sensors)
    known = (
        controller.wind_surge + station.reported_x,
        controller.wind_sway + station.reported_y,
        controller.wind_yaw + station.reported_n,
    )
    observe(ship.observer, ship.tunings[station.tuning], ship.monitors, ship.sensors, known)
    if step % CONTROL_STEPS == 0:
        feed_wind_forward(controller, ship.hull, ship.sensors)
        steer(ship.helm, controller.dt)
        shortfall = budget.short_x, budget.short_y, budget.short_n
        demand = control(controller, ship.observer, ship.helm, ship.setpoint, shortfall)
        allocate(ship.allocation, demand)
        for index in range(len(ship.drives)):
            order = ship.allocation.orders[index]
            command(ship.drives[index], order.thrust, order.angle)


@block
def _thrusters(ship: Ship) -> None:
    """Move each thruster towards its order, and sum the true and the reported thrust."""
    x = y = n = reported_x = reported_y = reported_n = 0.0
    for drive in ship.drives:
        follow(drive)
        force_x = drive.feedback * (drive.usable * drive.cos)
        force_y = drive.feedback * (drive.usable * drive.sin)
        moment = drive.x * force_y - drive.y * force_x
        left = drive.health * drive.ventilation
        x, y, n = x + left * force_x, y + left * force_y, n + left * moment
        reported_x += force_x
        reported_y += force_y
        reported_n += moment
    station = ship.station
    station.thrust_x, station.thrust_y, station.thrust_n = x, y, n
    station.reported_x, station.reported_y, station.reported_n = reported_x, reported_y, reported_n


@block
def _take_station(ship: Ship) -> None:
    """Put the vessel at rest on the setpoint, without simulating the way there."""
    end_return(ship.setpoint)
    put_on_station(ship.body, ship.helm.setpoint)
    restart_observer(ship.observer, ship.helm.setpoint)
