import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import LocalCluster

import dpsim
from dpsim import parallel
from weather_data import InputError, Weather

WORKER = "from distributed.cli.dask_worker import main; main()"


@contextmanager
def cluster_of_one(preamble="pass"):
    """A loopback scheduler, and the process of its one worker, which first runs `preamble`."""
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=0, **options) as cluster:
        command = [sys.executable, "-c", f"{preamble}; {WORKER}", cluster.scheduler_address]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        with subprocess.Popen(command, env=environment) as worker:
            try:
                yield cluster.scheduler_address, worker
            finally:
                worker.kill()


def test_results_come_in_order_and_the_threads_run_only_a_little_ahead():
    def work(number):
        begun.append(number)
        time.sleep(0.02 * (number % 2 == 0))
        return number

    begun, steps = [], []
    results = parallel.in_order(work, range(12), 2, lambda *step: steps.append(step))
    for expected, number in zip(range(12), results, strict=True):
        time.sleep(0.01)
        assert number == expected and max(begun) <= number + 2
    assert steps == [(done, 12) for done in range(1, 13)]


@pytest.mark.parametrize(
    "difference",
    [
        "import dpsim.engine.run as run; run.LEAD_IN = 240",
        "import weather_data.cache as cache; cache.source_digest = lambda *_: 'edited'",
    ],
    ids=["samples", "source"],
)
def test_a_worker_that_simulates_differently_is_refused(tmp_path, contents, difference):
    weather = Weather.steady(wind_speed=8, wave_height=1)
    before = contents(dpsim.simulate(tmp_path, weather=weather, days=0.1).path)
    with cluster_of_one(difference) as (address, _):
        with pytest.raises(InputError, match=r"worker at tcp://127.0.0.1:\d+ simulates different"):
            dpsim.simulate(tmp_path, weather=weather, seed=1, scheduler=address, overwrite=True)
        with pytest.raises(InputError, match="simulates differently"):
            dpsim.assess_operability("example", weather=weather, scheduler=address)
    assert contents(tmp_path) == before


def test_a_worker_without_this_version_is_refused_and_lives(tmp_path):
    with cluster_of_one("import sys; sys.modules['dpsim.batch'] = None") as (address, worker):
        with pytest.raises(InputError, match=r"dpsim\.batch.*same version of dpwatch"):
            dpsim.simulate(tmp_path / "log", days=0.1, scheduler=address)
        assert worker.poll() is None and not list(tmp_path.iterdir())


def test_losing_the_last_worker_is_told_and_ends_the_run(monkeypatch, caplog):
    with cluster_of_one() as (address, worker), parallel.task_runner(scheduler=address) as run:
        monkeypatch.setattr(parallel, "WORKER_TIMEOUT_SECONDS", 1)
        caplog.clear()
        with pytest.raises(InputError, match=r"has no workers.*resume"):
            run(lambda _, seconds: time.sleep(seconds), None, [0, 60], lambda *_: worker.kill())
    assert "The cluster has no workers. Waiting" in caplog.text
