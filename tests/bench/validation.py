"""A full validation, beside scikit-learn, statsmodels and dcurves for the same measures."""

import json
import sys
from typing import Any

import numpy as np
import pandas as pd
from common import FOLDER, best_of_three, cli, report, survival_python

ROWS = 40_000
COHORT = FOLDER / "external.csv"


def write_files() -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 2)).round(3), columns=["a", "b"])
    table["older"] = (1 / (1 + np.exp(2.5 - table["a"]))).round(4)
    table["centre"] = rng.integers(0, 16, ROWS)
    table["died"] = 1 * (rng.random(ROWS) < 1 / (1 + np.exp(3 - table["a"] - table["b"])))
    table.to_csv(COHORT, index=False)
    typical = "typical a = 0 (-4 to 4)\ntypical b = 0 (-4 to 4)"
    (FOLDER / "external.txt").write_text(f"log-odds = -3 + a + b\n{typical}")
    cli("import", FOLDER / "external.txt", "-o", FOLDER / "external.rgm")


def validate_in_python() -> dict[str, Any]:
    """It leaves out the intervals for which these libraries have no formula."""
    import statsmodels.formula.api as smf
    from dcurves import dca
    from sklearn import metrics
    from statsmodels.stats.meta_analysis import combine_effects

    def measure(rows: pd.DataFrame) -> list[float]:
        line = smf.logit("died ~ log_odds", rows).fit(disp=0)
        smf.logit("died ~ 1", rows, offset=rows["log_odds"]).fit(disp=0)
        scores = (metrics.roc_auc_score, metrics.brier_score_loss, metrics.average_precision_score)
        slope = [line.params["log_odds"], line.bse["log_odds"] ** 2]
        return slope + [score(rows["died"], rows["risk"]) for score in scores]

    table = (
        pd.read_csv(COHORT).eval("log_odds = -3 + a + b").eval("risk = 1 / (1 + exp(-log_odds))")
    )
    smf.logit("died ~ cr(log_odds, df=5) - 1", table).fit(disp=0).predict()
    thresholds = np.arange(0.01, 0.6, 0.01)
    dca(data=table, outcome="died", modelnames=["risk", "older"], thresholds=thresholds)
    measure(table.assign(risk=table["older"]))
    by_centre = np.array([measure(rows) for _, rows in table.groupby("centre")])
    combine_effects(by_centre[:, 0], by_centre[:, 1])
    return {"auc": measure(table)[2]}


def bench_validation() -> None:
    write_files()
    theirs = survival_python(__file__)
    flags = ("--outcome=died", "--against=older", "--by=centre", "--json")
    seconds, _ = best_of_three(cli, "validate", FOLDER / "external.rgm", COHORT, *flags)
    auc = json.loads((FOLDER / "stdout").read_text())["auc"]["estimate"]
    remark = f"AUC {auc:.6f}; {theirs['auc']:.6f}"
    report(f"Validate {ROWS:,} patients, CLI", theirs["seconds"], seconds, remark)


if __name__ == "__main__":
    took, result = best_of_three(validate_in_python)
    json.dump({"seconds": took, **result}, sys.stdout)
