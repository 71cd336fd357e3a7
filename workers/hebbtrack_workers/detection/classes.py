"""What a model's classes are called, and which of them are worth tracking."""

import ast
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.errors import SettingError

MAX_NAME = 64
MAX_METADATA = 2**20  # characters of a Python literal, which takes a hundred times that to parse

# The 80 classes of Microsoft COCO, in the order in which detectors number them.
COCO = (  # noqa: SIM905 (a line for each name would fill two screens)
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,parking meter,"
    "bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,suitcase,frisbee,"
    "skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,"
    "cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,"
    "potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,cell phone,microwave,oven,toaster,sink,"
    "refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush"
).split(",")
# People, vehicles and animals, with two spellings that some models use. Else every bench and handbag would be a track.
MOVERS = frozenset([*COCO[:9], *COCO[14:24], "motorbike", "aeroplane"])


def own_names(config: Mapping[str, Any], metadata: Mapping[str, str]) -> tuple[str, ...] | None:
    """From the graph's `names`, as Ultralytics writes them, or from a config's `id2label`."""
    if "names" not in metadata and "id2label" not in config:
        return None
    with suppress(ValueError, TypeError, SyntaxError, KeyError, RecursionError, MemoryError):
        names = ast.literal_eval(metadata["names"][:MAX_METADATA]) if "names" in metadata else config["id2label"]
        if isinstance(names, dict):
            by_number = {int(number): name for number, name in names.items()}
            names = [by_number[number] for number in range(len(by_number))]
        if isinstance(names, list) and names:
            return _labels(names)
    raise SettingError("has class names that are not a list numbered from 0: set `classes`")


def given_names(classes: Sequence[str]) -> tuple[str, ...]:
    return _labels(COCO if [name.lower() for name in classes] == ["coco"] else classes)


def kept_names(names: Sequence[str], keep: Collection[str] | None) -> frozenset[str]:
    """By default all, but of a model that knows COCO's furniture and food only the `MOVERS`."""
    if not keep:
        knows_coco = len(set(COCO).intersection(names)) > len(COCO) / 2
        return MOVERS.intersection(names) if knows_coco else frozenset(names)
    kept = frozenset(_labels(list(keep)))
    if unknown := sorted(kept.difference(names)):
        raise SettingError(f"has no class {unknown[0]!r} to keep; its classes are {one_line(', '.join(names))}")
    return kept


def _labels(names: Sequence[object]) -> tuple[str, ...]:
    """Lists of labels are written with commas, so no label has one."""
    labels = (one_line(str(name).lower().replace(",", " "), MAX_NAME) for name in names)
    return tuple(label or f"class {number}" for number, label in enumerate(labels))
