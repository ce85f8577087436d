"""docs/vessels.md lists what the files really take."""

from pathlib import Path

import pytest

from dpsim import scenario, vessel

PAGE = (Path(__file__).parents[2] / "docs" / "vessels.md").read_text(encoding="utf-8")
MODELS = [vessel.Vessel, vessel.Hull, vessel.Windage, vessel.Dynamics, vessel.Thruster]
MODELS += [vessel.PositionReference, vessel.Gyro, vessel.Anemometer]
MODELS += [vessel.SensorNoise, scenario.Scenario, scenario.HeadingPlan, *scenario.EVENTS.values()]


@pytest.mark.parametrize("model", MODELS)
def test_every_field_has_a_row_with_its_meaning_and_default(model):
    for name, field in model.model_fields.items():
        start = f"| `{name}` |" + f" `{field.default}` |" * (type(field.default) in (int, float))
        if field.description:
            assert any(start in row and field.description in row for row in PAGE.splitlines()), name


def test_every_kind_of_event_and_shipped_file_is_listed():
    shipped = [file.stem for file in Path(vessel.__file__).parents[1].glob("*/shipped/*.toml")]
    assert [name for name in [*scenario.EVENTS, *shipped] if f"| `{name}` |" not in PAGE] == []
