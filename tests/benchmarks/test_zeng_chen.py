import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.crops import Crop
from benchmarks.folds import Results
from benchmarks.papers.zeng_chen.experiments import develop_from, run_experiments
from benchmarks.papers.zeng_chen.rates import person_rates
from hebbtrack import SettingError
from tests.models.learners.looks import patches_of


def test_the_rates_of_each_person_against_the_rest():
    persons, named = np.array([1, 1, 1, 1, 2, 2, 5, 5]), np.array([1, 1, 1, 2, 2, 2, 1, 2])
    rates = person_rates(Results(persons, named, None, None, None))
    assert_allclose(rates, [[1, 2, 5], [75, 100, 0], [25, 100 / 3, 0], [25, 0, 100]])


def test_the_experiments_give_their_tables_and_pictures(tmp_path):
    cv2.imwrite(tmp_path / "1.tiff", np.hstack(patches_of(range(8))))
    persons = [1, 2, 3] * 10
    mask = np.full((64, 32), 255, np.uint8)
    crops = [Crop(patch, mask, person, person) for patch, person in zip(patches_of(persons), persons, strict=True)]
    figure_5, table_1 = run_experiments(crops, develop_from(tmp_path, updates=2000), tmp_path / "pictures")
    assert [row[1:] for row in figure_5.rows] == [("94.01", "2.94", "6.72"), *[("100.00", "0.00", "0.00")] * 6]
    assert [row[1] for row in table_1.rows] == ["100.00 ± 0.00"] * 6
    assert "93.23 ± 1.57" in table_1.markdown()
    assert [cv2.imread(path).std() > 20 for path in (tmp_path / "pictures").iterdir()] == [True] * 3


def test_missing_natural_images_are_named(tmp_path):
    with pytest.raises(SettingError, match="ImageICA"):
        develop_from(tmp_path / "natural-images")
