import numpy as np
import pytest

from agent.dataset.labels import episodes, outcomes
from weather_data.clock import MINUTE

NOW = MINUTE - 1  # the sample at the first row's time


def first_row(place, drift=1.0, status=0):
    samples = {"drift": np.ones(20 * MINUTE, np.float32), "status": np.zeros(20 * MINUTE)}
    samples["drift"][place], samples["status"][place] = drift, status
    return outcomes(samples, 1)


@pytest.mark.parametrize(("drift", "label"), [(4.99, 0), (5, 1), (10, 1), (10.01, 2)])
def test_both_ends_belong_to_the_middle_class(drift, label):
    assert first_row(NOW + 500, drift).label == [label]


@pytest.mark.parametrize(
    ("ahead", "label", "paper_label"), [(0, 0, 0), (1, 1, 0), (1800, 1, 1), (1801, 0, 0)]
)
def test_the_horizon_starts_after_the_row_and_includes_its_end(ahead, label, paper_label):
    row = first_row(NOW + ahead, 7)
    assert (row.label, row.paper_label, row.max_drift) == (label, paper_label, 7 if label else 1)


def test_a_horizon_that_ends_in_abandonment_is_the_worst_class():
    row = first_row(slice(NOW + 1000, None), status=1)
    assert (row.label, row.paper_label, row.off_station) == (2, 2, False)


def test_other_status_bits_are_not_abandonment():
    assert first_row(slice(None), status=14).label == [0]


def test_a_horizon_past_the_samples_is_unknown():
    samples = {"drift": np.ones(17 * MINUTE, np.float32), "status": np.zeros(17 * MINUTE)}
    assert np.isnan(outcomes(samples, 4).max_drift).tolist() == [False, False, True, True]


@pytest.mark.parametrize(("quiet_minutes", "count"), [(59, 1), (60, 2)])
def test_an_hour_under_5_m_parts_two_episodes(quiet_minutes, count):
    classes = np.array([0, 1, *[0] * quiet_minutes, 2, 0])
    assert len(episodes(np.arange(len(classes)) * MINUTE, classes)) == count
