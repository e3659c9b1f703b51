"""Statistical packages' files, beside pyreadstat and pandas."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyreadstat
from common import best_of_three, cli, in_studio, report
from scale import cohort

INPUTS = 40
READERS: dict[str, list[Callable[[Path], object]]] = {
    "sav": [pyreadstat.read_sav],
    "dta": [pyreadstat.read_dta, pd.read_stata],
    "sas7bdat": [pyreadstat.read_sas7bdat, pd.read_sas],
    "xpt": [pyreadstat.read_xport, pd.read_sas],
    "parquet": [lambda path: pd.read_parquet(path, use_threads=False)],
    "csv.gz": [pd.read_csv],
}


def write_files(rows: int) -> Path:
    folder = cohort(rows, INPUTS)
    table = pd.read_csv(folder / "train.csv")
    pyreadstat.write_sav(table, folder / "train.sav", row_compress=True)
    pyreadstat.write_dta(table, folder / "train.dta")
    pyreadstat.write_xport(table, folder / "train.xpt", file_format_version=5)
    table.to_parquet(folder / "train.parquet")
    table.to_csv(folder / "train.csv.gz", index=False)
    convert = ["readstat", "-f", folder / "train.dta", folder / "train.sas7bdat"]
    subprocess.run([str(word) for word in convert], check=True, capture_output=True)
    return folder


def bench_datasets() -> None:
    """Against the faster of the two libraries, where both read a format."""
    for rows in (1000, 100_000):
        folder = write_files(rows)
        for kind, readers in READERS.items():
            file, job = folder / f"train.{kind}", f"Read {kind}, {rows:,} rows"
            times = [best_of_three(read, file)[0] for read in readers]
            each = ", ".join(f"{time * 1e3:,.0f} ms" for time in times)
            report(f"{job}, CLI", min(times), best_of_three(cli, "describe", file)[0], each)
            report(f"{job}, Chromium", min(times), in_studio("read", file)["seconds"][1])
