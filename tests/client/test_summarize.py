"""A profile's numbers are the ones defined, however the data are held, scaled or shifted."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import tauwise


def sample(n, d, minority=12, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < minority).astype(int)
    return rng.standard_normal((n, d)) * np.linspace(0.5, 3, d) + 0.4 * y[:, None], y


def assert_same(profile, expected, rtol=1e-8, but=("labels",)):
    assert profile.keys() == expected.keys()
    for key in expected.keys() - {"kind", *but}:
        # These pass through 0, and are already relative to the scores' spread.
        atol = rtol if key.startswith(("skewness", "kurtosis")) else 0
        np.testing.assert_allclose(profile[key], expected[key], rtol, atol, err_msg=key)


def scatter_and_means(X, y):
    means = np.array([X[y == k].mean(axis=0) for k in np.unique(y)])
    R = X - means[y]
    return R, R.T @ R, means


@pytest.mark.parametrize(("n", "d", "minority"), [(40, 7, 12), (30, 50, 9), (25, 25, 2)])
def test_columns_match_their_definitions_and_real_leave_one_out_fits(n, d, minority):
    X, y = sample(n, d, minority)
    profile = tauwise.summarize(X, y)
    R, S, means = scatter_and_means(X, y)
    assert (profile["n_minority"], profile["n_majority"]) == (minority, n - minority)
    assert profile["trace"] == pytest.approx(np.trace(S))

    for at in (0, 13, -1):
        ridge = profile["ridge"][at] * np.eye(d)
        inverse, delta = np.linalg.inv(S + ridge), means[1] - means[0]
        leverage = np.einsum("ij,jk,ik->i", R, inverse, R)
        scores = np.empty(n)
        for row in range(n):
            _, S_out, means_out = scatter_and_means(np.delete(X, row, 0), np.delete(y, row))
            direction = np.linalg.solve(S_out + ridge, means_out[1] - means_out[0])
            count = (y == y[row]).sum()
            scores[row] = (X[row] - means_out[y[row]]) @ direction * (count - 1) / count
        assert profile["separation"][at] == pytest.approx(delta @ inverse @ delta)
        for name, k in (("minority", 1), ("majority", 0)):
            assert profile[f"df_{name}"][at] == pytest.approx(leverage[y == k].sum())
            assert profile[f"variance_{name}"][at] == pytest.approx(scores[y == k].var(ddof=1))


@pytest.mark.parametrize("d", [6, 80])
def test_multiclass_profile_matches_its_definition(d):
    X, _ = sample(60, d)
    y = np.repeat([2, 0, 1], [30, 20, 10])
    profile = tauwise.summarize(X + y[:, None], np.array(["a", "b", "c"])[y])
    R, S, means = scatter_and_means(X + y[:, None], y)
    means -= means.mean(axis=0)
    assert (profile["labels"], profile["counts"]) == (["a", "b", "c"], [20, 10, 30])
    for at in (0, 20):
        inverse = np.linalg.inv(S + profile["ridge"][at] * np.eye(d))
        np.testing.assert_allclose(profile["gram"][at], means @ inverse @ means.T, rtol=1e-8)
        for k in range(3):
            df = np.trace(R[y == k] @ inverse @ R[y == k].T)
            assert profile["df"][k][at] == pytest.approx(df)


class Tensor:
    """The part of a tensor's interface that is used, without the library."""

    def __init__(self, array):
        self.array, self.shape = array, array.shape

    def __getitem__(self, key):
        return Tensor(self.array[key])

    def numpy(self):
        return self.array

    detach = cpu = double = lambda self: self


