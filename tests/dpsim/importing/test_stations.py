import numpy as np
import pytest

from agent.dataset.labels import read_outcomes
from agent.drift import UNKNOWN
from agent.replay.outcome import Drift
from weather_data import InputError
from weather_data.clock import MINUTE, to_text

TWO_STATIONS = (30, 0), (5, 600), (25, 600)


def minutes(log):
    return [
        ((s.start - log.start) // MINUTE, (s.stop - log.start) // MINUTE, s.ending)
        for s in log.stations
    ]


def labels(log):
    """The label of each of the first 30 minutes."""
    return read_outcomes(log, log.start + MINUTE, 30).label.tolist()


def test_an_unexplained_departure_is_a_loss_of_position(ship, imported):
    log = imported(ship.table("track.csv", ship.track(*TWO_STATIONS)))
    assert minutes(log) == [(0, 30, "unexplained"), (35, 60, "end of data")]
    assert labels(log)[:14] == [0] * 14 and labels(log)[15:18] == [2] * 3
    late = log.read(log.stop - MINUTE, log.stop - 4)
    assert np.abs(late["gps_north"]).max() < 0.3
    assert late["setpoint_north"] == pytest.approx(600, abs=0.1)


@pytest.mark.parametrize("deliberate", ["all", ["2024-05-29T00:14"], "2024-05-29T00:14"])
def test_a_deliberate_departure_gives_no_label(ship, imported, deliberate):
    log = imported(ship.table("track.csv", ship.track(*TWO_STATIONS)), deliberate=deliberate)
    assert minutes(log) == [(0, 29, "deliberate"), (35, 60, "end of data")]
    assert set(labels(log)) == {0, UNKNOWN}


@pytest.mark.parametrize(("deliberate", "excursions"), [((), 1), ("all", 0)])
def test_only_an_unexplained_departure_is_an_excursion(ship, imported, deliberate, excursions):
    log = imported(ship.table("track.csv", ship.track(*TWO_STATIONS)), deliberate=deliberate)
    assert len(Drift(log).excursions) == excursions


def test_a_time_that_names_no_departure_is_refused_with_those_that_do(ship, imported):
    with pytest.raises(InputError, match="The unexplained ones are: 2024-05-29 00:10"):
        imported(ship.table("t.csv", ship.track(*TWO_STATIONS)), deliberate=["2024-05-29T00:39"])


def test_the_file_may_say_that_a_departure_was_meant(ship, imported):
    track = ship.track(*TWO_STATIONS)
    flags = np.where((np.arange(3600) > 1790) & (np.arange(3600) < 2400), "no", "yes")
    log = imported(ship.table("track.csv", track, on_station=flags))
    assert minutes(log) == [(0, 29, "deliberate"), (40, 60, "end of data")]


def test_the_files_setpoint_is_held_to_and_its_jump_is_deliberate(ship, imported):
    latitude = 60 + np.where(np.arange(3600) < 1800, 3, 600) / 111_412.3
    track = ship.track(*TWO_STATIONS)
    log = imported(ship.table("t.csv", track, setpoint_latitude=latitude, setpoint_longitude=5))
    assert minutes(log) == [(0, 30, "deliberate"), (35, 60, "end of data")]
    assert log.read(log.start + 9, log.start + 99)["gps_north"] == pytest.approx(-3, abs=0.2)


def test_an_excursion_ends_no_station_and_a_return_keeps_the_setpoint(ship, imported):
    legs = (20, 0), (1, 12), (1, 0), (8, 0), (2, 80j), (2, 1), (20, 1)
    log = imported(ship.table("track.csv", ship.track(*legs)))
    assert minutes(log) == [(0, 30, "unexplained"), (34, 54, "end of data")]
    assert log.stations[0].latitude == log.stations[1].latitude
    assert log.spans == [(log.start, log.stop)]


def test_a_small_move_that_lasts_is_an_unexplained_departure(ship, imported):
    log = imported(ship.table("track.csv", ship.track((20, 0), (1, 8), (30, 8))))
    assert [ending for *_, ending in minutes(log)] == ["unexplained", "end of data"]
    assert np.nanmax(log.read(log.stop - 15 * MINUTE, log.stop, ["gps_drift"])["gps_drift"]) < 0.5


def test_a_long_gap_is_skipped(ship, imported):
    fixes = ship.fixes(np.zeros(2400, complex))
    fixes[600:1500] = [""] * 900
    log = imported(ship.write("gps", fixes))
    assert [to_text(tick)[11:16] for tick in log.skipped[0]] == ["23:50", "00:05"]
