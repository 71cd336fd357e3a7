import numpy as np

from hebbtrack_models.htm.encoder import EncoderSettings, ScalarEncoder

SIFT = ScalarEncoder(EncoderSettings(0.0, 255.0, 121, 21))


def test_each_value_is_a_run_of_bits_at_its_place_in_the_range():
    values = np.random.default_rng(0).uniform(-30, 290, 500)
    firsts = np.rint(values.clip(0, 255) / 2.55) + 121 * np.arange(500)
    assert np.array_equal(SIFT.encode(values), (firsts[:, None] + np.arange(21)).ravel())


def test_a_missing_value_has_no_bits_but_keeps_its_place():
    assert SIFT.encode(np.array([np.nan, -np.inf, np.inf])).tolist() == [*range(121, 142), *range(342, 363)]


def test_a_value_halfway_between_two_places_takes_the_lower():
    assert ScalarEncoder(EncoderSettings(0.0, 100.0, 121, 21)).encode(np.array([1.5]))[0] == 1
