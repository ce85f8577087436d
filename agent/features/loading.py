"""Features of the estimated load against the vessel's capability, now and on the planned turn."""

import numpy as np

from dpsim import Vessel
from dpsim.capability.balance import POWER_EXPONENT
from dpsim.capability.scale import DYNAMIC_ALLOWANCE
from dpsim.control.allocation import available_power
from dpsim.loads.exposure import exposure_of
from dpsim.log.channels import PLAN_MINUTES
from dpsim.log.source import magnitude
from dpsim.thrusters.losses import USABLE, Immersion, immersion_of
from weather_data.angles import signed
from weather_data.variables import Means

from ..bridge.signals import Bridge, components
from ..bridge.trailing import Series, earlier, mean
from ..drift import HORIZON
from .capability import Table, leverage_of, loads_at, share, strain
from .minutely import THIN, average, last, thinned
from .sea_state import Estimates, SeaState

_GUST, _GROUP = 1.5, 3.0  # times the mean load
_TURN_STEPS = np.arange(1, 7, dtype=np.float32) / 6  # the shares of a turn at which it is judged
_LEAST_TURN = 3.0  # degrees
_SLACK = 0.1  # Below this share of the capability, thrust says little about wear.


class Balance:
    """The loads of `weather` on `heading` (degrees), and the thrust that is there to meet them."""

    def __init__(self, vessel: Vessel, weather: SeaState, heading: Series, running: Table) -> None:
        def angle(north: Series, east: Series) -> Series:
            return np.radians(signed(np.degrees(np.arctan2(east, north)) - heading))

        wind, current = weather[0:2], weather[2:4]
        table = [magnitude(*wind), angle(*wind), magnitude(*current), angle(*current)]
        table += [weather.wave_height, weather.wave_period]
        table += [angle(weather.wave_north, weather.wave_east)]
        immersions = Immersion.table(immersion_of(vessel, each) for each in vessel.thrusters)
        columns = np.stack(table, axis=1, dtype=float)
        loads = loads_at(exposure_of(vessel), immersions, columns)
        self.wind, self.waves, self.steady = loads.wind, loads.waves, loads.wind + loads.current
        self.usable = USABLE * loads.ventilation * running
        self.leverage = leverage_of(vessel)

    def share(self, gust: float = 1, group: float = 1) -> Table:
        load = self.steady + (gust - 1) * self.wind + group * self.waves
        return share(self.leverage, self.usable, load)

    def failure_share(self, vessel: Vessel, power_limit: Series) -> Table:
        """Return the share of the capability that the load takes after the worst single failure.

        That is the loss of a switchboard. The mean load has the same allowance for gusts and wave
        groups as in the capability plot.
        """
        boards = np.array([each.switchboard or "" for each in vessel.thrusters])
        power = np.array([each.power for each in vessel.thrusters])
        load = DYNAMIC_ALLOWANCE * (self.steady + self.waves)
        shares = [np.zeros(len(self.usable))]
        for board in redundant_switchboards(vessel):
            left = boards != board
            available = np.minimum(power_limit, available_power(vessel, {board}))
            powered = np.minimum(available / power[left].sum(), 1) ** (1 / POWER_EXPONENT)
            usable = self.usable * left * powered[:, None]
            shares.append(share(self.leverage, usable, load))
        return np.max(shares, axis=0)

    def strain(self) -> Table:
        return strain(self.leverage, self.usable, self.steady, self.waves)


def loading(bridge: Bridge, weather: Estimates) -> dict[str, np.ndarray]:
    vessel, heading = bridge.vessel, last(bridge["heading_setpoint"])
    running = running_thrusters(bridge)
    now, latest, hour, each_minute = (
        Balance(vessel, state, heading, running)
        for state in (weather.best, *map(weather.each_minute.over, (3, 60, 1)))
    )
    features = {
        "load_share": now.share(),
        "gust_share": now.share(gust=_GUST),
        "group_share": now.share(group=_GROUP),
        "group_strain": now.strain(),
        "load_share_3": latest.share(),
        "load_share_60": hour.share(),
        "group_share_60": hour.share(group=_GROUP),
        "failure_share": now.failure_share(vessel, last(bridge["power_limit"])),
        "thrust_left": now.usable.min(axis=1),
    }
    features |= _by_axis(vessel, now) | _effort(bridge, each_minute)
    features["strained_share"] = features["group_share"] * features["effort_60"]
    return features | _turn(bridge, weather.best, running, features)


def redundant_switchboards(vessel: Vessel) -> list[str]:
    """Return the switchboards that she claims to hold without. With one, she claims nothing."""
    boards = sorted({each.switchboard for each in vessel.thrusters if each.switchboard})
    return boards if len(boards) > 1 else []


def running_thrusters(bridge: Bridge) -> Table:
    """Return 1 for each thruster that is in use and 0 for any other, with a row for each minute."""
    lost = last(bridge["thrusters_lost"])
    return 1 - lost[:, None] // 2.0 ** np.arange(len(bridge.vessel.thrusters)) % 2


