"""Every case of the outputs that were recorded from htm.core 2.2.0, to the last bit."""

import json
import platform

import numpy as np
import pytest

from hebbtrack_models.htm import synapses
from hebbtrack_models.htm.classifier import SdrClassifier
from hebbtrack_models.htm.encoder import EncoderSettings, ScalarEncoder
from hebbtrack_models.htm.memory import MemorySettings, TemporalMemory
from hebbtrack_models.htm.pooler import Pool, PoolerSettings, SpatialPooler
from tests.models.htm.statements import listed_segments

# The classifier was recorded with the GNU C library's `exp`, and another's may differ in the last bit.
EXP_TOLERANCE = 0 if platform.libc_ver()[0] == "glibc" else 1e-6


@pytest.fixture
def folder(real_data):
    return real_data / "htm-reference"


def cases(path, count):
    found = json.loads(path.read_text())
    assert len(found) == count
    return found.values()


def test_the_encoder_agrees(folder):
    for case in cases(folder / "scalar_encoder.json", 4):
        settings = EncoderSettings(*(case["params"][name] for name in ("minimum", "maximum", "size", "activeBits")))
        encoder = ScalarEncoder(settings)
        assert settings.resolution == case["resolution"]
        assert [encoder.encode(np.array([value], float)).tolist() for value in case["inputs"]] == case["active_bits"]


@pytest.mark.parametrize("name", ["sp_no_boost", "sp_boost", "sp_edge"])
def test_the_pooler_agrees(folder, name):
    with np.load(folder / f"{name}.npz") as file:
        case = dict(file)
    given, potential = json.loads(str(case["params"])), case["potential"]
    settings = PoolerSettings(
        inputs=given["inputDimensions"][0],
        columns=given["columnDimensions"][0],
        pool_share=given["potentialPct"],
        active_share=given["localAreaDensity"],
        increment=given["synPermActiveInc"],
        decrement=given["synPermInactiveDec"],
        connected_permanence=given["synPermConnected"],
        stimulus_threshold=given["stimulusThreshold"],
        boost_strength=given["boostStrength"],
        duty_period_steps=given["dutyCyclePeriod"],
        least_duty_share=given["minPctOverlapDutyCycle"],
    )
    rows = zip(potential, case["permanences_initial"], strict=True)
    pooler = SpatialPooler(settings, (Pool(np.flatnonzero(pool), row[pool]) for pool, row in rows))
    for step, bits in enumerate(case["inputs"]):
        active = np.flatnonzero(bits)
        assert np.array_equal(synapses.overlaps(pooler.synapses, active), case["overlaps"][step])
        assert np.array_equal(pooler.compute(active, case["learn"][step]), np.flatnonzero(case["active"][step]))
    assert np.array_equal(pooler.synapses.permanences.ravel(), case["permanences_final"][potential])
    assert np.array_equal(pooler.boosts, case["boost_factors_final"])
    assert np.array_equal(pooler.active_duty, case["active_duty_final"])
    assert np.array_equal(pooler.overlap_duty, case["overlap_duty_final"])
    assert (pooler.least_overlap_duty == case["min_overlap_duty_final"]).all()


def memory_settings(given):
    """The limits are never reached in the recordings. With 65,536 cells, room for 255 x 255 each would be gigabytes."""
    small = given["columnDimensions"][0] < 2048
    return MemorySettings(
        columns=given["columnDimensions"][0],
        cells_per_column=given["cellsPerColumn"],
        segments_per_cell=given["maxSegmentsPerCell"] if small else 3,
        synapses_per_segment=given["maxSynapsesPerSegment"] if small else 48,
        activation_threshold=given["activationThreshold"],
        matching_threshold=given["minThreshold"],
        new_synapses=given["maxNewSynapseCount"],
        initial_permanence=given["initialPermanence"],
        connected_permanence=given["connectedPermanence"],
        increment=given["permanenceIncrement"],
        decrement=given["permanenceDecrement"],
        punishment=given["predictedSegmentDecrement"],
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_the_memory_agrees(folder, seed):
    for case in cases(folder / "temporal_memory.json", 5):
        settings = memory_settings(case["params"])
        memory, exact = TemporalMemory(settings, seed), "final_segments" in case
        for step, symbol in enumerate(case["sequence"]):
            if case["reset_before"][step]:
                memory.reset()
            active = memory.compute(np.array(case["symbols"][symbol]), case["learn"][step])
            predicted = memory.predicted()
            assert float(memory.anomaly) == case["anomaly"][step]
            assert np.unique(predicted // settings.cells_per_column).tolist() == case["predicted_columns"][step]
            if exact:
                assert active.tolist() == case["active_cells"][step]
                assert memory.winners.tolist() == case["winner_cells"][step]
                assert predicted.tolist() == case["predictive_cells"][step]
                assert np.count_nonzero(memory.segments.sizes) == case["num_segments"][step]
                assert memory.segments.sizes.sum() == case["num_synapses"][step]
        if exact:
            assert listed_segments(memory.segments) == case["final_segments"]


def test_the_classifier_agrees(folder):
    for case in cases(folder / "classifier.json", 3):
        classifier, found = SdrClassifier(case["size"], case["alpha"]), []
        for pattern, labels in zip(case["patterns"], case["labels"], strict=True):
            classifier.learn(np.array(pattern, np.int64), labels)
            found.append(classifier.infer(np.array(pattern, np.int64)))
        found += [classifier.infer(np.array(pattern, np.int64)) for pattern in case["test_patterns"]]
        for ours, theirs in zip(found, case["probabilities_after_step"] + case["test_probabilities"], strict=True):
            assert ours.tolist() == pytest.approx(theirs, rel=0, abs=EXP_TOLERANCE)
