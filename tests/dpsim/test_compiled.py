import os
import subprocess
import sys

import pytest

HEADER = "from dpsim.compiled import jit\n"
SCRIPT = "from blocks.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    """Call a compiled function whose result comes from another file, and count the cache's hits."""
    package = tmp_path / "blocks"
    package.mkdir()
    outer = "from .inner import inner\n@jit\ndef outer():\n    return inner()\n"
    (package / "outer.py").write_text(HEADER + outer, "utf-8")

    def run(value, cache=tmp_path / "cache"):
        inner = f"@jit\ndef inner():\n    return {value}\n"
        (package / "inner.py").write_text(HEADER + inner, "utf-8")
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "NUMBA_CACHE_DIR": str(cache),
        }
        printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment)
        return tuple(map(int, printed.split()))

    return run


def test_the_cache_hides_neither_a_damaged_file_nor_a_change_in_a_called_file(run, tmp_path):
    assert run(1) == (1, 0)
    inner, outer = sorted(file for file in (tmp_path / "cache").rglob("*") if file.is_file())
    inner.write_bytes(inner.read_bytes()[:500])
    content = outer.read_bytes()
    outer.write_bytes(content[:300] + bytes(300) + content[600:])
    assert [run(1), run(1), run(22)] == [(1, 0), (1, 1), (22, 0)]


def test_without_a_writable_cache_the_code_is_fresh_each_time(run, tmp_path):
    (tmp_path / "file").touch()
    assert [run(value, tmp_path / "file" / "cache") for value in (1, 22)] == [(1, 0), (22, 0)]
    assert not (tmp_path / "blocks" / "__pycache__").exists()
