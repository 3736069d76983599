"""Real datasets for the accuracy benchmarks, and draws from them.

A folder holds .npz files, each with `X`, `y` (1 for the class to use as the minority) and,
optionally, a `scale` that multiplies X. It may have these folders within it:

    tables/       the public files named in `TABLES`, as they are published
    tabular/      more .npz files of two classes, whose columns are not transformed
    many/         .npz files whose `y` has many classes
    multilabel/   .npz files with a matrix `Y` of 0, 1 and −1 for unknown
    grouped/      .npz files that add `groups`
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from tests.support.held_out import draw as draw

Features = NDArray[np.float64]
Labels = NDArray[np.int_]
Datasets = dict[str, tuple[Features, Labels]]


class Table(NamedTuple):
    file: str
    label: str | None
    """None for the last column of a file with no header."""
    dropped: tuple[str, ...] = ()
    """Patterns of the columns' names."""
    separator: str = ","


_CAUSES = ("TWF", "HDF", "PWF", "OSF", "RNF")
TABLES = {
    "telco": Table("Telco-Customer-Churn.csv", "Churn", ("customerID",)),
    "stroke": Table("healthcare-dataset-stroke-data.csv", "stroke", ("id",)),
    "bank": Table("bank-original.csv", "y", separator=";"),
    "wisconsin": Table("wisc_bc_data.csv", "diagnosis", ("id",)),
    "pima": Table("pima-indians-diabetes.csv", None),
    "oil_spill": Table("oil-spill.csv", None, ("0",)),
    "mammography": Table("mammography.csv", None),
    "default": Table("Default.xlsx", "default", ("Unnamed: 0",)),
    "heart": Table("Heart.csv", "AHD", ("Unnamed: 0",)),
    "heart_failure": Table("heart_failure_clinical_records_dataset.csv", "DEATH_EVENT"),
    "machines": Table("ai4i2020.csv", "Machine_failure", ("UDI", "Product ID", *_CAUSES)),
    "machines_flagged": Table("ai4i2020.csv", "Machine_failure", ("UDI", "Product ID")),
}
RESERVED_TABLES = {
    "card_churn": Table("BankChurners.csv", "Attrition_Flag", ("CLIENTNUM", "Naive_Bayes.*")),
    "home_equity": Table("hmeq.sas7bdat", "BAD"),
    "arrests": Table("toronto_arrests.csv", "released"),
}
RESERVED = {
    "digits_8_or_9",
    "clinc150_minilm_every_fourth",
    "isolet26_audio_every_fourth",
    "goemotions_minilm_15",
    "tox21_morgan_bits_9",
    "tox21_morgan_bits_10",
    "mice_trisomy_proteins_rows",
    "parkinson_replicates_audio_rows",
}


def load_folder(folder: Path) -> Datasets:
    datasets = {name: (X, arrays["y"].astype(int)) for name, X, arrays in _archives(folder)}
    if not datasets:
        raise SystemExit(f"No .npz files in {folder}.")
    return datasets


def load_tables(folder: Path, tables: dict[str, Table] = TABLES) -> Datasets:
    """Unscaled: numbers as they stand, with medians in the gaps, and a column for each word."""
    return {
        name: _table(folder / "tables" / table.file, table)
        for name, table in tables.items()
        if (folder / "tables" / table.file).exists()
    }


def load_derived(folder: Path) -> Datasets:
    """Further problems of two classes, cut from the other kinds of dataset."""
    images, digits = load_digits(return_X_y=True)
    datasets = {"digits_odd": (images, digits % 2), "digits_8_or_9": (images, 1 * (digits >= 8))}
    for name, X, arrays in _archives(folder / "many"):
        datasets[f"{name}_every_fourth"] = X, 1 * (arrays["y"] % 4 == 0)
    for name, X, arrays in _archives(folder / "multilabel"):
        Y = arrays["Y"].astype(int)
        for column in np.argsort(-np.sum(Y == 1, axis=0), kind="stable")[1:7:2]:
            known = Y[:, column] >= 0
            datasets[f"{name}_{column}"] = X[known], Y[known, column]
    for name, X, arrays in _archives(folder / "grouped"):
        datasets[f"{name}_rows"] = X, arrays["y"].astype(int)
    return datasets


def skewed_datasets() -> Datasets:
    """Made up: log-normal features with the minority on either side, and yes/no columns."""
    rng, y = np.random.default_rng(0), np.repeat([1, 0], [4000, 8000])
    flags = np.eye(3)[rng.integers(3, size=len(y))] * (y * (rng.random(len(y)) < 0.96))[:, None]
    return {
        "log_normal_above": (np.exp(rng.standard_normal((len(y), 8)) + 0.8 * y[:, None]), y),
        "log_normal_below": (np.exp(rng.standard_normal((len(y), 8)) - 0.8 * y[:, None]), y),
        "flags": (np.hstack([rng.standard_normal((len(y), 3)) + 0.7 * y[:, None], flags]), y),
    }


def load_families(folder: Path) -> dict[str, Datasets]:
    """Every dataset of two classes. The `reserved` ones play no part in fitting any constant."""
    tables, derived = load_tables(folder), load_derived(folder)
    return {
        "wide": load_folder(folder),
        "tables": tables,
        "scaled": {f"{name}_scaled": (scale(X), y) for name, (X, y) in tables.items()},
        "skewed": skewed_datasets(),
        "derived": {name: data for name, data in derived.items() if name not in RESERVED},
        "reserved": {name: data for name, data in derived.items() if name in RESERVED},
    }


def _archives(folder: Path) -> list[tuple[str, Features, dict[str, Any]]]:
    found = []
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as archive:
            arrays = dict(archive)
        found.append((path.stem, arrays.pop("X").astype(float) * arrays.get("scale", 1.0), arrays))
    return found


def _table(path: Path, table: Table) -> tuple[Features, Labels]:
    if path.suffix == ".xlsx":
        frame = pd.read_excel(path)
    elif path.suffix == ".sas7bdat":
        frame = pd.read_sas(path, encoding="latin-1")
    else:
        header = 0 if table.label else None
        frame = pd.read_csv(path, sep=table.separator, header=header, na_values=" ")
    label = table.label or frame.columns[-1]
    dropped = [name for name in frame if re.fullmatch("|".join(table.dropped), str(name))]
    frame = frame.drop(columns=dropped).dropna(subset=[label])
    labels = frame.pop(label)
    features = pd.get_dummies(frame, drop_first=True).astype(float)
    rarer = labels.value_counts().index[-1]
    return features.fillna(features.median()).to_numpy(), (labels == rarer).to_numpy(dtype=int)
