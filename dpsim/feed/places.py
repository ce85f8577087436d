"""A place as a person types and reads it. A place is latitude + i longitude, in degrees."""

import re

from weather_data import InputError

_DEGREES = r"([-+]?\d+(?:\.\d+)?)"
_WITH_SIDE = r"(\d+(?:\.\d+)?)(?:[°\s]+(\d+(?:\.\d+)?)['\N{PRIME}]?|°)?\s*"
_DECIMAL = re.compile(rf"{_DEGREES}[,;\s]+{_DEGREES}")
_NAUTICAL = re.compile(rf"{_WITH_SIDE}([NS])[,;\s]*{_WITH_SIDE}([EW])")


def read_place(text: str) -> complex:
    """Read "63.4384, 10.409", in which south and west are negative, or "63 26.304 N 10 24.54 E"."""
    typed = text.strip().upper()
    if found := _DECIMAL.fullmatch(typed):
        latitude, longitude = map(float, found.groups())
    elif found := _NAUTICAL.fullmatch(typed):
        latitude, longitude = _angle(*found.groups()[:3]), _angle(*found.groups()[3:])
    if not found or not (abs(latitude) < 90 and abs(longitude) <= 180):
        raise InputError(
            f"'{text}' is no place. Write here, or a latitude and a longitude such as "
            "63.43840, 10.40898 or 63 26.304 N 10 24.539 E."
        )
    return complex(latitude, longitude)


def _angle(degrees: str, minutes: str | None, side: str) -> float:
    if minutes and ("." in degrees or float(minutes) >= 60):
        return float("nan")
    return (float(degrees) + float(minutes or 0) / 60) * (-1 if side in "SW" else 1)


def place_text(place: complex) -> str:
    """Write `place` in degrees and minutes, to 20 cm."""
    parts = []
    for angle, digits, sides in (place.real, 2, "NS"), (place.imag, 3, "EW"):
        degrees, minutes = divmod(round(abs(angle) * 60, 4), 60)
        parts.append(f"{degrees:0{digits}.0f}°{minutes:07.4f}'{sides[angle < 0]}")
    return " ".join(parts)
