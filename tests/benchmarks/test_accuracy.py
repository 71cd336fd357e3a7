"""Accuracy may not fall below the committed table."""

import tomllib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import benchmarks
from benchmarks.accuracy import CLIP_TARGETS, count_tracks
from benchmarks.footage import PETS
from benchmarks.ground import ground_errors_m
from benchmarks.suites import combine, suites

FLOORS = tomllib.loads(Path(benchmarks.__file__).with_name("floors.toml").read_text(encoding="utf-8"))
COUNTS = {"switches", "false", "missed"}


def shortfalls(name, data):
    measured = asdict(combine(list(suites(data)[name].measure().values())))
    return [
        f"{tracks} {metric} is {round(measured[tracks][metric], 1)}, against {limit}"
        for tracks, limits in FLOORS[name].items()
        for metric, limit in limits.items()
        if (measured[tracks][metric] > limit if metric in COUNTS else measured[tracks][metric] < limit)
    ]


def test_simulated_crowds():
    assert shortfalls("crowds", None) == []


@pytest.mark.parametrize("name", ["pets", "altered", "pillars", "others"])
def test_real_footage(real_data, name):
    assert shortfalls(name, real_data) == []


@pytest.mark.parametrize("clip", [clip for clip, targets in CLIP_TARGETS.items() if targets is not None])
def test_a_clip_has_one_track_for_each_target(real_data, clip):
    assert count_tracks(real_data, clip) == CLIP_TARGETS[clip]


def test_the_error_on_the_ground(real_data):
    assert np.median(ground_errors_m(real_data / PETS)) <= FLOORS["ground"]["median_error_m"]
