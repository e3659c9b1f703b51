"""The default model's held-out log loss beside a ridge regression on splines of every candidate."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import FOLDER, cli
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.preprocessing import SplineTransformer, StandardScaler

SIZES = (300, 500, 2000, 4000)
SEEDS = (1, 2, 3)
MOST_TESTED = 10_000
FEWEST_TESTED = 300
GOOD_SLOPES = (0.75, 1.33)


def spline_ridge(inputs: pd.DataFrame, events: Any, size: int) -> Any:
    """Learns from the first `size` rows, and returns the risks of the others."""
    columns = pd.get_dummies(inputs, dtype=float)
    columns = columns.loc[:, columns[:size].nunique() > 1]
    columns = columns.fillna(columns[:size].median())
    numbers = columns.columns[columns[:size].nunique() > 6]
    low, high = (columns[:size][numbers].quantile(share) for share in (0.005, 0.995))
    columns[numbers] = columns[numbers].clip(low, high, axis=1)
    splines = SplineTransformer(n_knots=4, degree=2, knots="quantile").fit(columns[:size][numbers])
    scaled = StandardScaler().fit(columns[:size]).transform(columns)
    terms = np.hstack([scaled, 3 * splines.transform(columns[numbers])])
    ridge = LogisticRegressionCV(
        Cs=np.logspace(-3, 0, 7),
        l1_ratios=(0,),
        scoring="neg_log_loss",
        max_iter=2000,
        use_legacy_attributes=False,
    )
    return ridge.fit(terms[:size], events[:size]).predict_proba(terms[size:])[:, 1]


def default_model(table: pd.DataFrame, outcome: str, size: int) -> Any:
    """The same for `riskglass train` with no settings."""
    train, test, model = (FOLDER / name for name in ("first.csv", "rest.csv", "accuracy.rgm"))
    table[:size].to_csv(train, index=False)
    rest = table[size:].copy()
    # A level that training never saw would be refused, so it is left blank.
    for name in table.select_dtypes(exclude="number"):
        rest[name] = rest[name].where(rest[name].isin(table[name][:size]))
    rest.to_csv(test, index=False)
    cli("train", train, "--outcome", outcome, "-o", model, threads=2)
    cli("predict", model, test, "--risk-only")
    return pd.read_csv(FOLDER / "stdout")["risk"].to_numpy()


def calibration_slope(events: Any, risks: Any) -> float:
    log_odds = np.log(risks / (1 - risks))
    return float(LogisticRegression(C=np.inf).fit(log_odds[:, None], events).coef_[0, 0])


def bench_accuracy(path: Path, outcome: str, left_out: list[str]) -> None:
    cohort = pd.read_csv(path, na_values="?").drop(columns=left_out).dropna(subset=outcome)
    cohort[outcome] = (cohort[outcome] == cohort[outcome].max()).astype(int)
    for size in (size for size in SIZES if size + FEWEST_TESTED <= len(cohort)):
        losses, slopes = [], []
        for seed in SEEDS:
            table = cohort.sample(frac=1, random_state=seed)[: size + MOST_TESTED]
            events = table[outcome].to_numpy()
            theirs = spline_ridge(table.drop(columns=outcome), events, size)
            ours = default_model(table, outcome, size)
            losses.append([log_loss(events[size:], risks) for risks in (theirs, ours)])
            slopes.append(calibration_slope(events[size:], ours))
        peer, own = np.mean(losses, axis=0)
        worst = max(ours / theirs for theirs, ours in losses)
        good = sum(GOOD_SLOPES[0] <= slope <= GOOD_SLOPES[1] for slope in slopes)
        remark = (
            f"worst seed {worst - 1:+.1%}; slopes {', '.join(f'{it:.2f}' for it in slopes)}, "
            f"{good} within {GOOD_SLOPES[0]} to {GOOD_SLOPES[1]}"
        )
        figures = f"{peer:.4f} | {own:.4f} | {own / peer - 1:+.1%}"
        print(f"| Log loss, {path.stem}, n = {size:,} | {figures} | {remark} |", flush=True)
