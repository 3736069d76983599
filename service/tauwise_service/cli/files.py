"""The commands that read a file. Their options are the fields of the uploads' models."""

import inspect
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

import typer
from pydantic.fields import FieldInfo

import tauwise
from tauwise.advice.uploads import refused_by_option
from tauwise.tables.options import AdviceOptions, FileOptions
from tauwise_solver.refusal import Refusal
from tauwise_solver.requests.validation import parse_value

Command = Callable[..., None]
Model = TypeVar("Model", bound=FileOptions)

_FORMATS = "Delimited text, JSON Lines, Excel, Parquet, Stata, SAS, SPSS, NPZ, ARFF or LIBSVM."
File = Annotated[Path, typer.Argument(exists=True, help=_FORMATS)]

_LISTS = ("exclude", "keep", "scores")
_METAVARS = dict.fromkeys(("label", "groups", "time", "by"), "COLUMN")
_METAVARS |= dict.fromkeys(_LISTS, "COLUMNS")
_METAVARS |= {
    "encoding": "NAME",
    "positive": "LABEL",
    "learner": "LOSS",
    "class_weight": "balanced",
}

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _command(model: type[FileOptions]) -> Callable[[Command], Command]:
    """Registers a command whose `**given` are the model's fields, which alone has their bounds."""

    def register(command: Command) -> Command:
        file, *own, _ = inspect.signature(command).parameters.values()
        taken = {"file_name", *(parameter.name for parameter in own)}
        fields = [_parameter(*each) for each in model.model_fields.items() if each[0] not in taken]
        fields.sort(key=lambda field: field.name != "label")
        own = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own]
        command.__signature__ = inspect.Signature([file, *fields, *own])  # type: ignore[attr-defined]
        return app.command()(command)

    return register


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    flags = [_flag(name)]
    kind: Any = list[str] if name in _LISTS else bool if field.annotation is bool else str
    if name == "standardize":
        flags, kind = ["--standardize/--no-standardize"], bool
    if name == "C":
        flags.append("-C")
    metavar = None if kind is bool else _METAVARS.get(name, "NUMBER")
    help_text = _with_flags(" ".join((field.description or "").split()))
    option = typer.Option(None, *flags, help=help_text, metavar=metavar, show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind | None
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _with_flags(message: str) -> str:
    """Messages name options as an upload does; here they are flags."""
    return re.sub(rf"`({'|'.join(AdviceOptions.model_fields)})`", lambda m: _flag(m[1]), message)


@_command(FileOptions)
def summarize(file: File, **given: Any) -> None:
    """Print a file's profile as JSON, to send as the `dataset` of a request."""
    from tauwise.tables.streaming import summarize_file

    options = _checked(FileOptions, file, given)
    with _errors_explained():
        profile, notes = summarize_file(file, options)
    _print_notes(notes)
    typer.echo(json.dumps(profile))


def _output(metavar: str, help: str, *suffixes: str) -> Any:
    def check(path: Path | None) -> Path | None:
        if path and suffixes and path.suffix.lower() not in suffixes:
            raise typer.BadParameter(f"The name must end in {' or '.join(suffixes)}.")
        if path and not path.parent.is_dir():
            raise typer.BadParameter(f"There is no folder {str(path.parent)!r}.")
        return path

    return typer.Option(metavar=metavar, dir_okay=False, callback=check, help=help)


Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
_URL = typer.Option(help="Ask this service, sending only summaries of the rows.")
_SAVE = _output("FILE", "Also write the fitted RebalancedClassifier, with joblib.")
_REPORT = _output("FILE.html", "Also write a page for a reviewer, which holds no feature values.")
_PLOT = _output("FILE.svg|png", "Also draw the classes' scores and the threshold.", ".svg", ".png")


@_command(AdviceOptions)
def advise(
    file: File,
    url: Annotated[str | None, _URL] = None,
    as_json: Json = False,
    save: Annotated[Path | None, _SAVE] = None,
    report: Annotated[Path | None, _REPORT] = None,
    plot: Annotated[Path | None, _PLOT] = None,
    **given: Any,
) -> None:
    """Fit a model to a file, and give the errors to expect of it. Needs no server.

    The aim is the least balanced error, unless an option gives another.
    """
    given |= {"file_name": str(file), "save": bool(save), "report": bool(report)}
    options = _checked(AdviceOptions, file, given)
    _require_apart([save, report, plot], [file])

    with _errors_explained(), tauwise.Client(url) if url else tauwise.InProcess() as service:
        # After the solver: pydantic builds its models more slowly the more modules are loaded.
        from tauwise.advice.advise import advise as advised_for
        from tauwise.advice.report import report as in_words

        advice, model = advised_for(file, options, service)
    page = advice.pop("report", "")
    _print_notes(advice["notes"])
    flagged = {"warnings": [w | {"message": _with_flags(w["message"])} for w in advice["warnings"]]}
    typer.echo(json.dumps(advice, indent=2) if as_json else in_words(advice | flagged))
    if save:
        import joblib

        with _writing(save) as draft:
            joblib.dump(model, draft)
    if report:
        with _writing(report) as draft:
            draft.write_text(page, encoding="utf-8", errors="backslashreplace")
    if plot:
        from tauwise.results.answers import Question

        picture = Question.behind(advice, advice["question"]).drawn(plot.suffix.lower()[1:])
        with _writing(plot) as draft:
            draft.write_bytes(picture)


_MODEL = "As `advise --save` wrote it. It is a pickle, so load only one that you trust."
_OUT = _output("FILE.csv", "Where to write each row's prediction and probability.")
_LABEL = typer.Option(metavar="COLUMN", help="The true labels, if not named as in training.")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help=_MODEL)],
    file: File,
    out: Annotated[Path, _OUT],
    label: Annotated[str | None, _LABEL] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="Of a text file.")] = "utf-8",
    as_json: Json = False,
) -> None:
    """Predict each row of a file with a saved model, and say how the model is faring there."""
    import joblib

    from tauwise.advice.predict import predict_file, report

    options = _checked(FileOptions, file, {"label": label, "encoding": encoding})
    _require_apart([out], [file, model])
    try:
        fitted = joblib.load(model)
    except Exception as error:  # a pickle can raise anything
        raise typer.BadParameter(f"{model} is not a saved model ({error!r:.200}).") from None
    with _errors_explained(), _writing(out) as draft, draft.open("w", encoding="utf-8") as lines:
        answer = predict_file(fitted, file, options, lines)
    typer.echo(json.dumps(answer, indent=2) if as_json else report(answer))


