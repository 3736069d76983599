"""The curves of data with too many rows and too many columns for an eigendecomposition.

The forms of the class means come straight from Lanczos. The leverages are the diagonal of
H = R(S + t)⁻¹Rᵀ, and are found by probing: the rows of each class are dealt into a few groups.
For a vector z of random signs on one group, zᵢ·(Hz)ᵢ is Hᵢᵢ plus noise from the rest of the group.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tauwise._typing import Array
from tauwise.data.features import Features, features_of
from tauwise.data.labels import Classes, Label
from tauwise.profile.centred import Centred, Tracker, centre, fits_single, untracked
from tauwise.profile.curves import Curves, ridge_grid
from tauwise.profile.exact import MAX_SMALLER_SIDE, exact_curves, require_resolvable
from tauwise.profile.lanczos import Lanczos, Solution
from tauwise.profile.sampling import sample

# Up to this smaller side, an eigendecomposition takes a few seconds.
_ALWAYS_EXACT = 4000
# Groups in all, for the sampled rows and for the others, of which only the sum is wanted.
_SAMPLED_GROUPS, _OTHER_GROUPS = 60, 12
# A ridge is resolved once every form has lately gained less than this share of itself.
_TOLERANCE = 2e-2
# The ratio of a column's spread to a typical eigenvalue up to which float32 resolves both.
_SINGLE_SPAN = 3000


class _Goal(NamedTuple):
    """The curves reach low enough once either holds of their lowest ridge."""

    freedom: float
    """It spends this share of the degrees of freedom."""
    ridge: float
    """It is this share of a typical eigenvalue."""


# The first is as far as the exact curves go. Past the usual steps the second will do, since only a
# model that all but interpolates its rows needs more.
_AMPLE, _ENOUGH = _Goal(0.99, 0.003), _Goal(0.85, 0.1)
_USUAL_STEPS, _MOST_STEPS = 50, 150
# Curves cut short then go this much lower, roughly resolved: the service weighs the whole grid.
_REACH = 10


class _Probes(NamedTuple):
    group: Array
    """(n,) Each row's group. No group has rows of two classes."""
    signs: Array
    """(n,)"""
    owner: Array
    """(groups,) Each group's class."""


def is_worth_iterating(features: Features) -> bool:
    """Whether the exact curves are out of reach, or would take long and several times as long."""
    size = min(features.shape)
    if size <= _ALWAYS_EXACT or features.compressed is None:
        return size > MAX_SMALLER_SIDE
    # In nanoseconds, roughly, for the usual number of steps.
    iterating = 1500 * features.compressed.nnz + 50_000 * sum(features.shape)
    return size > MAX_SMALLER_SIDE or 3 * iterating < size**3 / 15


def iterated_curves(features: Features, classes: Classes, track: Tracker) -> Curves:
    """What `exact_curves` gives, to about a percent, from some dozens of products."""
    (n, d), counts, of_row = features.shape, classes.counts, classes.of_row
    centred = centre(features, of_row, track, squared=False)
    require_resolvable(counts, centred.means, centred.spread, features.names)
    if features.compressed is not None:
        # Hashed features are mostly unused columns, each of which would cost as much as any other.
        features = features_of(features.compressed[:, np.unique(features.compressed.indices)])
        centred = centre(features, of_row, squared=False)
    spread = centred.spread[centred.spread > 0]
    rank = min(n - len(counts), len(spread))
    typical = np.median(spread) * len(spread) / rank
    single = fits_single(spread) and spread.max() < _SINGLE_SPAN * typical
    dtype = np.float32 if single else np.float64

    chosen = sample(of_row, counts, d)
    watched, probes = np.concatenate(chosen), _probes(features, of_row, chosen, dtype)
    lanczos = Lanczos(centred, _start(centred, probes, dtype), watched)
    lowest = _iterate(lanczos, typical, rank, probes, track)

    largest, groups = lanczos.largest(), len(probes.owner)
    ridge = ridge_grid(lowest, largest)
    solution = Solution(lanczos, ridge)
    probed, projection = _read_rows(solution, probes.group[watched], groups, len(ridge))
    row_share, group_share = _shares(probes, counts)
    leverage = _possible(
        probed * (probes.signs * row_share)[watched, None], ridge, counts[of_row[watched]]
    )
    by_group = solution.form.diagonal(axis1=1, axis2=2)[:, :groups] * group_share
    # The forms are of the means less the first, and are wanted of the means less their mean.
    centring = (np.eye(len(counts)) - 1 / len(counts))[:, 1:]
    gram = centring @ solution.form[:, groups:, groups:] @ centring.T
    edges = np.cumsum([len(rows) for rows in chosen])[:-1]
    binary = len(counts) == 2
    return replace(
        _sketch(lanczos, classes.labels, of_row[watched]),
        d=d,
        counts=counts,
        rank=rank,
        trace=float(spread.sum()),
        largest=largest,
        ridge=ridge,
        gram=(gram + gram.mT) / 2,
        df=np.eye(len(counts))[probes.owner].T @ by_group.T,
        leverage=np.split(leverage, edges) if binary else [],
        projection=np.split(projection, edges) if binary else [],
    )


