import os
import subprocess
import sys


def test_a_change_in_a_called_file_is_not_hidden_by_the_cache(tmp_path):
    package = tmp_path / "blocks"
    package.mkdir()
    header = "from dpsim.compiled import jit\n"
    (package / "outer.py").write_text(
        header + "from .inner import inner\n@jit\ndef outer():\n    return inner()\n", "utf-8"
    )
    script = "from blocks.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
        "XDG_CACHE_HOME": str(tmp_path),
    }

    def run(value):
        inner = f"@jit\ndef inner():\n    return {value}\n"
        (package / "inner.py").write_text(header + inner, "utf-8")
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, env=environment, text=True).split()

    run(1)
    assert run(1) == ["1", "1"]
    assert run(22)[0] == "22"
