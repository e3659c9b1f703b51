"""EBMs beside interpret's at the same settings: single members, and the whole recipe."""

import json
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import FOLDER, cli, in_studio, native, report, timed
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, train_test_split

OUTCOME = "outcome = { column = 'outcome', positive = ['1'] }\n"
MEMBERS = 100
# interpret's name for each of our settings.
SETTING_NAMES = {
    "max_bins": "max_bins",
    "max_pair_bins": "max_interaction_bins",
    "pairs": "interactions",
    "outer_bags": "outer_bags",
    "learning_rate": "learning_rate",
    "smoothing_rounds": "smoothing_rounds",
    "pair_smoothing_rounds": "interaction_smoothing_rounds",
    "max_rounds": "max_rounds",
    "patience": "early_stopping_rounds",
    "min_leaf": "min_samples_leaf",
}


def settings_of(*values: float) -> dict[str, Any]:
    return dict(zip(SETTING_NAMES, values, strict=True))


CALCULATOR = settings_of(64, 16, 8, 1, 0.08, 150, 60, 5000, 30, 10)
REFERENCE = settings_of(256, 32, 10, 1, 0.015, 75, 75, 50_000, 100, 4)
DEFAULTS = settings_of(1024, 64, 45, 14, 0.015, 75, 75, 50_000, 100, 4)


def peer_ebm(settings: dict[str, Any], seed: int, table: pd.DataFrame) -> Any:
    options = {SETTING_NAMES[key]: value for key, value in settings.items()}
    peer = ExplainableBoostingClassifier(n_jobs=1, random_state=seed, **options)
    return peer.fit(inputs_of(table), table["outcome"])


def inputs_of(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="outcome")


def bench_member(name: str, folder: Path, settings: dict[str, Any], seeds: int) -> list[Any]:
    """On a folder's train.csv and test.csv. Returns the peer's models."""
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    times, peers = zip(
        *(timed(peer_ebm, settings, seed, train) for seed in range(seeds)), strict=True
    )
    loss = np.mean([log_loss(test["outcome"], it.predict_proba(inputs_of(test))) for it in peers])
    runs = [native("train", json.dumps(settings), seed, folder=folder) for seed in range(seeds)]
    ours, own_loss = (np.mean([it[key] for it in runs]) for key in ("seconds", "log_loss"))
    theirs = statistics.mean(times)
    report(f"Train {name}, native", theirs, ours, f"log loss {own_loss:.4f}; {loss:.4f}")

    stated = "".join(f"ebm.{key} = {value}\n" for key, value in settings.items())
    recipe = f"{OUTCOME}{stated}selection.outer_bags = {settings['outer_bags']}\n"
    page = [
        in_studio("member", folder / "train.csv", f"{recipe}seed = {it}") for it in range(seeds)
    ]
    first, *later = np.mean([it["seconds"] for it in page], axis=0)
    remark = f"a new worker's first takes {first * 1e3:,.0f} ms"
    report(f"Train {name}, Chromium", theirs, np.mean(later), remark)
    return list(peers)


def peer_members(table: pd.DataFrame) -> list[Any]:
    """With the recipe's variations."""

    def varied(factors: Any) -> dict[str, Any]:
        names = ("pairs", "smoothing_rounds", "pair_smoothing_rounds", "min_leaf")
        counts = {key: round(CALCULATOR[key] * by) for key, by in zip(names, factors, strict=False)}
        return CALCULATOR | counts | {"learning_rate": CALCULATOR["learning_rate"] * factors[4]}

    variations = np.random.default_rng(0).lognormal(0, 0.3, (MEMBERS, 5))
    return [peer_ebm(varied(factors), seed, table) for seed, factors in enumerate(variations)]


def peer_recipe(train: pd.DataFrame, test: pd.DataFrame) -> Any:
    """The same system in interpret: an EBM to choose inputs by and the members, in each fold and on
    everyone, and a trial of each member. Returns the calibrated maximum's risks for `test`."""

    def maximum(rows: pd.DataFrame, held: pd.DataFrame) -> Any:
        peer_ebm(CALCULATOR | {"outer_bags": 8}, 0, rows)
        return np.max([it.decision_function(inputs_of(held)) for it in peer_members(rows)], axis=0)

    scores = np.zeros(len(train))
    for kept, held in StratifiedKFold(shuffle=True, random_state=0).split(train, train["outcome"]):
        scores[held] = maximum(train.iloc[kept], train.iloc[held])
    peer_members(train_test_split(train, stratify=train["outcome"], random_state=0)[0])
    platt = LogisticRegression(C=np.inf).fit(scores[:, None], train["outcome"])
    return platt.predict_proba(maximum(train, test)[:, None])[:, 1]


def bench_recipe(train: pd.DataFrame, test: pd.DataFrame) -> None:
    theirs, risks = timed(peer_recipe, train, test)
    data, model = FOLDER / "train.csv", FOLDER / "recipe.rgm"
    command = ("train", data, "--outcome", "outcome", "-o", model)
    by_threads = [timed(cli, *command, threads=count)[0] for count in (1, 2)]
    cli("predict", model, FOLDER / "test.csv", "--risk-only")
    own, other = (
        log_loss(test["outcome"], it) for it in (pd.read_csv(FOLDER / "stdout")["risk"], risks)
    )
    by_workers = [in_studio("train", data, OUTCOME, count)["seconds"][0] for count in (1, 2)]
    for place, (one, two) in {"CLI": by_threads, "Chromium": by_workers}.items():
        remark = f"log loss {own:.4f}; {other:.4f}. Two threads: {one / two:.2f}x"
        report(f"The 100-member recipe, {place}", theirs, one, remark)
