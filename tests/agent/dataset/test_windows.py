import tracemalloc

import numpy as np
import pytest

from weather_data import InputError


def test_a_window_is_the_raw_bridge_samples_that_end_at_its_row(small_dataset, small_log):
    rows = small_dataset.rows("validation", ["row_id", "tick", "label"])
    batches = list(small_dataset.windows("validation", 10, batch_size=500))
    samples, label, row_id = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    assert [len(batch.label) for batch in batches[:-1]] == [500] * (len(rows) // 500)
    assert (row_id == rows["row_id"]).all()
    assert (label == rows["label"].cat.codes).all()
    for index in 0, 501, len(rows) - 1:
        tick = rows["tick"][index]
        read = small_log.read(tick - 9, tick + 1, small_dataset.channels)
        assert (samples[index] == np.column_stack(list(read.values()))).all()


def test_windows_never_hold_truth(small_dataset, small_log):
    bridge = [name for name, channel in small_log.channels.items() if not channel["truth"]]
    assert small_dataset.channels == bridge
    with pytest.raises(InputError, match="never truth"):
        small_dataset.windows("train", 10, channels=["gps_north", "drift"])


def test_shuffled_windows_are_the_same_ones_in_a_seeded_order(small_dataset):
    def by_row(seed):
        batches = small_dataset.windows("test", 3, channels=["gps_east"], seed=seed)
        return {i: (x.tobytes(), y) for batch in batches for x, y, i in zip(*batch, strict=True)}

    assert by_row(1) == by_row(None)
    assert list(by_row(1)) == list(by_row(1)) != list(by_row(2))


def test_the_longest_windows_are_whole_and_take_little_memory(small_dataset):
    tracemalloc.start()
    batches = small_dataset.windows("test", 7200, channels=["gps_north", "power"], batch_size=16)
    sizes = [batch.samples.nbytes for batch in batches if np.isfinite(batch.samples).all()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(sizes) == len(small_dataset.rows("test")) * 7200 * 2 * 4
    assert peak < sum(sizes) / 10


@pytest.mark.parametrize(
    "wrong",
    [{"length": 0}, {"length": 7201}, {"length": 1.5}, {"batch_size": 10**9}, {"split": "val"}],
)
def test_a_wrong_request_is_refused_at_once(small_dataset, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        small_dataset.windows(**{"split": "train", "length": 60} | wrong)