def _probes(features: Features, of_row: Array, chosen: list[Array], dtype: type) -> _Probes:
    group, owner = np.full(len(of_row), -1), list[int]()
    for k, rows in enumerate(chosen):
        share = (1 / len(chosen) + len(rows) / sum(map(len, chosen))) / 2
        count = min(len(rows), max(4, round(_SAMPLED_GROUPS * share)))
        group[rows] = len(owner) + _kept_apart(features_of(features.copy(rows)), count, dtype)
        owner += [k] * count
        others = np.flatnonzero((of_row == k) & (group < 0))
        count = min(len(others), max(2, _OTHER_GROUPS // len(chosen)))
        group[others] = len(owner) + np.arange(len(others)) % max(count, 1)
        owner += [k] * count
    signs = np.random.default_rng(0).choice([-1.0, 1.0], len(of_row))
    return _Probes(group, signs, np.array(owner))


def _kept_apart(rows: Features, count: int, dtype: type) -> Array:
    """Deal each row to the group that it resembles least. Near copies in one group would spoil each
    other's leverage. Ties go to the smaller group."""
    n = rows.shape[0]
    likeness = centre(rows, np.zeros(n, np.intp)).gram(dtype)
    lengths = np.sqrt(np.maximum(likeness.diagonal(), np.finfo(likeness.dtype).tiny))
    group = np.arange(n)
    for row in range(count, n):
        squares = (likeness[row, :row] / lengths[:row] / lengths[row]) ** 2
        group[row] = np.bincount(group[:row], squares * squares + 1e-12).argmin()
    return group


def _start(centred: Centred, probes: _Probes, dtype: type) -> Array:
    """Rᵀz for each group, then each later class's mean less the first's."""
    signs: Array = np.zeros((len(probes.group), len(probes.owner)), dtype)
    signs[np.arange(len(signs)), probes.group] = probes.signs
    means = centred.means - centred.means[0]
    return np.hstack([centred.transposed_times(signs), means[1:].T], dtype=dtype)


def _iterate(lanczos: Lanczos, typical: float, rank: int, probes: _Probes, track: Tracker) -> float:
    """Step until the ridges that matter are resolved, and return the lowest to report."""
    lanczos.step()
    rounding = 30 * np.finfo(lanczos.diagonals[0].dtype).eps * lanczos.largest()
    ridge = ridge_grid(max(_AMPLE.ridge * typical, rounding), lanczos.largest())
    solution, lowest = Solution(lanczos, ridge), len(ridge) - 1
    sizes, history = np.bincount(probes.group), [0.0 * solution.form[:, 0]]
    for step in track(list(range(_MOST_STEPS)), "ridges"):
        solution.advance()
        forms = solution.form.diagonal(axis1=1, axis2=2).copy()
        history.append(forms)
        # The forms rise to their limits, so what they gained lately is what they lacked before.
        gained = np.abs(forms - history[max(0, min(step - 2, 4 * step // 5))])
        within = gained <= _TOLERANCE * _yardsticks(forms, ridge, sizes)
        while lowest and within[lowest - 1].all():
            lowest -= 1
        df = forms[lowest, : len(sizes)].sum()
        goal = _AMPLE if step < _USUAL_STEPS else _ENOUGH
        if ridge[lowest] <= max(goal.ridge * typical, rounding) or df >= goal.freedom * rank:
            break
        lanczos.step()
    return float(ridge[lowest] if goal is _AMPLE else max(ridge[0], ridge[lowest] / _REACH))


def _yardsticks(forms: Array, ridge: Array, sizes: Array) -> Array:
    """A form's error bounds the squared error in the rows' values, so it is judged against their
    squares: for a mean, the slope of t times its form; for a group whose leverages are near 1,
    what they lack of 1."""
    yardsticks, probed = forms.copy(), forms[:, : len(sizes)]
    yardsticks[:-1] = np.diff(ridge[:, None] * forms, axis=0) / np.diff(ridge)[:, None]
    yardsticks[:, : len(sizes)] = np.minimum(probed, (sizes - probed) ** 2 / sizes)
    # Less than this share of a form is lost in rounding.
    return np.maximum(yardsticks, 1e-4 * forms)


def _read_rows(solution: Solution, group: Array, groups: int, ridges: int) -> tuple[Array, Array]:
    """(rows, t) each: (Hz)ᵢ for the z of row i's group, and rᵢᵀ(S + t)⁻¹Δ."""
    probed, projection = np.zeros((2, len(group), ridges))
    members = [np.flatnonzero(group == g) for g in range(groups)]
    for image, weights in solution.coefficients():
        projection += image @ weights[:, :, groups].T
        for g, rows in enumerate(members):
            probed[rows] += image[rows] @ weights[:, :, g].T
    return probed, projection


def _shares(probes: _Probes, counts: Array) -> tuple[Array, Array]:
    """Factors for each row and each group that make probing exact where H only takes out the class
    means. It nearly does at a small ridge, where all depends on how far a leverage falls short."""
    rows, sizes = counts[probes.owner], np.bincount(probes.group)
    mean_sign = np.bincount(probes.group, probes.signs) / rows
    due = 1 - 1 / rows
    by_row = due[probes.group] / (1 - probes.signs * mean_sign[probes.group])
    return by_row, due * sizes / (sizes - rows * mean_sign**2)


def _possible(leverage: Array, ridge: Array, class_rows: Array) -> Array:
    """Keep the noise within what the true curves obey. What a leverage lacks of its limit falls
    with the ridge, but never faster than the ridge does. The noise is least at the largest."""
    limit = 1 - 1 / class_rows
    lack = limit - leverage.clip(0).T
    for at in reversed(range(len(ridge) - 1)):
        lack[at] = lack[at].clip(lack[at + 1] * ridge[at] / ridge[at + 1], lack[at + 1])
    return np.asarray(limit - lack).T


def _sketch(lanczos: Lanczos, labels: list[Label], of_row: Array) -> Curves:
    """The sampled rows along the first few hundred Lanczos vectors: copies are still copies."""
    sketch = np.hstack(lanczos.images[:5], dtype=float)
    sketch /= np.maximum(sketch.std(axis=0), np.finfo(float).tiny)
    sampled = Classes(labels, np.bincount(of_row), of_row)
    return exact_curves(features_of(sketch), sampled, untracked)
