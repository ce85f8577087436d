def test_a_mistake_leaves_its_message_and_no_progress_bar(dpwatch, tmp_path):
    outcome = dpwatch("simulate", "--vessel", "tanker", "--out", tmp_path / "log")
    assert outcome.code == 1
    assert outcome.err.strip().startswith("Error: tanker is neither")
