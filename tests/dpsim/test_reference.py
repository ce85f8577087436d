"""docs/vessels.md, and the comments in a new vessel file, list what the files really take."""

from pathlib import Path

import pytest

from dpsim import scenario, vessel

PAGE = (Path(__file__).parents[2] / "docs" / "vessels.md").read_text(encoding="utf-8")
MODELS = [vessel.Vessel, vessel.PositionReference, vessel.Gyro, vessel.Anemometer]
MODELS += [scenario.Scenario, scenario.HeadingPlan, *scenario.EVENTS.values()]


@pytest.mark.parametrize("model", MODELS)
def test_every_field_has_a_row_with_its_meaning_and_default(model):
    for name, field in model.model_fields.items():
        start = f"| `{name}` |" + f" `{field.default}` |" * (type(field.default) in (int, float))
        if field.description:
            assert any(start in row and field.description in row for row in PAGE.splitlines()), name


def test_a_new_vessel_file_explains_every_other_field(dpwatch, tmp_path):
    assert dpwatch("vessel", "new", "--out", tmp_path / "new.toml").code == 0
    lines = (tmp_path / "new.toml").read_text(encoding="utf-8").splitlines()
    for model in vessel.Hull, vessel.Windage, vessel.Dynamics, vessel.Thruster, vessel.SensorNoise:
        for name, field in model.model_fields.items():
            assert any(f"{name} = " in line and field.description in line for line in lines), name


def test_every_kind_of_event_and_shipped_file_is_listed():
    shipped = [file.stem for file in Path(vessel.__file__).parents[1].glob("*/shipped/*.toml")]
    assert [name for name in [*scenario.EVENTS, *shipped] if f"| `{name}` |" not in PAGE] == []
