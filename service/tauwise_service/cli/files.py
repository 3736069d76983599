"""The commands that read a file."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from tauwise_service.tables.table import Table

File = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, help="A CSV, TSV, Parquet or NPZ file.")
]
Label = Annotated[str, typer.Option(metavar="COLUMN", help="The column that holds the labels.")]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMNS", help="Columns to leave out; repeat it or use commas."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMNS", help="Columns to use although they look like ids."),
]
Standardize = Annotated[
    bool, typer.Option("--standardize", help="Scale each column to variance 1, as training will.")
]
Encoding = Annotated[str, typer.Option(help="The encoding of a text file.")]
DecimalComma = Annotated[
    bool, typer.Option("--decimal-comma", help="Read 1,234 as a decimal where it is unclear.")
]


def summarize(
    file: File,
    label: Label,
    exclude: Exclude = None,
    keep: Keep = None,
    standardize: Standardize = False,
    encoding: Encoding = "utf-8",
    decimal_comma: DecimalComma = False,
) -> None:
    """Print a file's profile as JSON, to send as the `dataset` of a request."""
    with _errors_explained():
        profile = _read(file, label, exclude, keep, standardize, encoding, decimal_comma).profile()
    typer.echo(json.dumps(profile))


def _within(low: float, high: float) -> Callable[[float | None], float | None]:
    def check(value: float | None) -> float | None:
        if value is not None and not low <= value <= high:
            raise typer.BadParameter(f"It must be from {low:g} to {high:.9g}.")
        return value

    return check


def _check_penalty(C: float | None) -> float | None:
    return C if math.inf == C else _within(1e-18, 1e18)(C)


def _check_plot(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".svg", ".png"):
        raise typer.BadParameter("The name must end in .svg or .png.")
    if path and not path.parent.is_dir():
        raise typer.BadParameter(f"There is no folder {str(path.parent)!r}.")
    return path


def advise(
    file: File,
    label: Label,
    learner: Annotated[
        Literal["logistic", "hinge", "squared_hinge", "square", "max_margin"],
        typer.Option(help="The loss that you will train with."),
    ] = "logistic",
    C: Annotated[
        float | None,
        typer.Option(
            "--C",
            "-C",
            callback=_check_penalty,
            help="As in scikit-learn; inf for no penalty. Default: the best; 1 for 3+ labels.",
        ),
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None, typer.Option(help="With --C, train with balanced weights.")
    ] = None,
    recall: Annotated[
        float | None,
        typer.Option(callback=_within(0, 1), help="Aim to find this share of the minority."),
    ] = None,
    false_positive_rate: Annotated[
        float | None,
        typer.Option(callback=_within(0, 1), help="Aim to flag only this share of the majority."),
    ] = None,
    cost_ratio: Annotated[
        float | None,
        typer.Option(
            callback=_within(1e-9, 1e9),
            help="Aim at the least cost, when a miss costs this many false alarms.",
        ),
    ] = None,
    f1: Annotated[bool, typer.Option("--f1", help="Aim at the best F1 score.")] = False,
    prevalence: Annotated[
        float | None,
        typer.Option(
            callback=_within(1e-9, 1 - 1e-9),
            help="The minority's share in deployment, if it is not the file's.",
        ),
    ] = None,
    exclude: Exclude = None,
    keep: Keep = None,
    standardize: Standardize = False,
    encoding: Encoding = "utf-8",
    decimal_comma: DecimalComma = False,
    url: Annotated[
        str | None, typer.Option(help="Ask this service, sending only the profile.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            dir_okay=False,
            callback=_check_plot,
            help="Also draw the classes' scores and the threshold, as .svg or .png.",
        ),
    ] = None,
) -> None:
    """Recommend C, a threshold and τ for a file's data. Needs no server.

    The aim is the least balanced error, unless an option gives another.
    """
    from tauwise_service.advise import Local, Remote, Request, advice_for
    from tauwise_service.report import report
    from tauwise_solver.study import Objective

    aims = [
        Objective("recall", prevalence, limit=recall) if recall is not None else None,
        Objective("false_positive_rate", prevalence, limit=false_positive_rate)
        if false_positive_rate is not None
        else None,
        Objective("cost", prevalence, cost_ratio) if cost_ratio is not None else None,
        Objective("f1", prevalence) if f1 else None,
    ]
    objective, *others = [aim for aim in aims if aim] or [Objective(prevalence=prevalence)]
    if others:
        raise typer.BadParameter("Give one of --recall, --false-positive-rate, --cost-ratio, --f1.")
    if learner == "max_margin" and C is not None:
        raise typer.BadParameter("max_margin has no penalty, so leave out --C.")
    if class_weight and C is None:
        raise typer.BadParameter("--class-weight needs --C. Without either, both are chosen.")

    request = Request(learner, C, class_weight, objective)
    with _errors_explained():
        table = _read(file, label, exclude, keep, standardize, encoding, decimal_comma)
        profile = table.profile()
        if not url and profile["kind"] == "profile":
            _announce_compilation()
        advice = advice_for(profile, request, Remote(url) if url else Local())
    if as_json:
        shown = {name: part for name, part in advice.items() if name != "logits"}
        typer.echo(json.dumps(shown | {"notes": table.notes}, indent=2))
    else:
        typer.echo(
            report(advice, objective, standardized=standardize, badly_scaled=table.is_badly_scaled)
        )
    if plot:
        _write_plot(advice, plot)


def _write_plot(advice: dict[str, Any], path: Path) -> None:
    from tauwise_service.charts.advice import chart_of
    from tauwise_service.charts.drawing import PNG, SVG, draw

    try:
        path.write_bytes(draw(chart_of(advice), SVG if path.suffix.lower() == ".svg" else PNG))
    except OSError as error:
        typer.echo(f"Error: cannot write {str(path)!r}: {error.strerror}.", err=True)
        raise typer.Exit(1) from None


def _read(
    file: Path,
    label: str,
    exclude: list[str] | None,
    keep: list[str] | None,
    standardize: bool,
    encoding: str,
    decimal_comma: bool,
) -> "Table":
    from tauwise_service.tables.sheet import Reading
    from tauwise_service.tables.table import read_table

    if not file.is_file():
        raise typer.BadParameter("The file is read more than once, so it cannot be a pipe.")
    reading = Reading(label, exclude or (), keep or (), standardize, encoding, decimal_comma)
    table = read_table(file, reading)
    for note in table.notes:
        typer.echo(f"Note: {_with_flags(note)}", err=True)
    return table


def _announce_compilation() -> None:
    from tauwise_solver.kernel.compilation import is_compiled

    if not is_compiled():
        typer.echo("Compiling the solver's kernels. This happens once.", err=True)


@contextmanager
def _errors_explained() -> Iterator[None]:
    from tauwise import TauwiseError
    from tauwise_solver.refusal import Refusal

    try:
        yield
    except (Refusal, TauwiseError) as error:
        typer.echo(f"Error: {_with_flags(error.message)}", err=True)
        raise typer.Exit(1) from None


def _with_flags(message: str) -> str:
    """The reader's messages name its options as an upload does; here they are flags."""
    for option in ("exclude", "keep", "encoding", "decimal_comma"):
        message = message.replace(f"`{option}`", "--" + option.replace("_", "-"))
    return message
