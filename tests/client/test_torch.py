"""`RebalancedLoss` is the learner's loss, for the tensors that people have."""

import numpy as np
import pytest

import tauwise
from tauwise_solver.losses import PENALISED
from tauwise_solver.simulation.fitting import Fitter
from tauwise_solver.study import Learner, PerClass

torch = pytest.importorskip("torch")
RebalancedLoss = pytest.importorskip("tauwise.torch").RebalancedLoss

RECIPE = {
    "tau": 4.0,
    "class_weight": {"minority": 9.0, "majority": 0.5},
    "offsets": {"minority": 0.7, "majority": -0.2},
}
SCORES, LABELS = torch.tensor([2.0, -1.0, 0.5, -3.0]), torch.tensor([1, 1, 0, 0])


def test_by_default_it_is_binary_cross_entropy():
    weighted = RebalancedLoss(class_weight={"minority": 3, "majority": 1})
    expected = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(3.0))(SCORES, LABELS.float())
    assert weighted(SCORES, LABELS) == pytest.approx(expected)


@pytest.mark.parametrize("kind", PENALISED)
def test_its_minimum_is_the_model_that_the_answer_describes(kind):
    y = (np.arange(120) < 20).astype(int)
    X = np.random.default_rng(0).normal(size=(120, 10)) + 0.5 * y[:, None]
    answer = tauwise.InProcess().recommend(tauwise.summarize(X, y), {"kind": kind, "C": 0.5})
    recipe = answer["recommended"]["training"]
    pairs = (PerClass(**recipe[name]) for name in ("class_weight", "offsets"))
    fit = Fitter(X, 2.0 * y - 1).fit(Learner(kind, 0.5, recipe["tau"], *pairs))
    loss = RebalancedLoss(**recipe)

    def objective(theta):
        mean = loss(torch.tensor(X @ theta[:-1] + theta[-1]), torch.tensor(y))
        return float(mean + loss.penalty(torch.tensor(theta[:-1]), len(y)))

    best = np.append(fit.weights, fit.intercept)
    steps = 2e-3 * np.vstack([np.eye(11), -np.eye(11)])
    assert objective(best) < min(objective(best + step) for step in steps)


@pytest.mark.parametrize(
    ("scores", "labels"),
    [
        (SCORES[:, None], LABELS),
        (SCORES, LABELS[:, None].float().requires_grad_()),
        (SCORES.bfloat16(), LABELS.bfloat16()),
        (SCORES.half(), LABELS.bool()),
        (SCORES.double(), 2 * LABELS - 1),
        (torch.stack([torch.ones(4), SCORES + 1], dim=1), LABELS),
    ],
)
def test_shapes_and_types_make_no_difference(scores, labels):
    loss = RebalancedLoss(**RECIPE)
    assert float(loss(scores, labels)) == pytest.approx(float(loss(SCORES, LABELS)), rel=1e-6)


def test_a_kind_beside_the_recipe_overrides_its_loss():
    assert RebalancedLoss(**RECIPE, loss="squared_hinge", kind="hinge").kind == "hinge"


def test_a_two_class_head_is_penalised_for_the_difference_of_its_outputs():
    weight = torch.tensor([[1.0, -1.0], [4.0, 3.0]])
    assert float(RebalancedLoss(C=0.5).penalty(weight, 10)) == pytest.approx(2.5)
    assert float(RebalancedLoss().penalty(weight, 10)) == 0


def test_a_large_weight_does_not_overflow_half_precision():
    loss = RebalancedLoss(class_weight={"minority": 1e6, "majority": 1})
    assert torch.isfinite(loss(SCORES.half(), LABELS))


def test_the_minority_may_be_label_0():
    flipped = RebalancedLoss(**RECIPE, minority=0, reduction="none")(-SCORES, 1 - LABELS)
    assert torch.equal(flipped, RebalancedLoss(**RECIPE, reduction="none")(SCORES, LABELS))


def test_it_notices_when_the_minority_is_the_other_label():
    with pytest.warns(UserWarning, match="minority=0"):
        RebalancedLoss(**RECIPE)(torch.zeros(3000), torch.arange(3000) > 300)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="Labels must be"):
        RebalancedLoss()(SCORES, LABELS + 1)
    with pytest.raises(ValueError, match="shapes"):
        RebalancedLoss()(torch.zeros(4, 3), LABELS)
    with pytest.raises(ValueError, match="`kind` must be"):
        RebalancedLoss(kind="max_margin")
    with pytest.raises(ValueError, match="`class_weight` must have"):
        RebalancedLoss(class_weight={0: 1, 1: 5})


def test_label_tensors_are_summarised_as_feature_tensors_are():
    y = (torch.arange(60) < 12).float()
    X = torch.randn(60, 5, generator=torch.Generator().manual_seed(0)) + y[:, None]
    assert tauwise.summarize(X, y.bfloat16().requires_grad_()) == tauwise.summarize(X, y)
