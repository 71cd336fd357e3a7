import numpy as np
import pytest

from hebbtrack_models.htm.memory import MemorySettings, TemporalMemory
from tests.models.htm.statements import PlainMemory, listed_segments

A, B, C, D = np.arange(160).reshape(4, 40)


def show(memory, *sequence, learn=True):
    memory.reset()
    for columns in sequence:
        memory.compute(columns, learn)
    return memory.anomaly


@pytest.mark.parametrize("seed", range(4))
def test_it_follows_the_plain_statement(seed):
    rng = np.random.default_rng(seed)
    settings = MemorySettings(24, 3, 64, 72, 4, 3, 200, 0.35, 0.5, 0.1, 0.07, punishment=0.06 * (seed % 2))
    symbols = [np.sort(rng.choice(24, size, replace=False)) for size in (0, 2, 5, 6, 6, 6)]
    memory, plain, anomalies = TemporalMemory(settings, seed), PlainMemory(settings), set()
    for _ in range(300):
        if rng.random() < 0.1:
            memory.reset()
            plain.reset()
        columns, learn = symbols[rng.integers(len(symbols))], rng.random() < 0.9
        assert memory.compute(columns, learn).tolist() == plain.compute(columns, learn)
        assert memory.winners.tolist() == sorted(plain.winners)
        anomalies.add(float(memory.anomaly))
    assert listed_segments(memory.segments) == plain.listed_segments()
    assert len(anomalies) > 2


def test_a_sequence_is_predicted_from_its_fifth_showing():
    memory = TemporalMemory(MemorySettings(160, 4, 4, 32), 0)
    assert [show(memory, A, B) for _ in range(6)] == [1, 1, 1, 1, 0, 0]
    show(memory, A)
    assert np.array_equal(memory.predicted() // 4, B)


def test_each_new_segment_listens_to_its_own_sample_of_the_last_winners():
    memory = TemporalMemory(MemorySettings(160, 1, 1, 32), 0)
    show(memory, A, B)
    samples = {frozenset(source for source, _ in synapses) for _, synapses in listed_segments(memory.segments)}
    assert (len(samples), set(map(len, samples)), frozenset.union(*samples)) == (40, {20}, set(A))


def test_a_full_cell_gives_up_its_longest_unused_segment():
    memory = TemporalMemory(MemorySettings(160, 1, 2, 16), 0)
    for first in [A] * 5 + [B] * 5 + [A] + [C] * 5:
        show(memory, first, D)
    assert [show(memory, first, D, learn=False) for first in (A, B, C)] == [0, 1, 0]
    assert memory.segments.sizes.max() == 16
