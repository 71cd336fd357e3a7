"""The pictures of the experiments. None holds a pixel of the footage."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.papers.zeng_chen.rates import Rates
from hebbtrack_models.arrays import Singles
from hebbtrack_models.learners.grey_layer import FIELD_PX
from hebbtrack_models.learners.hebbian_paper import COLUMNS

MOSAIC_ROWS, MOSAIC_COLUMNS = 18, 24


def draw_features(layers: Mapping[str, Singles], path: Path) -> None:
    figure = Figure(figsize=(6 * len(layers), 4.9), layout="constrained")
    for axes, (title, weights) in zip(figure.subplots(1, len(layers), squeeze=False)[0], layers.items(), strict=True):
        tiles = np.full((MOSAIC_ROWS * MOSAIC_COLUMNS, FIELD_PX + 1, FIELD_PX + 1), np.nan)
        tiles[: len(weights), 1:, 1:] = weights.reshape(-1, FIELD_PX, FIELD_PX)
        mosaic = np.block([list(row) for row in np.split(tiles, MOSAIC_ROWS)])
        axes.imshow(mosaic, cmap="gray", vmin=-1, vmax=1)
        axes.set_title(f"Layer 1 of {title}")
        axes.set_axis_off()
    figure.savefig(path, dpi=80)


def draw_class_maps(maps: Mapping[str, Sequence[int | None]], path: Path) -> None:
    figure = Figure(figsize=(4.5 * len(maps), 5), layout="constrained")
    figure.suptitle("Layer 2 of hebbian-paper: the person that each neuron is most strongly linked to")
    for axes, (title, persons) in zip(figure.subplots(1, len(maps), squeeze=False)[0], maps.items(), strict=True):
        axes.imshow(np.array(persons, float).reshape(-1, COLUMNS), cmap="Set3", vmin=0.5, vmax=12.5)
        for neuron, person in enumerate(persons):
            if person is not None:
                axes.text(neuron % COLUMNS, neuron // COLUMNS, str(person), ha="center", va="center", fontsize=8)
        axes.set_title(title)
        axes.set_axis_off()
    figure.savefig(path)


def draw_rates(rates: Mapping[str, Rates], path: Path) -> None:
    figure = Figure(figsize=(10, 7.5), layout="constrained")
    panels = figure.subplots(3, sharex=True)
    width = 0.8 / len(rates)
    for place, (name, (persons, *percents)) in enumerate(rates.items()):
        for axes, percent in zip(panels, percents, strict=True):
            axes.bar(persons + (place + 0.5) * width - 0.4, percent, width, label=name)
    for axes, title in zip(panels, ("Recognition", "False positives", "False negatives"), strict=True):
        axes.set(ylabel=f"{title} (%)", xticks=persons)
    panels[0].set_title("Ten shuffled folds")
    panels[-1].set_xlabel("Person")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path)
