"""The names that providers give each quantity, and what else can be read from a name."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..table.columns import squash
from .units import unit_named

# Tp divided by each kind of period, in a Pierson-Moskowitz sea (DNV-RP-C205 at gamma = 1). "mean"
# is a mean period of no stated kind. It is taken as Tm01, which lies between Tz and Te.
PEAK_RATIO = {"tp": 1.0, "tz": 1.405, "tm01": 1.296, "te": 1.166, "mean": 1.296}
COMPONENTS = ("wind_u", "wind_v", "current_u", "current_v")  # towards east and north
# MET Norway's tools write these wave directions as coming-from in some files, going-to in others.
EITHER_WAY = ("thq", "pdir")


class Meaning(NamedTuple):
    """What a column holds. Whatever its name leaves unsaid is None."""

    quantity: str  # one of the variables, or of `COMPONENTS`
    rank: int = 0  # among columns of one quantity, the lowest is read
    kind: str | None = None  # of a period; a key of `PEAK_RATIO`
    unit: str | None = None
    convention: str | None = None  # "from" or "to"; or "grid" for a component along a grid's axis
    level: float | None = None  # m; the height of a wind, or the depth of a current


_WAVE = "(waves?|wv|sea)"
_SPEED = "(speed|spd|velocity|vel|magnitude)"
_DIR = "(direction|dirn?)"
_PERIOD = "(period|per|pd)"
_CURRENT = "(currents?|curr?|seawater|seawatervelocity|tidalstream)"
_MEAN = "(mean|average|avg)"
_MOMENT = "waveperiodfromvariancespectraldensity{}frequencymoment"
_EAST, _NORTH = "(u|east|eastward|zonal)", "(v|north|northward|meridional)"

# Each entry is a quantity, a kind of period, and a pattern for its spellings in lower case, without
# punctuation and without the words of `_FILLER`. Earlier entries are preferred. CF standard names
# are matched in the same way.
_NAMES = [
    ("wind_speed", None, f"wind{_SPEED}|{_SPEED}wind|wspd|wspeed|wndspd|tws"),
    ("wind_speed", None, r"wi?nd|wsp?|ff|si(?=10)|w(?=\d\d)"),
    ("wind_direction", None, f"wind{_DIR}|{_DIR}wind|wdir|wnddir|wdirection|twd"),
    (
        "wind_direction",
        None,
        r"wind(coming|going)?(from|to)|windbearing|winddeg|udir|wd|dd|d(?=\d\d)",
    ),
    ("wind_u", None, f"{_EAST}(wind|wnd){_SPEED}?|wind{_SPEED}?{_EAST}|wsp[ue]|u(?=10)"),
    ("wind_v", None, f"{_NORTH}(wind|wnd){_SPEED}?|wind{_SPEED}?{_NORTH}|wsp[vn]|v(?=10)"),
    ("wave_height", None, f"{_WAVE}?(hs|hm0|hmo|hsig)|swh|wvht|vhm0|vcar|thgt|htsgw(sfc)?"),
    ("wave_height", None, f"(significant|sign?){_WAVE}?(height|ht|hgt)(windwavesandswell)?"),
    ("wave_height", None, f"{_WAVE}(significant|sign?)(height|ht|hgt)"),
    ("wave_height", None, f"{_WAVE}(height|ht|hgt)(significant|sig)"),
    ("wave_height", None, f"{_WAVE}(height|ht|hgt)|vavh|vghs|h13"),
    ("wave_period", "tp", f"{_WAVE}?(tp|tpeak)|dpd|vtpk|pp1d|pwp|tper|dominantwpd|perpw"),
    ("wave_period", "tp", f"{_WAVE}?(spectral)?(peak|dominant){_WAVE}?{_PERIOD}"),
    ("wave_period", "tp", "waveperiod(peak|variancespectraldensitymaximum?)"),
    ("wave_period", "tz", f"{_WAVE}?(tz|tm02|tm2|t02)|apd|mp2|vtza|vtm02|averagewpd"),
    ("wave_period", "tz", f"{_WAVE}?(zero(up|down)?|up|down)cross(ing)?{_WAVE}?{_PERIOD}"),
    ("wave_period", "tz", _MOMENT.format("second") + "|waveperiodbasedonsecondmoment"),
    ("wave_period", "tm01", f"{_WAVE}?(tm01|tm1|t01)|waveta|mp1|vtm01|" + _MOMENT.format("first")),
    ("wave_period", "tm01", "waveperiodbasedonfirstmoment"),
    ("wave_period", "te", f"te|tm10|t0m1|mwp|vtm10|{_WAVE}?energy{_PERIOD}"),
    ("wave_period", "te", _MOMENT.format("inverse")),
    ("wave_period", "mean", f"tm|vgta|{_MEAN}{_WAVE}?{_PERIOD}|{_WAVE}{_MEAN}{_PERIOD}"),
    ("wave_period", "mean", f"{_WAVE}{_PERIOD}{_MEAN}"),
    ("wave_period", None, f"{_WAVE}{_PERIOD}|period"),
    ("wave_direction", None, f"{_WAVE}{_DIR}|{_DIR}{_WAVE}|mwd|vmdr|thq|dirm|mdir|dm|wavedm"),
    ("wave_direction", None, f"{_WAVE}?dpm"),
    ("wave_direction", None, f"{_WAVE}?(peak|dominant|principal){_WAVE}?{_DIR}|{_WAVE}?dp|dirp"),
    ("wave_direction", None, "wavedirection(peak|variancespectraldensitymaximum?)|pdir|vped|tdir"),
    ("wave_direction", None, "thtp|pwd|vdir|dirpw|dirtp|wavebearing"),
    ("current_speed", None, f"{_CURRENT}{_SPEED}|{_SPEED}{_CURRENT}|current|hcsp|cspd"),
    ("current_direction", None, f"{_CURRENT}{_DIR}|{_DIR}{_CURRENT}|hcdt|cdir|currentset"),
    ("current_u", None, f"{_EAST}{_CURRENT}{_SPEED}?|{_CURRENT}{_SPEED}?{_EAST}|ewct|uo|wateru"),
    ("current_v", None, f"{_NORTH}{_CURRENT}{_SPEED}?|{_CURRENT}{_SPEED}?{_NORTH}|nsct|vo|waterv"),
    (
        "depth",
        None,
        "(water|bottom|site|seafloor)depth(below(sea)?(level|geoid)?)?|(model)?bathymetry|dpt",
    ),
    ("depth", None, "depth"),
]
_LEVEL = r"(?:(?P<level>\d+)(?P<metres>m?))?"
_PATTERNS = [
    re.compile(f"(?:{forms})" + (_LEVEL if quantity.startswith(("wind", "current")) else ""))
    for quantity, _, forms in _NAMES
]
_FILLER = re.compile(
    r"\b(sea surface|surface|ocean|total( sea)?|combined|horizontal|component|true|of|the|at|in|"
    r"measured|observed|hourly|\d+ ?(min|mins|minutes?|h|hours?))\b"
)
_MEAN_WORD = re.compile(rf"\b{_MEAN}\b")
_RUN_IN = re.compile(f"^({_MEAN}|total|ocean|(sea)?surface)+")  # as in MEANWAVEDIRECTION
_HEIGHT = re.compile(r"\b(\d+(?:\.\d+)?) ?(?:m|met(?:er|re)s?)\b")
_TO = re.compile(r"\b(going( to(wards?)?)?|towards?|oceanographic|(?<!relative )(?<!\d )to)\b")
_FROM = re.compile(r"\b(coming( from)?|meteorological|from)\b")
_OF_NORTH = re.compile(r"\b(from|to) (true |geographic )?(north|n)\b")
# A name with one of these words holds something else: a part of the sea, an extreme, a flag.
OTHER = re.compile(
    r"\b(swell|wind ?(sea|waves?)|gusts?|max|min|minimum|highest|std|sd|dev|deviation|error|"
    r"spread|flags?|qc|quality|apparent|anomaly|relative(?! (to )?(true )?north))\b"
)


def variable_of(quantity: str) -> str:
    """Return the variable that has the unit and range of `quantity`: the speed, for a component."""
    return f"{quantity[:-2]}_speed" if quantity in COMPONENTS else quantity


def words_of(text: str) -> str:
    """Split `text` into lower-case words: "WaveDirection_deg" gives "wave direction deg"."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return " ".join(re.findall(r"[a-z0-9]+(?:\.\d+[a-z]*)?", text.lower()))


