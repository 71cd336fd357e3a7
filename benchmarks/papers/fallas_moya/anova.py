"""The analysis of variance of the thesis's section 4.3, beside its Table 4.2."""

from typing import NamedTuple

import pandas as pd
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from benchmarks.papers.fallas_moya.design import TECHNIQUES
from benchmarks.table import Cell, Table
from hebbtrack_models.arrays import Doubles

FORMULA = "osr ~ technique * size * occlusion * scenario"
"""Size and occlusion are numbers, with one degree of freedom each, as they are in Table 4.2."""


class Published(NamedTuple):
    sum_of_squares: str
    f: str = ""
    p: str = ""


THESIS = {
    "technique": Published("0.96", "4.97", "0.0022"),
    "size": Published("0.03", "0.54", "0.4623"),
    "occlusion": Published("0.51", "8.02", "0.0049"),
    "scenario": Published("0.16", "2.50", "0.1148"),
    "technique:size": Published("0.41", "2.12", "0.0970"),
    "technique:occlusion": Published("1.44", "7.49", "7.15e-05"),
    "size:occlusion": Published("0.01", "0.11", "0.7369"),
    "technique:scenario": Published("0.31", "1.62", "0.1840"),
    "size:scenario": Published("0.06", "0.95", "0.3303"),
    "occlusion:scenario": Published("0.08", "1.20", "0.2746"),
    "technique:size:occlusion": Published("0.06", "0.33", "0.8012"),
    "technique:size:scenario": Published("0.20", "1.05", "0.3695"),
    "technique:occlusion:scenario": Published("0.06", "0.30", "0.8247"),
    "size:occlusion:scenario": Published("0.03", "0.40", "0.5255"),
    "technique:size:occlusion:scenario": Published("0.06", "0.30", "0.8256"),
    "Residual": Published("22.57"),
}


class Analysis(NamedTuple):
    terms: pd.DataFrame
    """With statsmodels' columns, and the rows of `THESIS`."""
    fitted: Doubles
    residuals: Doubles
    standardised_residuals: Doubles


def analyse(runs: pd.DataFrame) -> Analysis:
    """Of the thesis's four techniques alone, with sequential sums of squares as in R."""
    model = ols(FORMULA, runs[runs["technique"].isin(TECHNIQUES)]).fit()
    standardised = model.get_influence().resid_studentized_internal
    return Analysis(
        anova_lm(model).loc[list(THESIS)], model.fittedvalues.to_numpy(), model.resid.to_numpy(), standardised
    )


def anova_table(analysis: Analysis) -> Table:
    rows: list[tuple[Cell, ...]] = []
    figures = analysis.terms[["df", "sum_sq", "mean_sq", "F", "PR(>F)"]].to_numpy()
    for (term, published), (freedom, squares, mean_square, f, p) in zip(THESIS.items(), figures, strict=True):
        test = (f"{f:.2f}", f"{p:.2g}") if published.f else ("", "")
        rows.append((term, int(freedom), f"{squares:.2f}", f"{mean_square:.3f}", *test, *published))
    columns = ("Term", "Df", "Sum Sq", "Mean Sq", "F", "p", "Thesis: Sum Sq", "Thesis: F", "Thesis: p")
    note = f"{len(analysis.fitted)} runs. Those of a replica are not independent, so read the p values as a guide."
    return Table("Fallas Moya: analysis of variance of the OSR", columns, rows, note)
