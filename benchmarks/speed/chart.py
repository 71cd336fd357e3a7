"""The chart of CPU for each further frame."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

DECODING, OURS, THEIRS = "#c4c9cf", "#1b7f79", "#c9772b"


def draw_chart(path: Path, title: str, ours: Mapping[str, float], theirs: Mapping[str, float]) -> None:
    """Both hold multiples of decoding, by the name of their bar."""
    ratios = {**ours, **theirs}
    figure = Figure(figsize=(8, 1.3 + 0.42 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    axes.barh(list(ratios), 1, color=DECODING)
    colours = [OURS] * len(ours) + [THEIRS] * len(theirs)
    bars = axes.barh(list(ratios), [ratio - 1 for ratio in ratios.values()], left=1, color=colours)
    axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios.values()], padding=4)
    for row in range(len(ratios)):
        axes.text(0.5, row, "decoding", ha="center", va="center", fontsize=8)
    axes.invert_yaxis()
    axes.set_xlim(0, 1.12 * max(ratios.values()))
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("CPU for each further frame, in multiples of decoding the same video")
    axes.set_title(title, loc="left")
    figure.savefig(path, dpi=110)
