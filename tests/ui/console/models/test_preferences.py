import pytest

from ui.console.models.preferences import Preferences
from weather_data import InputError


def test_damaged_settings_are_kept_aside(tmp_path):
    (path := tmp_path / "console.json").write_text('{"limits": {', encoding="utf-8")
    with pytest.raises(InputError, match="default settings"):
        Preferences.load(path)
    assert (tmp_path / "console.unreadable.json").read_text(encoding="utf-8") == '{"limits": {'
