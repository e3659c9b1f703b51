"""Times riskglass beside its Python peers, on one thread. Run it with `cargo xtask bench`."""

import argparse
import functools
import json
import statistics
import warnings
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from accuracy import bench_accuracy
from cohort import bench_cohort
from common import FOLDER, INPUTS, SUPPORT2, run
from datasets import bench_datasets
from ensembles import bench_explaining, bench_predicting, bench_scoring, reference_ensemble
from hazards import bench_cox
from imported import bench_interfaces, bench_sampling, bench_trees
from learners import bench_learners
from scale import bench_growth, bench_reading, bench_shapes, bench_tenfold
from threadpoolctl import threadpool_limits
from training import CALCULATOR, DEFAULTS, REFERENCE, bench_member, bench_recipe
from validation import bench_validation


def write_tables() -> tuple[pd.DataFrame, pd.DataFrame]:
    """SUPPORT2 with its blanks filled; every fourth row is held out."""
    cohort = pd.read_csv(SUPPORT2)
    table = cohort[INPUTS].fillna(cohort[INPUTS].mean(numeric_only=True)).round(4)
    table["outcome"] = cohort["hospdead"]
    test = table.iloc[::4]
    train = table.drop(test.index)
    FOLDER.mkdir(parents=True, exist_ok=True)
    train.to_csv(FOLDER / "train.csv", index=False)
    test.to_csv(FOLDER / "test.csv", index=False)
    return train, test


def bench_typing() -> None:
    for model in ("support2.rgm", "support-survival.rgm"):
        print(model)
        time_typing(model)


def time_typing(model: str) -> None:
    page = json.loads(run("node", "tests/browser/bench-typing.js", model))
    for name, times in page["keystrokes"].items():
        median, worst = statistics.median(times), max(times)
        print(f"Keystroke to redraw, {name}: median {median:.1f} ms, worst {worst:.1f} ms")
    for name, tasks in page["longTasks"].items():
        print(f"Main-thread tasks over 50 ms, {name}: {tasks or 'none'}")


def bench_loading() -> None:
    for encoding, visits in json.loads(run("node", "tests/browser/bench-loading.js")).items():
        seconds, size = statistics.median(it["seconds"] for it in visits), visits[0]["bytes"] / 1e3
        print(f"| First risk on a slow phone, {encoding} | | {seconds:.1f} s | | {size:.0f} KB |")


def run_simulations() -> None:
    """The long runs of the tests that simulate cohorts. Each prints its figures."""
    print(run("cargo", "test", "--test", "study", "--", "--ignored", "--nocapture"))


def main() -> None:
    train, test = write_tables()
    members = functools.cache(lambda: reference_ensemble(train))

    def on_cohorts(bench: Callable[[Path, str, list[str]], None]) -> None:
        for path, outcome, *left_out in args.cohort or [[SUPPORT2, "hospdead"]]:
            bench(Path(path), outcome, left_out)

    jobs: dict[str, Callable[[], object]] = {
        "accuracy": lambda: on_cohorts(bench_accuracy),
        "explain": lambda: bench_explaining("the reference ensemble", members(), FOLDER),
        "score": lambda: bench_scoring(members(), train),
        "predict": lambda: bench_predicting(members()),
        "load": bench_loading,
        "recipe": lambda: bench_recipe(train, test),
        "member": lambda: bench_member("a `calculator` member", FOLDER, CALCULATOR, 5),
        "reference": lambda: bench_member("a reference member", FOLDER, REFERENCE, 5),
        "defaults": lambda: bench_member("at interpret's defaults", FOLDER, DEFAULTS, 1),
        "read": bench_reading,
        "datasets": bench_datasets,
        "shapes": bench_shapes,
        "growth": bench_growth,
        "tenfold": bench_tenfold,
        "trees": lambda: bench_trees(train, test),
        "sampled": bench_sampling,
        "cohort": lambda: on_cohorts(bench_cohort),
        "interfaces": lambda: bench_interfaces(train, test),
        "learners": lambda: on_cohorts(bench_learners),
        "cox": bench_cox,
        "validation": bench_validation,
        "type": bench_typing,
        "simulations": run_simulations,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(jobs), action="append")
    parser.add_argument("--cohort", nargs="+", action="append", metavar="FILE OUTCOME [LEFT_OUT]")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", message=".*JSON.*")
    print("| Job | Peer | riskglass | Ratio | Ours; the peer's |\n|---|--:|--:|--:|---|")
    with threadpool_limits(1), pd.option_context("mode.max_threads", 1):
        for job in args.only or jobs:
            jobs[job]()


if __name__ == "__main__":
    main()