def _require_apart(outputs: list[Path | None], inputs: list[Path]) -> None:
    paths = [*filter(None, outputs)]
    for place, path in enumerate(paths):
        if path.exists() and any(map(path.samefile, inputs)):
            raise typer.BadParameter(f"That would write over {path}, which is to be read.")
        if path.resolve() in map(Path.resolve, paths[:place]):
            raise typer.BadParameter(f"Two outputs would be written to {path}.")


def _checked(model: type[Model], file: Path, given: dict[str, Any]) -> Model:
    if not (file.is_file() or file.is_dir()):
        raise typer.BadParameter("The file is read more than once, so it cannot be a pipe.")
    values = {name: value for name, value in given.items() if value is not None}
    values |= {name: "\n".join(values[name]) for name in _LISTS if name in values}
    try:
        options = parse_value(model, values)
        if isinstance(options, AdviceOptions):
            options.require_consistent()
    except Refusal as refusal:
        raise typer.BadParameter(_with_flags(refusal.message)) from None
    return options


def _print_notes(notes: list[str]) -> None:
    for note in notes:
        typer.echo(f"Note: {_with_flags(note)}", err=True)


@contextmanager
def _errors_explained() -> Iterator[None]:
    try:
        with refused_by_option():
            yield
    except Refusal as refusal:
        typer.echo(f"Error: {_with_flags(refusal.message)}", err=True)
        raise typer.Exit(2 if refusal.code == "missing_field" else 1) from None


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    """Gives a draft, which takes the file's place only once it is whole."""
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            yield (draft := Path(folder, path.name))
            draft.replace(path)
    except OSError as error:
        typer.echo(f"Error: cannot write {str(path)!r}: {error.strerror}.", err=True)
        raise typer.Exit(1) from None
