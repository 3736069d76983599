"""Files to read, and the commands that read them."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from typer.testing import CliRunner, Result

from tauwise.tables.formats import read_sheets
from tauwise.tables.sheet import Source
from tauwise_service.cli.main import app


def command(name: str, file: Path, *options: str, label: str = "y") -> Result:
    arguments = [name, str(file), "--label", label, *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def said(name: str, file: Path, *options: str) -> str:
    """What the command prints, on one line."""
    result = command(name, file, *options)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def advice_on(file: Path, *options: str, label: str = "y") -> Any:
    result = command("advise", file, "--json", *options, label=label)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def read_sheet(*source: Any) -> Any:
    return next(read_sheets(Source(*source)))


def written(folder: Path, content: Any) -> Path:
    """Text and bytes as they are, a frame as Parquet and a dict as NPZ, under an awkward name."""
    path = folder / "it's [1]*.data"
    with path.open("wb") as file:
        if isinstance(content, pd.DataFrame):
            content.to_parquet(file)
        elif isinstance(content, dict):
            np.savez_compressed(file, **content)
        else:
            file.write(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(*sheets: Any, **options: Any) -> bytes:
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        for place, frame in enumerate(sheets):
            frame.to_excel(writer, sheet_name=f"sheet {place}", index=False, **options)
    return book.getvalue()


def zipped(members: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def customers(rows: int, seed: int = 0) -> Any:
    """A table with a column of every kind, each but the id telling something of `left`."""
    rng = np.random.default_rng(seed)
    left = rng.random(rows) < 0.2

    def leaning(values: list[str]) -> Any:
        place = rng.normal(left * 0.9 - 0.4 + len(values) / 2, 1).clip(0, len(values) - 1)
        return np.array(values, dtype=object)[place.astype(int)]

    days = pd.to_timedelta(rng.normal(200 * left, 250).round(), unit="D")
    words = [leaning(["fine", "good", "plain", "slow", "awful"]) for _ in range(4)]
    frame = pd.DataFrame(
        {
            "customerID": [f"C{seed}x{row}" for row in range(rows)],
            "bill": rng.normal(50 + 6 * left, 9).round(2),
            "renews": leaning(["Yes", "No"]),
            "plan": leaning(["basic", "plus", "None", "family"]),
            "children": leaning(["0", "1", "2", "3+"]),
            "joined": (pd.Timestamp("2022-06-01") + days).strftime("%d/%m/%Y"),
            "remark": [
                f"call {row}: {' '.join(w)}" for row, w in enumerate(zip(*words, strict=True))
            ],
            "left": np.where(left, "gone", "stayed"),
        }
    )
    frame.loc[rng.random(rows) < 0.05, "bill"] = np.nan
    return frame