def convention_in(text: str) -> str | None:
    """Return "from" or "to" if `text` says that a direction is coming-from or going-to."""
    words = _OF_NORTH.sub("", words_of(text))
    coming, going = _FROM.search(words), _TO.search(words)
    return None if bool(coming) == bool(going) else "from" if coming else "to"


@lru_cache(maxsize=4096)
def meaning_of(label: str, quantity: str | None = None) -> Meaning | None:
    """Return what a column named `label` holds, or None if it is not weather.

    If the user has stated the column's `quantity`, only the unit and the like are read from it.

    >>> meaning_of("Wind speed at 25 m [kn]")[3:]
    ('knots', None, 25.0)
    """
    label = label[:200]
    asides = [
        part for aside in re.findall(r"[(\[{](.*?)[)\]}]", label) for part in aside.split(",")
    ]
    words = words_of(re.sub(r"[(\[{].*?[)\]}]", " ", label)).split()
    if not words:
        return None
    meaning = _without_unit(words)
    if quantity and not (meaning and meaning.quantity == quantity):
        units = (unit_named(quantity, "".join(words[i:])) for i in range(1, len(words)))
        meaning = Meaning(quantity, unit=next(filter(None, units), None))
    for aside in asides:
        if meaning and (quantity or not OTHER.search(_FILLER.sub("", words_of(aside)))):
            meaning = _with_aside(meaning, aside)
        else:
            return None
    if meaning and meaning.quantity.endswith("direction"):
        return meaning._replace(convention=convention_in(label))
    return meaning


