"""Invented cohorts of other shapes than anything was tuned on."""

from pathlib import Path

import numpy as np
import pandas as pd
from common import FOLDER, best_of_three, cli, in_studio, peak_megabytes, report, timed
from ensembles import bench_explaining, import_members
from sklearn.datasets import make_classification
from training import CALCULATOR, OUTCOME, bench_member

SHAPES = [(300, 5), (300, 40), (9000, 15), (9000, 120), (90_000, 15), (90_000, 40)]
WORKBOOKS = [(300, 40), (9000, 15), (90_000, 15)]
HELD_OUT = 3000
# Studio is told of as many as it ever uses, so that its memory is the most at its defaults.
CORES = 8


def cohort(rows: int, inputs: int) -> Path:
    """A folder of train.csv and test.csv: a category, and numbers with up to three decimals."""
    numbers, events = make_classification(
        rows + HELD_OUT,
        inputs,
        n_informative=inputs // 2,
        weights=[0.8],
        flip_y=0.2,
        random_state=rows + inputs,
    )
    table = pd.DataFrame(
        {f"x{at}": (50 + 9 * values).round(at % 4) for at, values in enumerate(numbers.T)}
    )
    table["x0"] = np.array(["east", "north", "south", "west"])[pd.qcut(numbers[:, 0], 4).codes]
    table["outcome"] = events
    folder = FOLDER / f"{rows}x{inputs}"
    folder.mkdir(exist_ok=True)
    table[:rows].to_csv(folder / "train.csv", index=False)
    table[rows:].to_csv(folder / "test.csv", index=False)
    return folder


def bench_reading() -> None:
    for rows, inputs in SHAPES:
        text = cohort(rows, inputs) / "train.csv"
        files = {"CSV": (text, best_of_three(pd.read_csv, text)[0])}
        if (rows, inputs) in WORKBOOKS:
            workbook = text.with_suffix(".xlsx")
            if not workbook.exists():
                pd.read_csv(text).to_excel(workbook, index=False)
            files["XLSX"] = workbook, timed(pd.read_excel, workbook)[0]
        for kind, (file, theirs) in files.items():
            job = f"Read {kind}, {rows:,} × {inputs}"
            report(f"{job}, CLI", theirs, best_of_three(cli, "describe", file)[0])
            read, reviewed = in_studio("read", file)["seconds"]
            report(f"{job}, Chromium", theirs, reviewed, f"cells read in {read * 1e3:,.0f} ms")


def bench_shapes() -> None:
    for rows, inputs in SHAPES:
        name, folder = f"{rows:,} × {inputs}", cohort(rows, inputs)
        members = bench_member(name, folder, CALCULATOR, 3 if rows < 90_000 else 1)
        if rows < 90_000:
            import_members(members, folder)
            bench_explaining(f"three members, {name}", members, folder)


def bench_growth() -> None:
    """The whole recipe with ten members, since each further one only repeats the work."""
    recipe = FOLDER / "ten.toml"
    recipe.write_text(f"{OUTCOME}ensemble.members = 10")
    for rows in (9000, 90_000):
        data = cohort(rows, 40) / "train.csv"
        command = ("train", data, "--recipe", recipe, "-o", FOLDER / "ten.rgm")
        page = in_studio("train", data, recipe.read_text(), CORES)
        runs = {
            "CLI": timed(peak_megabytes, *command),
            "Chromium": (page["seconds"][0], page["megabytes"]),
        }
        for place, (seconds, megabytes) in runs.items():
            job = f"Ten members, {rows:,} × 40, all threads, {place}"
            print(f"| {job} | | {seconds:.1f} s | | {megabytes:.0f} MB |", flush=True)


def bench_tenfold() -> None:
    """How much longer each job takes on a table with ten times the rows, columns or levels."""

    def train(inputs: int) -> float:
        data = cohort(2000, inputs) / "train.csv"
        return timed(cli, "train", data, "--outcome", "outcome", "-o", FOLDER / "wide.rgm")[0]

    def impute(rows: int) -> float:
        table, data = pd.read_csv(cohort(rows, 15) / "train.csv"), FOLDER / "blanks.csv"
        table.mask(np.random.default_rng(0).random(table.shape) < 0.05).to_csv(data, index=False)
        return timed(cli, "impute", data)[0]

    def describe(levels: int) -> float:
        table, data = pd.read_csv(cohort(9000, 15) / "train.csv"), FOLDER / "centres.csv"
        centres = np.random.default_rng(0).integers(levels, size=len(table))
        table.assign(centre=[f"c{centre}" for centre in centres]).to_csv(data, index=False)
        return best_of_three(cli, "describe", data, "--by", "outcome")[0]

    def kdigo(hours: int) -> float:
        return best_of_three(cli, "kdigo", write_stays(hours))[0]

    for job, size, unit in (
        (train, 100, "columns"),
        (impute, 9000, "rows"),
        (describe, 25, "levels"),
        (kdigo, 240, "hours"),
    ):
        small, large = job(size), job(10 * size)
        name = f"{job.__name__}, {10 * size:,} {unit}"
        print(f"| {name} | | {large:.2f} s | | {small:.2f} s for a tenth |", flush=True)

    data, model, patient = cohort(2000, 100) / "train.csv", FOLDER / "wide.rgm", FOLDER / "one.csv"
    cli("train", data, "--outcome", "outcome", "--model", "logistic", "-o", model)
    pd.read_csv(data, nrows=1).to_csv(patient, index=False)
    seconds, megabytes = timed(peak_megabytes, "explain", model, patient, "--samples", 1 << 20)
    print(f"| Explain 100 inputs from 2²⁰ samples | | {seconds:.1f} s | | {megabytes:.0f} MB |")


def write_stays(hours: int) -> Path:
    """100 stays, with urine measured each hour, creatinine each sixth, and weight once."""
    rng, path = np.random.default_rng(0), FOLDER / "stays.csv"
    stay = pd.concat(
        pd.DataFrame({"hour": range(0, hours, step), "measure": measure, "value": usual})
        for measure, step, usual in (("urine", 1, 60), ("creatinine", 6, 1), ("weight", hours, 75))
    )
    table = pd.concat(stay.assign(patient=patient) for patient in range(100))
    table["value"] = (table["value"] * rng.lognormal(0, 0.2, len(table))).round(2)
    table.to_csv(path, index=False)
    return path
