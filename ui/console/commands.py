"""Every command of the console, with its menu and its key."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from agent.watchkeeping.disclosure import Disclosure
from agent.watchkeeping.units import SpeedUnit
from weather_data import clock

from .limits_dialog import LimitsDialog
from .models.live import Live
from .models.replay import Landmark, Replay
from .palettes import PALETTES

if TYPE_CHECKING:
    from .window import Window

_LANDMARK_KEYS = {
    Landmark.EXCURSION: "E",
    Landmark.MISS: "W",
    Landmark.RECALL: "R",
    Landmark.BOOKMARK: "M",
}
_STEPS = {  # name: words, ticks, key
    "step on": ("Half a second on", 1, "Right"),
    "step back": ("Half a second back", -1, "Left"),
    "minute on": ("A minute on", clock.MINUTE, "Shift+Right"),
    "minute back": ("A minute back", -clock.MINUTE, "Shift+Left"),
}
_DISCLOSURES = {
    Disclosure.NONE: "Show no advice",
    Disclosure.ADVICE: "Show the advice alone",
    Disclosure.CERTAINTY: "Show advice and certainty",
    Disclosure.EXPLANATION: "Show advice, certainty and explanation",
}


class Command(NamedTuple):
    name: str
    text: str
    keys: str  # alternatives are parted by "; "
    run: Callable[[], object]
    checked: Callable[[], bool] | None = None
    only: type | None = None  # the kind of session that it needs


Menu = list[Command | None]  # None is a rule


def menus(window: "Window") -> dict[str, Menu]:
    return {
        "&File": _file(window),
        "&Watch": _watch(window),
        "&Go": _go(window),
        "&View": _view(window),
        "&Study": _study(window),
    }


# fmt: off
def _file(window: "Window") -> Menu:
    errands = window.errands
    return [
        Command("open", "Open a log...", "Ctrl+O", errands.choose_log),
        None,
        Command("save log", "Save the run as a log...", "Ctrl+S", errands.save_log, only=Live),
        Command("save scenario", "Save the run as a scenario...", "Ctrl+Shift+S",
                errands.save_scenario, only=Live),
        Command("export", "Export the selection...", "Ctrl+E", errands.export, only=Replay),
        None,
        Command("open journal", "Open a journal...", "", errands.choose_journal, only=Replay),
        Command("save journal", "Save the journal...", "Ctrl+J", errands.save_journal),
        None,
        Command("quit", "Quit", "Ctrl+Q", window.close),
    ]


def _watch(window: "Window") -> Menu:
    console = window.console

    def leave_or_return() -> None:
        (console.come_back if console.keeper.absence else console.ask_to_leave)()

    return [
        Command("leave", "Leave the desk, or come back", "L", leave_or_return),
        Command("acknowledge", "Acknowledge", "A", console.acknowledge),
        Command("silence", "Silence for 30 seconds", "S", console.silence),
        Command("dismiss", "Close the briefing", "Esc", console.close_briefing),
        None,
        Command("limits", "Operating limits...", "Ctrl+L", lambda: LimitsDialog(window, console)),
        Command("test sound", "Test the recall tone", "", window.test_sound),
    ]


def _go(window: "Window") -> Menu:
    console, errands = window.console, window.errands

    def step(ticks: int) -> None:
        errands.replay.play(False)
        errands.replay.seek(errands.replay.tick + ticks)

    def find(landmark: Landmark, forwards: bool) -> None:
        console.journal.act(f"find {landmark}")
        errands.replay.find(landmark, forwards)

    return [
        Command("play", "Play or pause", "Space",
                lambda: console.session.play(not console.session.playing)),
        Command("faster", "Faster", "Up", lambda: console.session.change_speed(1)),
        Command("slower", "Slower", "Down", lambda: console.session.change_speed(-1)),
        None,
        *(Command(name, text, key, partial(step, ticks), only=Replay)
          for name, (text, ticks, key) in _STEPS.items()),
        Command("go to", "Go to a time...", "G; Ctrl+G", errands.go_to, only=Replay),
        Command("go back", "Back to before the jump", "Backspace; Alt+Left",
                lambda: errands.replay.go_back(), only=Replay),
        None,
        *(Command(f"{way} {landmark}", f"{way.capitalize()} {landmark}", shift + key,
                  partial(find, landmark, way == "next"), only=Replay)
          for landmark, key in _LANDMARK_KEYS.items()
          for way, shift in (("next", ""), ("previous", "Shift+"))),
        None,
        Command("bookmark", "Bookmark this moment...", "B", errands.bookmark, only=Replay),
        Command("select from", "Select from here", "I", lambda: errands.replay.select_from_here(),
                only=Replay),
        Command("select to", "Select up to here", "Shift+I",
                lambda: errands.replay.select_to_here(), only=Replay),
    ]


def _view(window: "Window") -> Menu:
    console, errands, preferences = window.console, window.errands, window.console.preferences

    def choice(setting: str, value: object, text: str, key: str) -> Command:
        return Command(str(value), text, key, lambda: console.prefer(**{setting: value}),
                       lambda: getattr(preferences, setting) == value)

    def zoom(factor: float) -> None:
        errands.replay.view.zoom(factor, errands.replay.tick)
        errands.replay.view.follow(errands.replay.tick)

    return [
        *(choice("palette", name, name.capitalize(), f"{number}")
          for number, name in enumerate(PALETTES, start=1)),
        None,
        choice("speeds", SpeedUnit.KNOTS, "Knots", "K"),
        choice("speeds", SpeedUnit.METRES_PER_SECOND, "Metres a second", "Shift+K"),
        None,
        Command("head up", "Head up", "H", lambda: console.prefer(head_up=not preferences.head_up),
                lambda: preferences.head_up),
        Command("plot", "Position or capability", "C", window.desk.slots["plot"].next_tab),
        None,
        Command("zoom in", "Zoom in", "+; =", partial(zoom, 0.25), only=Replay),
        Command("zoom out", "Zoom out", "-", partial(zoom, 4), only=Replay),
        Command("whole log", "Show the whole log", "0", partial(zoom, 1e12), only=Replay),
        Command("outcome", "Show the outcome", "O",
                lambda: console.show_outcome(not console.outcome_shown),
                lambda: console.outcome_shown, Replay),
        None,
        Command("full screen", "Full screen", "F11", window.toggle_full_screen,
                window.isFullScreen),
        Command("reset layout", "Reset the layout", "", window.reset_layout),
    ]


def _study(window: "Window") -> Menu:
    console, dock = window.console, window.instructor

    def level(each: Disclosure, text: str) -> Command:
        return Command(f"show {each.name.lower()}", text, "", lambda: console.disclose(each),
                       lambda: console.keeper.disclosure is each)

    return [
        Command("instructor", "Instructor's panel", "F9", lambda: dock.setVisible(dock.isHidden()),
                dock.isVisible, Live),
        Command("other screen", "Move it to the other screen", "Shift+F9", dock.to_other_screen,
                only=Live),
        Command("truth", "Show the truth", "T", lambda: console.show_truth(not console.truth),
                lambda: console.truth),
        None,
        *(level(each, text) for each, text in _DISCLOSURES.items()),
    ]
# fmt: on
