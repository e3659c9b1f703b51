"""What the benchmark's jobs share."""

import json
import re
import subprocess
import time
import venv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "target" / "bench"
CLI = str(ROOT / "target" / "release" / "riskglass")
SUPPORT2 = ROOT / "assets" / "data" / "support2.csv"
INPUTS = [
    *("dzgroup", "scoma", "age", "hday", "crea", "adls", "hrt", "meanbp"),
    *("alb", "sod", "pafi", "temp", "resp", "bili", "ca"),
]


def timed(work: Callable[..., Any], *args: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*args, **options)
    return time.perf_counter() - start, result


def best_of_three(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    return min((timed(work, *args) for _ in range(3)), key=lambda result: result[0])


def read_cohort(path: Path, outcome: str, left_out: list[str]) -> tuple[pd.DataFrame, Any]:
    """The inputs as numbers, and whether each row has the greater of the outcome's two values."""
    table = pd.read_csv(path, na_values="?").drop(columns=left_out).dropna(subset=outcome)
    outcomes = table.pop(outcome)
    if outcomes.nunique() != 2:
        raise SystemExit(f"{outcome} has {outcomes.nunique()} values; it must have 2")
    return pd.get_dummies(table, dtype=float), (outcomes == outcomes.max()).to_numpy()


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def cli(*args: object, threads: int = 1) -> None:
    """Runs the command line, with its results going to FOLDER / "stdout"."""
    with (FOLDER / "stdout").open("w") as stdout:
        words = [CLI, *map(str, args), f"--threads={threads}"]
        subprocess.run(words, check=True, stdout=stdout, stderr=subprocess.DEVNULL)


def peak_megabytes(*args: object) -> float:
    """Of the command line. Its own `rusage` would count this process's memory too."""
    quiet, peak = subprocess.DEVNULL, 0.0
    with subprocess.Popen([CLI, *map(str, args)], stdout=quiet, stderr=quiet) as child:
        while child.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())
            peak = int(found[1]) / 1024 if found else peak
            time.sleep(0.002)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return peak


def native(job: str, *args: object, folder: Path = FOLDER) -> Any:
    bench = ("cargo", "bench", "--quiet", "--package", "riskglass", "--bench", "native")
    return json.loads(run(*bench, "--", job, folder, *args))


def survival_python(*args: object) -> Any:
    """Runs a script that prints JSON, on one thread, with requirements-survival.txt installed."""
    folder = FOLDER / "survival-python"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    run(folder / "bin/pip", "install", "--quiet", "-r", "tests/requirements-survival.txt")
    return json.loads(run("env", "OMP_NUM_THREADS=1", folder / "bin/python", *args))


def in_studio(job: str, *args: object) -> Any:
    return json.loads(run("node", "tests/browser/bench-studio.js", job, *args))


def report(job: str, theirs: float, ours: float, remark: str = "") -> None:
    times = f"{theirs * 1e3:,.1f} ms | {ours * 1e3:,.1f} ms"
    print(f"| {job} | {times} | {theirs / ours:,.1f}x | {remark} |", flush=True)
