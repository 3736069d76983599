"""What all request models share."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Tag

from tauwise_solver.refusal import Refusal

T = TypeVar("T")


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

ONE, MANY = Tag("one"), Tag("many")
BY_SHAPE = Discriminator(lambda value: "many" if isinstance(value, list) else "one")
"""For a union of a value, tagged `ONE`, and a list of them, tagged `MANY`."""


def kind_or(default: str) -> Callable[[Any], str]:
    """For a `Discriminator` whose `kind` may be left out."""

    def kind_of(value: Any) -> str:
        if isinstance(value, dict):
            return str(value.get("kind", default))
        return str(getattr(value, "kind", default))

    return kind_of


def missing(field: str, message: str) -> Refusal:
    return Refusal("missing_field", field, message)


def contradiction(field: str, message: str) -> Refusal:
    return Refusal("contradictory_fields", field, message)


def invalid(field: str, message: str) -> Refusal:
    return Refusal("invalid_value", field, message)


def shares_needed(name: str) -> Refusal:
    message = (
        "The sample weights favour the rare class, and may be frequencies or only a way to train. "
        f"This objective depends on how common the classes are, so give its `{name}`."
    )
    return Refusal("prevalence_needed", f"objective.{name}", message)
