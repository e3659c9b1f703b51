"""Cox regression beside lifelines, which runs in an environment of its own."""

import json
import sys

import numpy as np
import pandas as pd
from common import FOLDER, best_of_three, native, report, survival_python

COLUMNS = 15


def write_cohort(rows: int) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, COLUMNS)).round(3)).add_prefix("x")
    event = rng.exponential(2000 / np.exp(table @ np.linspace(-0.3, 0.3, COLUMNS)))
    leaving = rng.uniform(0, 3000, rows)
    table["days"], table["event"] = np.ceil(np.minimum(event, leaving)), 1 * (event <= leaving)
    table.to_csv(FOLDER / "followed.csv", index=False)


def time_lifelines() -> None:
    from lifelines import CoxPHFitter

    table = pd.read_csv(FOLDER / "followed.csv")
    seconds, fit = best_of_three(CoxPHFitter().fit, table, "days", "event")
    json.dump({"seconds": seconds, "slopes": list(fit.params_)}, sys.stdout)


def bench_cox() -> None:
    """Both fit straight lines with no penalty, and compute standard errors and a baseline."""
    for rows in (5000, 100_000):
        write_cohort(rows)
        theirs, ours = survival_python(__file__), native("cox")
        gap = np.abs(np.subtract(theirs["slopes"], ours["slopes"])).max()
        job = f"Cox regression, {rows:,} rows"
        report(job, theirs["seconds"], ours["seconds"], f"slopes within {gap:.0e}")


if __name__ == "__main__":
    time_lifelines()