HOLDERS = {
    "uint8": lambda X: X.astype(np.uint8),
    "float16": lambda X: X.astype(np.float16),
    "objects": lambda X: X.astype(object),
    "fortran": np.asfortranarray,
    "lists": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "polars": lambda X: pl.DataFrame(X, orient="row"),
    "csc": sparse.csc_matrix,
    "coo": sparse.coo_array,
    "tensor": Tensor,
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("d", [5, 70])
def test_every_container_gives_the_same_profile(holder, d):
    X, y = sample(40, d)
    X = np.abs(X * 10).round()
    assert_same(tauwise.summarize(HOLDERS[holder](X), y), tauwise.summarize(X, y))


@pytest.mark.parametrize("shape", [(60, 20_000), (12_000, 100)])
def test_a_sparse_matrix_with_an_offset_column_matches_its_dense_copy(shape):
    X = sparse.random_array(shape, density=0.01, random_state=np.random.default_rng(0)).toarray()
    X[:, 3] += 1e7
    y = np.arange(shape[0]) % 5 == 0
    matrix = sparse.csr_array(X)
    assert_same(tauwise.summarize(matrix, y), tauwise.summarize(X, y), rtol=1e-6)
    assert (matrix.toarray() == X).all()


def test_a_memory_map_is_read_in_blocks_and_its_sampled_rows_agree_with_all(tmp_path):
    X, y = sample(200_000, 60, minority=500)
    np.save(tmp_path / "X.npy", X)
    tracemalloc.start()
    profile = tauwise.summarize(np.load(tmp_path / "X.npy", mmap_mode="r"), y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2

    R, S, means = scatter_and_means(X, y)
    inverse = np.linalg.inv(S + profile["ridge"][10] * np.eye(60))
    assert profile["df_majority"][10] == pytest.approx(np.trace(inverse @ R[y == 0].T @ R[y == 0]))
    scores = R[y == 0] @ inverse @ (means[1] - means[0])
    assert profile["variance_majority"][10] == pytest.approx(scores.var(), rel=0.07)


@pytest.mark.parametrize(("n", "d", "rtol"), [(50, 9, 1e-6), (50, 90, 1e-6), (280, 500, 1e-3)])
def test_an_offset_or_other_units_change_nothing_but_the_units(n, d, rtol):
    X, y = sample(n, d)
    expected = tauwise.summarize(X, y)
    assert_same(tauwise.summarize(X + 1e7, y), expected, rtol)
    for unit in (1e-30, 1000, 1e30):
        scaled = tauwise.summarize(X * unit, y)
        assert_same(scaled, expected, rtol, but=("labels", "ridge", "trace"))
        np.testing.assert_allclose(np.divide(scaled["ridge"], unit**2), expected["ridge"], rtol)


@pytest.mark.parametrize(("n", "d"), [(280, 600), (700, 280)])
@pytest.mark.parametrize("widest", [1, 1e4])
def test_single_precision_is_kept_only_where_it_agrees_with_double(n, d, widest, monkeypatch):
    X, y = sample(n, d)
    X[:, 0] *= widest
    profile = tauwise.summarize(X, y)
    monkeypatch.setattr("tauwise.profile.exact._SINGLE_FROM_SIZE", np.inf)
    assert_same(profile, tauwise.summarize(X, y), rtol=1e-3)


def test_constant_columns_add_nothing_and_duplicates_only_rescale():
    X, y = sample(50, 6)
    padded = np.c_[X / np.sqrt(2), X / np.sqrt(2), np.full(50, 0.1), np.zeros(50)]
    assert_same(tauwise.summarize(padded, y), tauwise.summarize(X, y), but=("labels", "d"))


@pytest.mark.parametrize(
    ("rare", "common"), [("ant", "bee"), ("bee", "ant"), (False, True), (-1, 1), (2.5, "x")]
)
@pytest.mark.parametrize("holder", [list, pd.Series])
def test_the_rarer_label_is_the_minority_whatever_its_name(rare, common, holder):
    X, y = sample(40, 5)
    profile = tauwise.summarize(X, holder([rare if label else common for label in y]))
    assert json.loads(json.dumps(profile))["labels"] == {"minority": rare, "majority": common}
    assert_same(profile, tauwise.summarize(X, y))


def test_a_profile_is_small_and_cannot_tell_a_dataset_from_its_rotation():
    X, y = sample(60, 20)
    rotation = np.linalg.qr(sample(20, 20, seed=1)[0]).Q
    profile = tauwise.summarize(X, y)
    assert_same(tauwise.summarize(X[::-1] @ rotation, y[::-1]), profile)
    assert len(json.dumps(profile)) < 16_000


def test_progress_is_shown_on_request_and_not_for_a_short_run(capsys):
    tauwise.summarize(*sample(30, 4))
    assert capsys.readouterr().err == ""
    tauwise.summarize(*sample(30, 4), progress=True)
    assert "covariance" in capsys.readouterr().err


def with_cell(X, value, row=7, column=2):
    X = X.astype(type(value) if isinstance(value, float) else object)
    X[row, column] = value
    return X


X, Y = sample(20, 4, minority=5)
NAMES = list("abcd")
WIDE = sparse.csr_array(([1, np.nan], ([0, 7], [0, 2])), shape=(20, 100_000))


@pytest.mark.parametrize(
    ("features", "labels", "code", "words"),
    [
        (with_cell(X, np.nan), Y, "not_finite", "Row 7 .* column 2.*NaN"),
        (with_cell(X, np.inf, row=0), Y, "not_finite", "Row 0 .* column 2.*inf"),
        (np.ma.masked_invalid(with_cell(X, np.nan)), Y, "not_finite", "Row 7"),
        (pd.DataFrame(with_cell(X, np.nan), columns=NAMES), Y, "not_finite", "column 'c'"),
        (pl.DataFrame({"a": [1, None] * 10}), Y, "not_finite", "Row 1 .* column 'a'"),
        (WIDE, Y, "not_finite", "Row 7 .* column 2"),
        (with_cell(X, "red"), Y, "not_numeric", "Column 2 .*red"),
        (pd.DataFrame(with_cell(X, "red"), columns=NAMES), Y, "not_numeric", "Column 'c'"),
        (pl.DataFrame({"a": ["red"] * 20}), Y, "not_numeric", "Column 'a'"),
        (X * 1j, Y, "not_numeric", "complex"),
        (X[:, 0], Y, "bad_shape", r"\(20,\)"),
        (X, Y[:-1], "bad_shape", "20 rows"),
        (X, ["a"] * 20, "one_class", "'a'"),
        (X, ["a"] * 19 + ["b"], "too_few_rows", "'b'.*at least two"),
        (X, ["a", "b", np.nan, "a"] * 5, "missing_label", "row 2"),
        (X, pd.array(["a", None] * 10), "missing_label", "row 1"),
        (np.r_[X, X], np.arange(40), "too_many_classes", "40 different"),
        (np.c_[Y * 0.1, Y * 0.7], Y, "no_variation", "all the same"),
        (X * [1, 1e9, 1, 1], Y, "unequal_scales", "column 1.*Standardise"),
    ],
)
def test_unusable_data_are_refused_with_the_cause_and_the_place(features, labels, code, words):
    with pytest.raises(tauwise.DataError, match=words) as refusal:
        tauwise.summarize(features, labels)
    assert refusal.value.code == code
