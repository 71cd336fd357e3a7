import numpy as np
from typer.testing import CliRunner

from hebbtrack.cli import app
from hebbtrack_workers.classifiers.features import shipped_grey_features


def test_develop_gives_grey_features_like_those_that_ship(tmp_path):
    """Rounding differs between processors and changes winners, so the features need only be of the same kind."""
    assert CliRunner().invoke(app, ["develop", "--grey", str(tmp_path / "weights")]).exit_code == 0
    developed, shipped = np.load(tmp_path / "weights").astype(float), shipped_grey_features()
    assert developed.shape == shipped.shape
    assert np.median(np.corrcoef(developed, shipped)[: len(shipped), len(shipped) :].max(axis=1)) > 0.6  # noise: 0.2
