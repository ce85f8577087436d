import os
import re
import subprocess
import sys

import agent

# Runs the command line, then says whether this process ever loaded TensorFlow.
SCRIPT = """
import atexit, sys
atexit.register(lambda: print("loaded:", sorted({"tensorflow", "keras"} & set(sys.modules))))
from ui.cli import main
main()
"""


def test_the_demo_runs_the_whole_chain_again_beside_a_strangers_ui_package(tmp_path, pytestconfig):
    (tmp_path / "ui").mkdir()
    (tmp_path / "ui" / "__init__.py").write_text("raise SystemExit('the wrong ui')", "utf-8")
    out = tmp_path / "démo 1"
    out.mkdir()
    (out / "made-by-dpwatch-demo.txt").touch()
    for name in ("console.png", "my notes.txt"):
        (out / name).write_bytes(b"earlier")
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment |= {"PYTHONPATH": str(pytestconfig.rootpath), "PYTHONUTF8": "1"}
    command = [sys.executable, "-P", "-c", SCRIPT, "demo", "--out", out.name]
    if sys.platform != "linux":  # which alone can lack a display
        command.append("--no-console")

    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    brier = dict(re.findall(r"^(network|always <5m|persistence) +(0\.\d+)", printed, re.M))
    assert float(brier["network"]) < 0.7 * float(brier["always <5m"])
    assert "persistence" in brier
    assert "loaded: []" in printed
    assert agent.load_dataset(out / "dataset").rows("test")["label"].nunique() == 3
    assert (out / "my notes.txt").read_bytes() == b"earlier"
    if sys.platform == "linux":
        assert (out / "console.png").read_bytes().startswith(b"\x89PNG")
        assert str(out / "console.png") in printed


def test_the_demo_does_not_replace_a_model_that_it_did_not_make(dpwatch, tmp_path):
    (tmp_path / "model").mkdir()
    outcome = dpwatch("demo", "--out", tmp_path)
    assert outcome.code == 1
    assert "is not a dpwatch demo" in outcome.err
    assert [each.name for each in tmp_path.iterdir()] == ["model"]
