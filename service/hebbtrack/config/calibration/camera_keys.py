"""Finding a camera's parameters in a document. OpenCV fixes no names for them, so each program has its own."""

import re
from collections import defaultdict
from collections.abc import Mapping

from hebbtrack.schemas.calibration import TsaiCamera

# In lower case, with letters and digits only. Of two that are present, the earlier counts.
CAMERA_MATRIX = ("cameramatrix", "intrinsicmatrix", "intrinsics", "intrinsic", "mtx", "k")
DISTORTION = (
    *("distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distcoefs", "distcoefficients"),
    *("distortionparameters", "distortionvector", "distortion", "dist", "d"),
)
ROTATION = ("rvec", "rotationvector", "rotationmatrix", "rmat", "rotation", "r")
TRANSLATION = ("tvec", "translationvector", "translation", "t")
SIZE = ("imagesize", "imgsize", "resolution", "cameraresolution", "size")
WIDTH, HEIGHT = ("imagewidth", "imgwidth", "width"), ("imageheight", "imgheight", "height")
UNITS = ("units", "unit")
MODEL = ("distortionmodel", "fisheyemodel", "fisheye")
FISHEYE_WORDS = ("fisheye", "equidistant", "1", "true", "yes")


class _Keys:
    """The values of a document, in whichever group they stand."""

    def __init__(self, document: Mapping[str, object]) -> None:
        self._values: defaultdict[str, list[object]] = defaultdict(list)
        self._spellings: dict[str, str] = {}
        self._gather(document)

    def get(self, *names: str) -> object:
        for name in names:
            if values := self._values.get(name):
                if any(value != values[0] for value in values):
                    raise ValueError(f"{self._spellings[name]} is there more than once: keep one camera in a file")
                return values[0]
        return None

    def numbers(self, names: tuple[str, ...], counts: tuple[int, ...] = ()) -> list[float]:
        """Row by row; none if the key is missing."""
        value = self.get(*names)
        if value is None:
            return []
        name = next(self._spellings[name] for name in names if name in self._values)
        try:
            numbers = [float(word) for word in re.findall(r"[^\s,;\[\]()'\"]+", str(value))]
        except ValueError:
            raise ValueError(f"{name} must hold only numbers") from None
        if counts and len(numbers) not in counts:
            raise ValueError(f"{name} has {len(numbers)} numbers, not {' or '.join(map(str, counts))}")
        return numbers

    def _gather(self, group: Mapping[str, object]) -> None:
        for key, value in group.items():
            if isinstance(value, dict) and "data" not in value:
                self._gather(value)
            else:  # OpenCV and ROS wrap a matrix's numbers in `data`
                name = re.sub(r"[^a-z0-9]", "", key.lower())
                self._spellings[name] = key
                self._values[name].append(value["data"] if isinstance(value, dict) else value)


def inline_camera(document: Mapping[str, object]) -> dict[str, object]:
    keys = _Keys(document)
    if keys.get("kappa1") is not None:
        given = {name: value for name in TsaiCamera.model_fields if (value := keys.get(name)) is not None}
        return {"tsai": given, "image_size": _size(keys)}
    return {"opencv": _opencv(keys), "image_size": _size(keys)}


def _opencv(keys: _Keys) -> dict[str, object]:
    matrix = keys.numbers(CAMERA_MATRIX, (9,))
    if not matrix:
        raise ValueError("it has no camera_matrix, no Tsai parameters and no list of points")
    rotation, translation = keys.numbers(ROTATION, (3, 9)), keys.numbers(TRANSLATION, (3,))
    if not rotation or not translation:
        raise ValueError(
            "it has only the intrinsics, which do not say where the ground is: "
            "add rvec and tvec from cv2.solvePnP, or use point pairs instead"
        )
    fisheye = str(keys.get(*MODEL)).lower() in FISHEYE_WORDS
    return {
        "camera_matrix": _rows(matrix),
        "distortion": keys.numbers(DISTORTION) or _named_distortion(keys, fisheye),
        "fisheye": fisheye,
        "rvec": rotation if len(rotation) == 3 else None,
        "rotation_matrix": _rows(rotation) if len(rotation) == 9 else None,
        "tvec": translation,
        "units": keys.get(*UNITS),
    }


def _named_distortion(keys: _Keys, fisheye: bool) -> list[float]:
    """One that is missing is 0."""
    names = ("k1", "k2", "k3", "k4") if fisheye else ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
    return [sum(keys.numbers((name,), (1,))) for name in names]


def _size(keys: _Keys) -> list[float] | None:
    return keys.numbers(SIZE, (2,)) or keys.numbers(WIDTH, (1,)) + keys.numbers(HEIGHT, (1,)) or None


def _rows(numbers: list[float]) -> list[list[float]]:
    return [numbers[:3], numbers[3:6], numbers[6:]]
