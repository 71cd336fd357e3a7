"""`hebbtrack develop`."""

from pathlib import Path
from typing import Annotated

import typer

from hebbtrack_workers.errors import SettingError


def develop(
    output: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write the weights, as a NumPy file.")],
    seed: Annotated[int, typer.Option(min=0, metavar="NUMBER", help="0 gives the weights that ship.")] = 0,
    grey: Annotated[bool, typer.Option("--grey", help="The grey features of hebbian-paper, not the colours.")] = False,
) -> None:
    """Develop the network's layer 1 features from photographs. Only for work on the classifier itself."""
    import numpy as np

    from hebbtrack_workers.classifiers import features
    from hebbtrack_workers.colour import to_ycbcr

    try:
        from skimage import data
    except ImportError:
        raise SettingError("the photographs come with scikit-image: install it, or the extra `features`") from None
    # In the public domain or under CC0, and inside scikit-image's wheel, so nothing is downloaded.
    in_colour = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]
    in_grey = [data.camera(), data.grass(), data.gravel(), *(to_ycbcr(photograph)[..., 0] for photograph in in_colour)]
    weights = features.develop_grey(in_grey, seed=seed) if grey else features.develop(in_colour, seed=seed)
    try:
        with output.open("wb") as file:
            np.save(file, weights)
    except OSError as error:
        raise SettingError(f"cannot write {output}: {error.strerror}") from None
    print(f"{output}: {len(weights)} features")
