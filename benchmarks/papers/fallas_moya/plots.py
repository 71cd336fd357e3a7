"""The plots of the thesis's section 4.3. None holds a pixel of the footage."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from statsmodels.graphics.gofplots import qqplot

from benchmarks.papers.fallas_moya.anova import Analysis
from benchmarks.papers.fallas_moya.design import OCCLUSIONS_PERCENT, SCENARIOS, TECHNIQUES

SIZE_INCHES = (10, 4)
DOTS_PER_INCH = 80
OSR_LIMITS = (-0.03, 1.03)


def draw_residuals(analysis: Analysis, path: Path) -> None:
    """Figures 4.4 and 4.5."""
    figure = _figure()
    quantiles, spread = figure.subplots(1, 2)
    qqplot(analysis.standardised_residuals, line="45", ax=quantiles, markersize=3)
    quantiles.set(title="Normal Q-Q", xlabel="Theoretical quantile", ylabel="Standardised residual")
    spread.scatter(analysis.fitted, analysis.residuals, s=9)
    spread.axhline(0, color="red")
    spread.set(title="Residuals against fitted values", xlabel="Fitted OSR", ylabel="Residual")
    figure.savefig(path)


def draw_boxes(runs: pd.DataFrame, path: Path) -> None:
    """Figures 4.6 and 4.7."""
    figure = _figure()
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    four = runs[runs["technique"].isin(TECHNIQUES)]
    for axes, chosen, factor in ((left, runs, "technique"), (right, four, "occlusion")):
        levels, rates = zip(*chosen.groupby(factor, sort=False)["osr"], strict=True)
        axes.boxplot(rates, tick_labels=[str(level).replace(", ", ",\n") for level in levels])
    left.set(title="By technique", ylabel="OSR", ylim=OSR_LIMITS)
    right.set(title="By occlusion, for the thesis's four", xlabel="Occlusion (%)")
    figure.savefig(path)


def draw_interaction(runs: pd.DataFrame, path: Path) -> None:
    """Figure 4.8, and the same for each scenario."""
    figure = _figure()
    panels = {"Both scenarios": runs, **{name.title(): runs[runs["scenario"] == name] for name in SCENARIOS}}
    all_axes = figure.subplots(1, len(panels), sharey=True)
    for axes, (title, chosen) in zip(all_axes, panels.items(), strict=True):
        for name, own in chosen.groupby("technique", sort=False):
            axes.plot(own.groupby("occlusion")["osr"].mean(), "o-" if name in TECHNIQUES else "s--", label=name)
        axes.set(title=title, xlabel="Occlusion (%)", xticks=OCCLUSIONS_PERCENT)
    all_axes[0].set(ylabel="Mean OSR", ylim=OSR_LIMITS)
    handles, names = all_axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=len(names))
    figure.savefig(path)


def _figure() -> Figure:
    return Figure(SIZE_INCHES, DOTS_PER_INCH, layout="constrained")
