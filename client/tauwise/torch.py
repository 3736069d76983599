"""The loss that a recommendation's `training` recipe describes, for PyTorch."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Literal

import torch
from torch import Tensor
from torch.nn.functional import relu, softplus

_LOSSES: dict[str, Callable[[Tensor], Tensor]] = {
    "logistic": lambda margin: softplus(-margin),
    "hinge": lambda margin: relu(1 - margin),
    "squared_hinge": lambda margin: relu(1 - margin).square(),
    "square": lambda margin: (1 - margin).square(),
}
# Only this many labels are looked at, because each look waits for the device.
_LABELS_TO_CHECK = 2000


class RebalancedLoss(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """weight·loss((y·score − offset)/scale), where the minority's scale is τ and the other's is 1.

    Make it as `RebalancedLoss(**answer["recommended"]["training"])`, and call it as you would
    `BCEWithLogitsLoss`, which it is by default. Then predict label 1 where the score exceeds 0.

    The recipe names its `loss`, which `kind` overrides, and the `C` of its `penalty`. Its `errors`
    are only kept. `minority` is the rarer label, 1 or 0. The `mean` divides by the rows and not by
    their weights.
    """

    def __init__(
        self,
        tau: float = 1.0,
        class_weight: Mapping[str, float] | None = None,
        offsets: Mapping[str, float] | None = None,
        errors: object = None,
        *,
        loss: str = "logistic",
        C: float | None = None,
        kind: str | None = None,
        minority: int = 1,
        reduction: Literal["mean", "sum", "none"] = "mean",
    ) -> None:
        super().__init__()
        kind = kind or loss
        if not tau > 0:
            raise ValueError(f"`tau` must be positive, not {tau}.")
        for name, value, choices in (
            ("kind", kind, list(_LOSSES)),
            ("minority", minority, [0, 1]),
            ("reduction", reduction, ["mean", "sum", "none"]),
        ):
            if value not in choices:
                raise ValueError(f"`{name}` must be one of {choices}, not {value!r}.")
        self.tau, self.C, self.errors = tau, C, errors
        self.class_weight = _pair("class_weight", class_weight, 1.0)
        self.offsets = _pair("offsets", offsets, 0.0)
        self.kind, self.minority, self.reduction = kind, minority, reduction
        self._seen = self._seen_minority = 0

    def forward(self, scores: Tensor, labels: Tensor) -> Tensor:
        """`scores` are logits of label 1, shaped (n,) or (n, 1), or a two-class head's (n, 2)."""
        # Large weights overflow half precision, and large offsets swallow its digits.
        scores = scores.to(torch.promote_types(scores.dtype, torch.float32))
        if scores.ndim == 2 and scores.shape[1] == 2 and labels.numel() == len(scores):
            scores = scores[:, 1] - scores[:, 0]
        if labels.numel() != scores.numel():
            shapes = f"{tuple(scores.shape)} and {tuple(labels.shape)}"
            raise ValueError(
                f"Each row needs one score and one label, but the shapes are {shapes}."
            )
        labels = labels.detach().to(scores.device).reshape(scores.shape)
        ones = labels > 0
        rare = ones if self.minority else ~ones
        if self._seen < _LABELS_TO_CHECK:
            self._check(labels, rare)

        def by_class(minority: float, majority: float) -> Tensor:
            return torch.full_like(scores, majority).masked_fill(rare, minority)

        margins = torch.where(ones, scores, -scores) - by_class(**self.offsets)
        losses = _LOSSES[self.kind](margins / by_class(self.tau, 1.0))
        losses = losses * by_class(**self.class_weight)
        if self.reduction == "none":
            return losses
        return losses.mean() if self.reduction == "mean" else losses.sum()

    def penalty(self, weight: Tensor, rows: int) -> Tensor:
        """What to add to the mean loss: |β|²/(2·C·rows), for the head's `weight` and the number of
        rows in the whole training set. With no C it is 0."""
        # A two-class head's score is the difference of its outputs.
        beta = weight[1] - weight[0] if weight.ndim == 2 and len(weight) == 2 else weight
        return beta.square().sum() / (2 * (self.C or math.inf) * rows)

    def extra_repr(self) -> str:
        return (
            f"{self.kind}, tau={self.tau}, class_weight={self.class_weight}, offsets={self.offsets}"
        )

    def _check(self, labels: Tensor, rare: Tensor) -> None:
        if not ((labels == 1) | (labels == 0) | (labels == -1)).all():
            raise ValueError("Labels must be 0 and 1, −1 and 1, or booleans.")
        self._seen += labels.numel()
        self._seen_minority += int(rare.sum())
        if self._seen >= _LABELS_TO_CHECK and self._seen_minority > 0.55 * self._seen:
            warnings.warn(
                f"Label {self.minority:d} is taken for the minority, but {self._seen_minority} of "
                f"the first {self._seen} rows have it. Pass `minority={1 - self.minority}`.",
                stacklevel=2,
            )


def _pair(name: str, given: Mapping[str, float] | None, default: float) -> dict[str, float]:
    if given is None:
        return {"minority": default, "majority": default}
    if not isinstance(given, Mapping) or set(given) != {"minority", "majority"}:
        raise ValueError(f"`{name}` must have a `minority` and a `majority`, as in the answer.")
    return dict(given)
