"""Day, dusk and night colours. The values are OpenBridge's (Ocean Industries Concept Lab)."""

from typing import NamedTuple

from agent.watchkeeping.alerts import Priority


class Palette(NamedTuple):
    backdrop: str
    panel: str
    bar: str
    section: str
    divider: str
    text: str
    neutral: str
    muted: str
    disabled: str
    accent: str
    accent_soft: str
    accent_faint: str
    face: str  # of an instrument
    frame: str
    good: str
    stay: str
    caution: str
    warning: str
    alarm: str
    warning_text: str
    on_good: str
    on_caution: str
    on_warning: str
    on_alarm: str
    doubt: str  # behind a value of low integrity
    invalid: str  # behind a value that is not to be used

    def of(self, priority: Priority) -> tuple[str, str]:
        """The colour of `priority`, and of what is written on it."""
        name = priority.name.lower()
        return getattr(self, name), getattr(self, f"on_{name}")


_TOKENS = {  # day, dusk, night
    "backdrop": ("#E0E0E0", "#0F0F0F", "#000000"),
    "panel": ("#F7F7F7", "#1F1F1F", "#000000"),
    "bar": ("#FCFCFC", "#2E2E2E", "#000000"),
    "section": ("#F0F0F0", "#262626", "#000000"),
    "divider": ("#DDDDDD", "#373737", "#271B10"),
    "text": ("#1F1F1F", "#E9E9E9", "#EAA75E"),
    "neutral": ("#535353", "#B0B0B0", "#C78842"),
    "muted": ("#707070", "#8C8C8C", "#9C6A34"),
    "disabled": ("#BEBEBE", "#505050", "#48341F"),
    "accent": ("#1D3C67", "#B1D6FF", "#58C8A2"),
    "accent_soft": ("#2D548B", "#84B3EF", "#38A784"),
    "accent_faint": ("#9CC1F5", "#3D526D", "#10211A"),
    "face": ("#FFFFFF", "#363636", "#000000"),
    "frame": ("#BEBEBE", "#5E5E5E", "#78532C"),
    "good": ("#008300", "#198100", "#008800"),
    "stay": ("#2D548B", "#84B3EF", "#C78842"),  # the night accent is too near to green
    "caution": ("#FFDB42", "#FFCC16", "#897300"),
    "warning": ("#FE9413", "#FA7D00", "#BA5A00"),
    "alarm": ("#E30019", "#E1000E", "#E90F20"),
    "warning_text": ("#BE4E00", "#FF963D", "#E67800"),
    "on_good": ("#FFFFFF", "#FFFFFF", "#000000"),
    "on_caution": ("#3D3D3D", "#252525", "#000000"),
    "on_warning": ("#1A1A1A", "#000000", "#000000"),
    "on_alarm": ("#FFFFFF", "#FFFFFF", "#000000"),
    "doubt": ("#FDF2A5", "#3B2A00", "#181300"),
    "invalid": ("#FFD2CB", "#620000", "#620000"),
}

PALETTES = {
    name: Palette(**{token: colours[column] for token, colours in _TOKENS.items()})
    for column, name in enumerate(("day", "dusk", "night"))
}
