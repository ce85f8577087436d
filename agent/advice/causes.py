"""Name the physical cause of the risk, from one minute's features. NaN is a reading she lacks."""

import math
from collections.abc import Mapping

from dpsim import Vessel

from ..features import FEATURES

Minute = Mapping[str, float]

_STRAINED = 0.8  # Thrusters are near their limit when wave groups take this share of the thrust,
_SATURATED = 0.25  # or when they give less than is asked for this share of the time.
_AMPLE = 0.6  # Under this share they have thrust to spare.
_WORN = 1.25  # times the thrust that the weather explains
_BUSY = 0.25  # Under this share of the capability, thrust says little about the risk.
_POWER_BOUND = 0.75  # share of the power available
_HARDER_TURN = 1.3  # times the present strain
_LEAST_TURN = 10.0  # degrees
_TOSSED = 0.15  # mean wave motion, as a share of the watch circle
_SWELL = 10.0  # s, the shortest period that is called a swell
_LOW_GAIN = 0.5
_BUILDING = 0.2, 2.0  # m of Hs, and m/s of wind, above the last hour's mean
# The sector of a flow by its angle off the bow, in degrees.
_SECTORS = {20: "from ahead", 60: "on the bow", 120: "on the beam", 160: "on the quarter"}

_TITLES = {
    "wind_speed": "The wind",
    "wave_height": "The height of the waves",
    "wave_period": "The period of the waves",
    "effort_60": "The thrust that this weather takes",
    "drift_mean_30": "The drift",
    "gain": "The gain",
    "power_share": "The power limit",
}


def of_risk(minute: Minute, vessel: Vessel, circle: float) -> str:
    """Say in one sentence what most threatens the vessel's position. `circle` is in metres."""
    pushers, weather = _main_load(minute)
    if strain := _strain(minute, vessel, circle):
        return strain
    if minute["wave_trend"] > _BUILDING[0] or minute["wind_trend"] > _BUILDING[1]:
        return f"The weather is building, and {pushers.lower() or 'it'} may push the vessel off."
    off = f"up to {minute['drift_peak_60']:.1f} m off"
    if weather:
        return f"{pushers} pushed the vessel {off} in the last hour,{weather}."
    return f"The vessel has been {off} in the last hour."


def of_incident(minute: Minute, vessel: Vessel, circle: float) -> str:
    """Name the cause that `of_risk` finds, without its figures; "" if the readings show none."""
    pushers, weather = _main_load(minute)
    return _strain(minute, vessel, circle) or (weather and f"{pushers}{weather}.")


def _strain(minute: Minute, vessel: Vessel, circle: float) -> str:
    """Say what keeps the thrusters from answering the weather, or "" if nothing does."""
    _, weather = _main_load(minute)
    harder = minute["turn_group_strain"] > _HARDER_TURN * minute["group_strain"]
    if minute["turn"] > _LEAST_TURN and harder and minute["turn_load_share"] > _BUSY:
        return f"The planned turn of {minute['turn']:.0f}° will put more load on the thrusters."
    if minute["power_use_5"] > _POWER_BOUND and minute["power_share"] < 1:
        return f"The thrusters are near the power limit{weather}."
    if minute["effort_60"] > _WORN and minute["thrust_share_30"] > _BUSY:
        return (
            "The thrusters work harder than the measured weather explains, so they may be worn or "
            "a sensor may read low."
        )
    strained = max(minute["group_share"], minute["gust_share"]) > _STRAINED
    if strained or minute["saturated_10"] > _SATURATED:
        return f"The {_busiest(minute, vessel)} limit{weather}."
    if minute["wave_motion_30"] > _TOSSED * circle:
        return f"The vessel swings to and fro{_sea(minute)}, faster than thrusters can answer."
    if minute["gain"] < _LOW_GAIN:
        return f"At low gain the thrusters answer slowly{weather}."
    return ""


def of_safety(minute: Minute) -> str:
    """Say in one sentence why the vessel is expected to hold."""
    held = f"has stayed within {math.ceil(10 * minute['drift_peak_60']) / 10:.1f} m for an hour"
    spare = ", with thrust to spare" if minute["strained_share"] < _AMPLE else ""
    return f"The vessel {held}{spare}."


def of_unfamiliarity(name: str, minute: Minute) -> str:
    """Say that the feature `name` is outside all past cases."""
    unit = FEATURES[name].partition(",")[0]
    figure = f", {minute[name]:.1f} {unit}," if unit in ("m", "s") else ""
    return f"{_TITLES.get(name, 'The load on the thrusters')}{figure} is unlike any past situation."


def _main_load(minute: Minute) -> tuple[str, str]:
    """Return what takes the most thrust, and a phrase for that weather. Unknown, both are empty."""
    # `gust_share` adds half of the wind's load, and `group_share` twice that of the waves.
    wind = 2 * (minute["gust_share"] - minute["load_share"])
    groups = minute["group_share"] - minute["load_share"]
    current = minute["load_share"] - wind - groups / 2
    if current > max(wind, groups):
        return "Changes of load", f" in a current {_sector(minute['current_off_bow'])}"
    if wind > groups:
        return "Gusts", f" in a wind {_sector(minute['wind_off_bow'])}"
    return "Wave groups" * bool(_sea(minute)), _sea(minute)


def _sea(minute: Minute) -> str:
    if math.isnan(minute["wave_height"] + minute["wave_off_bow"]):
        return ""
    kind = "swell" if minute["wave_period"] >= _SWELL else "sea"
    return f" in a {kind} of {minute['wave_height']:.1f} m {_sector(minute['wave_off_bow'])}"


def _sector(degrees: float) -> str:
    return next((name for most, name in _SECTORS.items() if degrees < most), "from astern")


def _busiest(minute: Minute, vessel: Vessel) -> str:
    """Name the hardest-working thrusters, as in "bow thrusters are near their"."""
    kind = "tunnel" if minute["tunnel_use_10"] > minute["azimuth_use_10"] else "azimuth"
    ends = [("bow" if each.x > 0 else "stern") for each in vessel.thrusters if each.kind == kind]
    name = ends[0] if len(set(ends)) == 1 else kind
    if math.isnan(minute["tunnel_use_10"]) or not ends:
        return "thrusters are near their"
    return f"{name} thruster is near its" if len(ends) == 1 else f"{name} thrusters are near their"
