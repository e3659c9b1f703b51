"""Explaining and scoring with EBMs that interpret fitted, beside shap and interpret."""

import json
import pickle
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
from common import (
    FOLDER,
    ROOT,
    SUPPORT2,
    best_of_three,
    cli,
    in_studio,
    native,
    peak_megabytes,
    report,
    run,
    timed,
)
from training import REFERENCE, inputs_of, peer_ebm

PATIENTS = 40
PATIENTS_FOR_SHAP = 6
BACKGROUND = 25


def reference_ensemble(train: pd.DataFrame) -> list[Any]:
    """100 EBMs, each with its own bins. They are kept between runs."""
    saved = FOLDER / "reference.pkl"
    if not saved.exists():
        members = []
        variations = np.random.default_rng(1).lognormal(0, 0.3, (100, 3))
        for seed, (rate, bins, pair_bins) in enumerate(variations):
            own = {"learning_rate": 0.015 * rate, "pairs": 5 + seed % 10, "min_leaf": 2 + seed % 8}
            own |= {"max_bins": round(256 * bins), "max_pair_bins": round(32 * pair_bins)}
            members.append(peer_ebm(REFERENCE | own, seed, train))
        saved.write_bytes(pickle.dumps(members))
    members = list(pickle.loads(saved.read_bytes()))
    import_members(members, FOLDER)
    return members


def import_members(members: list[Any], folder: Path) -> None:
    files = [folder / f"member{index}.json" for index in range(len(members))]
    for member, file in zip(members, files, strict=True):
        member.to_json(file, detail="minimal", indent=None)
    model = folder / "reference.rgm"
    cli("import", *files, "--data", folder / "train.csv", "--combine", "max", "-o", model)


def max_risk(members: list[Any], rows: Any) -> Any:
    return np.max([member.predict_proba(rows)[:, 1] for member in members], axis=0)


def bench_explaining(name: str, members: list[Any], folder: Path) -> None:
    test, train = (inputs_of(pd.read_csv(folder / f"{it}.csv")) for it in ("test", "train"))
    patients = test.sample(PATIENTS, random_state=1)
    background = train.sample(BACKGROUND, random_state=1)
    patients.to_csv(folder / "patients.csv", index=False)
    background.to_csv(folder / "background.csv", index=False)

    def predict(rows: Any) -> Any:
        return max_risk(members, pd.DataFrame(rows, columns=test.columns).astype(test.dtypes))

    explainer = shap.KernelExplainer(predict, background)
    seconds, values = timed(explainer.shap_values, patients[:PATIENTS_FOR_SHAP], silent=True)
    peer, ours = seconds / PATIENTS_FOR_SHAP, native("explain", folder=folder)
    own = pd.DataFrame(ours["values"], columns=ours["inputs"])
    gap = np.abs(own[test.columns][:PATIENTS_FOR_SHAP] - values).max(axis=None)
    remark = f"shap is up to {gap:.3f} from ours"
    report(f"Explain {name}, native", peer, statistics.mean(ours["seconds"]), remark)

    (folder / "rows.json").write_text(json.dumps(ours["rows"]))
    page = json.loads(run("node", "tests/browser/bench-explain.js", folder))
    remark = f"within {np.abs(own.to_numpy() - page['values']).max():.0e} of native"
    remark += f"; the median is {statistics.median(page['seconds']) * 1e3:.1f} ms"
    report(f"Explain {name}, Chromium", peer, statistics.mean(page["seconds"]), remark)

    as_json = patients.to_json(orient="records")
    package = json.loads(run("node", "tests/bench/package.js", folder / "browser.rgm", as_json))
    report(f"Explain {name}, npm", peer, package["explain"])
    one = best_of_three(max_risk, members, patients[:1])[0]
    report(f"Score one patient, {name}, npm", one, package["predict"])


def resampled(table: pd.DataFrame, rows: int) -> Path:
    """Each column is drawn by itself, so that no row is one that the model has seen."""
    rng, path = np.random.default_rng(rows), FOLDER / "scored.csv"
    columns = {name: rng.choice(values, rows) for name, values in inputs_of(table).items()}
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def bench_predicting(members: list[Any]) -> None:
    """On SUPPORT with its own blanks. interpret gives no ranges."""
    shipped, inputs = ROOT / "assets/models/support2.rgm", members[0].feature_names_in_
    data = FOLDER / "with-blanks.csv"
    # The shipped model refuses a row that has an impossible albumin.
    pd.read_csv(SUPPORT2).query("not alb > 7").to_csv(data, index=False)
    theirs, risks = best_of_three(lambda: max_risk(members, pd.read_csv(data)[inputs]))
    for name, model in {"shipped": shipped, "reference": FOLDER / "reference.rgm"}.items():
        ours, _ = best_of_three(cli, "predict", model, data)
        report(f"Predict with ranges, the {name} model, CLI", theirs, ours)
    each = best_of_three(cli, "predict", shipped, data, "--explain")[0] / len(risks)
    print(f"| Predict and explain one row, the shipped model, CLI | | {each * 1e3:.2f} ms | | |")


def bench_scoring(members: list[Any], train: pd.DataFrame) -> None:
    model = FOLDER / "reference.rgm"
    for rows in (300, 9000, 90_000):
        data = resampled(train, rows)
        theirs, risks = timed(lambda path: max_risk(members, pd.read_csv(path)), data)
        ours, _ = best_of_three(cli, "predict", model, data, "--risk-only")
        gap = np.abs(risks - pd.read_csv(FOLDER / "stdout")["risk"]).max()
        report(f"Score {rows:,} rows, CLI", theirs, ours, f"within {gap:.0e}")
        report(
            f"Score {rows:,} rows, Chromium", theirs, in_studio("score", data, model)["seconds"][0]
        )
    command = ("predict", model, resampled(train, 1_000_000), "--risk-only")
    seconds, megabytes = timed(peak_megabytes, *command)
    print(f"| Score 1,000,000 rows, CLI, all threads | | {seconds:.1f} s | | {megabytes:.0f} MB |")
    seconds, megabytes = timed(peak_megabytes, *command, "-o", FOLDER / "scored.xlsx")
    print(f"| The same into a workbook | | {seconds:.1f} s | | {megabytes:.0f} MB |")
