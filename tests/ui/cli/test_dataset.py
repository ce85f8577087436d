import pytest

import agent


def test_a_dataset_is_replaced_only_when_asked_and_only_if_it_is_ours(dpwatch, day_log, tmp_path):
    command = "dataset", day_log.path, "--out", tmp_path
    assert "Benchmark: custom" in dpwatch(*command).out
    assert "--overwrite" in dpwatch(*command).err
    assert dpwatch(*command, "--overwrite").code == 0
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    assert "notes.txt" in dpwatch(*command, "--overwrite").err
    assert len(agent.load_dataset(tmp_path).rows("test")) > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name one or more logs"),
        (["log", "--benchmark", "northsea-weather-v1"], "or else a --benchmark"),
        (["--benchmark", "northsea"], "northsea-weather-v2"),
        (["nowhere"], "nowhere"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(dpwatch, tmp_path, options, message):
    outcome = dpwatch("dataset", *options, "--out", tmp_path / "out")
    assert outcome.code == 1
    assert message in outcome.err
    assert not list(tmp_path.iterdir())