def group_share(vessel: Vessel, means: Means, heading: Table) -> Table:
    """Return the feature `group_share` of a sound vessel in `means`, on `heading` (degrees)."""
    wind, wind_from, height, period, waves_from, current, current_to, _ = np.array(
        means, np.float32
    )
    state = SeaState(
        *components(wind, wind_from),
        *components(-current, current_to),
        *components(1.0, waves_from),
        height,
        period,
    )
    running = np.ones((len(heading), len(vessel.thrusters)))
    return Balance(vessel, state, heading.astype(np.float32), running).share(group=_GROUP)


def _by_axis(vessel: Vessel, now: Balance) -> dict[str, np.ndarray]:
    places = [each.x for each in vessel.thrusters]
    stern = min(*places, -vessel.hull.length / 4)
    bow = max(*places, vessel.hull.length / 4)
    mirror = np.where(now.steady[:, 1] + now.waves[:, 1] < 0, -1, 1)
    features = {}
    for name, load in ("steady", now.steady), ("wave", now.waves):
        surge, sway, yaw = load.T * (1e3 / vessel.mass)
        features[f"{name}_surge"] = surge
        features[f"{name}_bow"] = mirror * (yaw - stern * sway) / (bow - stern)
        features[f"{name}_stern"] = mirror * (bow * sway - yaw) / (bow - stern)
    return features


def reported_loads(bridge: Bridge, balance: Balance) -> list[Table]:
    """Return the mean load that each thruster gives in each minute, if it is not worn."""
    loads = []
    for index, each in enumerate(bridge.vessel.thrusters):
        feedback = bridge.thruster(index, "feedback")
        if each.kind == "azimuth":
            angle = bridge.thruster(index, "angle_feedback")
            parts = components(thinned(feedback), thinned(angle))
            surge, sway = (average(part, THIN) for part in parts)
        else:
            surge, sway = np.zeros(len(balance.steady), np.float32), average(feedback)
        force = np.stack([surge, sway, each.x * sway - each.y * surge], axis=1)
        loads.append(force * balance.usable[:, [index]] * (each.nominal_thrust / 100))
    return loads


def _effort(bridge: Bridge, balance: Balance) -> dict[str, np.ndarray]:
    """Compare the thrust reported with the thrust that the weather explains, which reveals wear."""
    thrust = sum(reported_loads(bridge, balance), np.zeros_like(balance.steady))

    def mean_share(load: Table, minutes: int) -> Table:
        means = [mean((axis / 1e3).astype(np.float32), minutes) for axis in load.T]
        return share(balance.leverage, balance.usable, 1e3 * np.stack(means, axis=1, dtype=float))

    expected = balance.steady + balance.waves
    return {f"thrust_share_{n}": mean_share(thrust, n) for n in (3, 30)} | {
        f"effort_{n}": (mean_share(thrust, n) + _SLACK) / (mean_share(expected, n) + _SLACK)
        for n in (10, 60)
    }


def _turn(
    bridge: Bridge, weather: SeaState, running: Table, now: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    heading, planned = last(bridge["heading_setpoint"]), last(bridge["heading_planned"])
    # The heading that was planned n minutes ago is due in PLAN_MINUTES - n minutes.
    ahead = [signed(earlier(planned, PLAN_MINUTES - n) - heading) for n in range(1, HORIZON + 1)]
    replanned = np.abs(signed(planned - earlier(planned, PLAN_MINUTES - HORIZON))) > _LEAST_TURN
    # A heading that is ordered at once moves the setpoint, and cancels the earlier plan.
    at_once = replanned & (np.abs(signed(heading - earlier(heading, 1))) > _LEAST_TURN)
    turn = np.where(at_once, signed(planned - heading), ahead[-1])
    rows = np.flatnonzero(np.abs(turn) > _LEAST_TURN)
    features = {
        f"{when}_{name}": now[name].copy()
        for when in ("turn", "next")
        for name in ("load_share", "group_strain")
    }
    if len(rows):
        on_the_way = np.ravel(np.multiply.outer(_TURN_STEPS, turn[rows]) + heading[rows])
        repeated = np.tile(rows, len(_TURN_STEPS))
        state = SeaState(*(each[repeated] for each in weather))
        balance = Balance(bridge.vessel, state, on_the_way, running[repeated])
        for name, values in ("load_share", balance.share()), ("group_strain", balance.strain()):
            by_step = values.reshape(-1, len(rows))
            features[f"next_{name}"][rows] = by_step[-1]
            features[f"turn_{name}"][rows] = np.maximum(now[name][rows], by_step.max(axis=0))
    turned = np.abs(signed(heading - earlier(heading, 1)))
    features |= {
        "turn": np.abs(turn),
        "turned_10": 10 * mean(turned, 10),
        "next_heading_time": np.mean(np.abs(ahead) > _LEAST_TURN, axis=0),
    }
    unknown = np.isnan([*ahead, planned, turned]).any(axis=0)
    return {name: np.where(unknown, np.nan, values) for name, values in features.items()}
