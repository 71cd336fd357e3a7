"""`hebbtrack develop`."""

from pathlib import Path
from typing import Annotated

import typer

from hebbtrack_workers.errors import SettingError


def develop(
    output: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the weights, as a NumPy file.")],
    seed: Annotated[int, typer.Option(min=0, metavar="NUMBER", help="0 gives the weights that ship.")] = 0,
) -> None:
    """Develop the network's layer 1 features from photographs. Only for work on the classifier itself."""
    import numpy as np

    from hebbtrack_workers.classifiers import features

    try:
        from skimage import data
    except ImportError:
        raise SettingError("the photographs come with scikit-image: install it, or the extra `features`") from None
    # In the public domain or under CC0, and inside scikit-image's wheel, so nothing is downloaded.
    weights = features.develop([data.astronaut(), data.chelsea(), data.coffee(), data.rocket()], seed=seed)
    try:
        with output.open("wb") as file:
            np.save(file, weights)
    except OSError as error:
        raise SettingError(f"cannot write {output}: {error.strerror}") from None
    print(f"{output}: {len(weights)} features")