def _without_unit(words: list[str]) -> Meaning | None:
    """The meaning of `words`, of which the last few may be a unit."""
    for cut in range(len(words), max(len(words) - 5, 0), -1):
        meaning = _named(" ".join(words[:cut]))
        if meaning and cut == len(words):
            return meaning
        rest = _MEAN_WORD.sub("", " ".join(words[cut:]))  # a logger's WS_ms_Avg
        if meaning and (unit := unit_named(meaning.quantity, rest)):
            return meaning._replace(unit=unit)
    # A name in words may be followed by its symbol: "significant wave height Hs".
    for cut in range(len(words) - 1, max(len(words) - 4, 0), -1):
        name = _named(" ".join(words[:cut]))
        symbol = _without_unit(words[cut:]) if name else None
        if name and symbol and name.quantity == symbol.quantity:
            return symbol._replace(kind=symbol.kind or name.kind)
    return None


def _named(words: str) -> Meaning | None:
    """Look `words` up in `_NAMES`, with and without words such as "mean" and "from"."""
    height = _HEIGHT.search(words)
    words = _FILLER.sub("", _HEIGHT.sub("", words))
    bare = _MEAN_WORD.sub("", words)
    forms = [squash(form) for form in (words, bare, _FROM.sub("", _TO.sub("", bare)))]
    for form in dict.fromkeys([*forms, _RUN_IN.sub("", forms[1])]):
        for rank, pattern in enumerate(_PATTERNS):
            if match := pattern.fullmatch(form):
                quantity, kind, _ = _NAMES[rank]
                level = float(height[1]) if height else None
                # "ws10" is at 10 m, but "ws2" is the second anemometer.
                digits = match.groupdict().get("level")
                if digits and (match["metres"] or (int(digits) >= 10 and "wind" in quantity)):
                    level = float(digits)
                return Meaning(quantity, rank, kind, level=level)
    return None


def _with_aside(meaning: Meaning, aside: str) -> Meaning:
    """Add what a name has in brackets: a unit, a height, a symbol, or words that do not matter."""
    if re.match(r"\s*0\.0*1\b", aside) and (unit := unit_named(meaning.quantity, aside)):
        return meaning._replace(unit=unit)  # "0.1 m/s" is a unit, and no height of 0.1 m
    words = words_of(aside)
    if height := _HEIGHT.search(words):
        meaning = meaning._replace(level=float(height[1]))
    if (symbol := _named(words)) and symbol.quantity == meaning.quantity:
        return meaning._replace(rank=symbol.rank, kind=symbol.kind or meaning.kind)
    fuller = _named(f"{meaning.quantity.replace('_', ' ')} {words}") if words else None
    if fuller and fuller.quantity == meaning.quantity and (fuller.kind or "peak" in words):
        return meaning._replace(rank=fuller.rank, kind=fuller.kind)
    rest = _MEAN_WORD.sub("", _FILLER.sub("", _HEIGHT.sub("", words))).strip()
    if rest in ("", "significant"):
        return meaning
    # The rest is the unit. If it is not one that we know, reading the column will say so.
    return meaning._replace(unit=unit_named(meaning.quantity, rest) or aside.strip())
