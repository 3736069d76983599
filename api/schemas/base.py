"""What all request models share."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict

from solver.refusal import Refusal


class Model(BaseModel):
    """Strict types, finite numbers, no unknown fields; attribute docstrings are the public docs.

    Declare arrays as `list`, with a `max_length`. Rules that span fields belong in the method
    that translates the model for the solver, which raises `Refusal`.
    """

    model_config = ConfigDict(
        strict=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )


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
