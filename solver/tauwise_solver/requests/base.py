"""What all request models share."""

from functools import reduce
from operator import or_
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import numpy as np
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    GetPydanticSchema,
    Tag,
    ValidateAs,
)

from tauwise_solver.refusal import Refusal

T = TypeVar("T")
Label = str | bool | int | float


class Model(BaseModel):
    """Strict types, finite numbers, no unknown fields; attribute docstrings are the public docs.

    Declare arrays as `list`, with a `max_length`, and integers as `Whole`. Rules that span fields
    belong in the method that translates the model for the solver, which raises `Refusal`.
    """

    model_config = ConfigDict(
        strict=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


class Request(Model):
    """The whole body of a question."""

    max_bytes: ClassVar[int] = 2**20
    """The longest body that a server reads."""

    def question(self) -> Any:
        """The record that the solver takes, which is also the cache key, so orjson must write it.

        It is made for every request, hit or miss, and should be quick.
        """
        raise NotImplementedError


class Options(Model):
    """Fields that may come as text, from a query string or a form."""

    model_config = ConfigDict(strict=False)


def _as_int(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole = Annotated[T, BeforeValidator(_as_int)]
"""An integer type that also takes 4.0 and 1e1, since JSON has only one kind of number. The bounds
go inside, as in `Whole[Annotated[int, Field(ge=1)]]`, or the reference would not show them."""


def as_array(item: Any, shortest: int, longest: int) -> Any:
    """An annotation that takes a JSON array of these items, and keeps it as a NumPy array."""
    return ValidateAs(
        Annotated[list[item], Field(min_length=shortest, max_length=longest)], np.array
    )


def by_type(json_type: type) -> GetPydanticSchema:
    """Annotates a union of two, whose first member takes this JSON type and only that."""
    choose = Discriminator(lambda value: "first" if isinstance(value, json_type) else "second")
    return GetPydanticSchema(lambda union, make: make(_tagged(union, ["first", "second"], choose)))


def by_kind(advice: str = "") -> GetPydanticSchema:
    """Annotates a union of models that is chosen by `kind`, which may be left out for the first."""

    def tagged(union: Any) -> Any:
        kinds = [get_args(model.model_fields["kind"].annotation)[0] for model in get_args(union)]

        def kind_of(value: Any) -> str:
            fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
            return str(fields.get("kind", kinds[0]))

        text = f"Input should have the `kind` {', '.join(kinds[:-1])} or {kinds[-1]}. {advice}"
        return _tagged(union, kinds, Discriminator(kind_of, "unknown_kind", text.strip()))

    return GetPydanticSchema(lambda union, make: make(tagged(union)))


def _tagged(union: Any, tags: list[str], choose: Discriminator) -> Any:
    pairs = zip(get_args(union), tags, strict=True)
    return Annotated[reduce(or_, (Annotated[member, Tag(tag)] for member, tag in pairs)), choose]


def missing(field: str, message: str) -> Refusal:
    return Refusal("missing_field", field, message)


def contradiction(field: str, message: str) -> Refusal:
    return Refusal("contradictory_fields", field, message)


def invalid(field: str, message: str) -> Refusal:
    return Refusal("invalid_value", field, message)


def edited(field: str, fault: str = "It does not fit the rest of the summary.") -> Refusal:
    return contradiction(field, f"{fault} Send the summary unchanged.")


def shares_needed(name: str) -> Refusal:
    message = (
        "The sample weights favour the rare class, and may be frequencies or only a way to train. "
        f"This objective depends on how common the classes are, so give its `{name}`."
    )
    return Refusal("prevalence_needed", f"objective.{name}", message)
