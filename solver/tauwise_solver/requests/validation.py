"""Validates a request, and says in one sentence what is wrong with a bad one."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tauwise_solver.refusal import Refusal

M = TypeVar("M", bound=BaseModel)
Models = list[type[BaseModel]]

LONGEST_NAME = 60
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
REWORDED = {
    "missing": "is required",
    "model_type": "should be a JSON object",
    "dict_type": "should be a JSON object",
    "list_type": "should be a JSON array",
}
NUMBERS = {"float_type": "should be a number", "int_type": "should be a whole number"}


def parse_json(model: type[M], body: bytes) -> M:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise _explain(model, error.errors(include_url=False)) from None


def parse_value(model: type[M], value: object) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise _explain(model, error.errors(include_url=False)) from None


def _explain(model: type[BaseModel], faults: Iterable[ErrorDetails]) -> Refusal:
    """The refusal for the most telling fault. It names fields and never repeats their values."""
    # A misspelt name also shows as a missing one, and the misspelling is the better clue.
    fault = min(faults, key=lambda f: (f["type"] != "extra_forbidden", -len(f["loc"])))
    if fault["type"] == "json_invalid":
        detail = f"The body is not JSON: {fault['ctx']['error']}. Send one JSON object, in UTF-8."
        return Refusal("invalid_json", "", detail)
    if fault["type"] == "extra_forbidden":
        return _unknown_field(model, fault["loc"])
    missing = fault["type"] == "missing"
    path, _, _ = _follow(model, fault["loc"])
    field = ".".join(path)
    detail = f"{f'`{field}`' if field else 'The request'} {_complaint(fault)}."
    return Refusal("missing_field" if missing else "invalid_value", field, detail)


def _complaint(fault: ErrorDetails) -> str:
    if fault["type"] in REWORDED:
        return REWORDED[fault["type"]]
    if fault["type"] in NUMBERS:
        given = fault["input"]
        hint = ", not null" if given is None else ", without quotes" if type(given) is str else ""
        return NUMBERS[fault["type"]] + hint
    for name, bound in fault.get("ctx", {}).items():
        if name in BOUNDS:
            short = f"{bound:g}"
            return f"should be {BOUNDS[name]} {short if float(short) == bound else bound}"
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    subject, _, rest = message.partition(" ")
    return rest if subject in ("Input", "List", "Tuple", "String") else f"is not valid: {message}"


def _unknown_field(model: type[BaseModel], location: Sequence[int | str]) -> Refusal:
    path, chosen, alternatives = _follow(model, location[:-1])
    name = str(location[-1])[:LONGEST_NAME]
    known = {field.lower(): field for owner in chosen for field in owner.model_fields}
    kinds = [kind for owner in alternatives if name in owner.model_fields for kind in _kinds(owner)]
    if kinds:
        hint = f'It belongs with "kind": "{kinds[0]}".'
    elif nearest := get_close_matches(name.lower(), known, n=1, cutoff=0.5):
        hint = f"Did you mean `{known[nearest[0]]}`?"
    else:
        hint = f"The fields here are: {', '.join(known.values()) or 'none'}."
    field = ".".join([*path, name])
    return Refusal("unknown_field", field, f"`{field}` is not a known field. {hint}")


def _follow(
    model: type[BaseModel], location: Sequence[int | str]
) -> tuple[list[str], Models, Models]:
    """Walk down pydantic's location, dropping the names that it gives to a union's members.

    Returns the caller's path, the models that apply there, and all that the union there offers.
    """
    path: list[str] = []
    chosen = offered = [model]
    for step in location:
        fields = [m.model_fields[str(step)] for m in chosen if step in m.model_fields]
        if isinstance(step, int):
            path.append(str(step))
        elif fields:
            path.append(step)
            chosen = offered = [m for field in fields for m in _models_in(field.annotation)]
        else:
            chosen = [m for m in chosen if step in (m.__name__, *_kinds(m))] or chosen
    return path, chosen, offered


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _kinds(model: type[BaseModel]) -> tuple[str, ...]:
    kind = model.model_fields.get("kind")
    return get_args(kind.annotation) if kind else ()
