"""Real datasets for the accuracy benchmarks: a folder of .npz files, and draws from them.

Each file holds `X`, `y` (1 for the class to use as the minority) and, optionally, a `scale` that
multiplies X.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Features = NDArray[np.float64]
Labels = NDArray[np.int_]


def load_folder(folder: Path) -> dict[str, tuple[Features, Labels]]:
    datasets = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as arrays:
            X = arrays["X"].astype(float) * arrays.get("scale", 1.0)
            datasets[path.stem] = X, arrays["y"].astype(int)
    if not datasets:
        raise SystemExit(f"No .npz files in {folder}.")
    return datasets


def draw(
    X: Features, y: Labels, n_minority: int, n_majority: int, rng: np.random.Generator
) -> tuple[Features, Labels, Features, Labels]:
    """Training rows and labels, then the other rows and labels as the test set."""
    training = np.zeros(len(y), dtype=bool)
    for label, count in ((1, n_minority), (0, n_majority)):
        training[rng.choice(np.flatnonzero(y == label), count, replace=False)] = True
    return X[training], y[training], X[~training], y[~training]
