"""Batches give the profile of all their rows together, however they are cut."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import tauwise
from tauwise import summarize_batches
from tauwise.profile.parts import Part
from tests.support.profiles import assert_same, dataset, threshold_gap


def cut(X, y, size, holder=lambda X: X):
    return ((holder(X[at : at + size]), y[at : at + size]) for at in range(0, len(y), size))


TALL = dataset(60_000, 40, 5000)


@pytest.mark.parametrize("size", [97, 30_000, 60_000])
def test_any_batch_size_gives_the_profile_of_the_whole_with_the_same_sample(size):
    assert_same(summarize_batches(cut(*TALL, size)), tauwise.summarize(*TALL))


@pytest.mark.parametrize(("n", "d", "classes"), [(90, 5, 2), (60, 200, 2), (60_000, 30, 7)])
def test_batches_may_lack_a_class_and_meet_the_labels_in_any_order(n, d, classes):
    X, y = dataset(n, d, n // 10, classes)
    order = np.argsort(-y, kind="stable")
    X, y = X[order], np.array(list("abcdefg"))[y[order]]
    assert_same(summarize_batches(cut(X, y, n // 30)), tauwise.summarize(X, y))


def test_parts_merge_in_any_grouping_and_are_left_as_they_were():
    X, y = TALL
    edges = [0, 1, 30, 30, 9000, 41_000, 60_000]
    parts = [Part() for _ in edges[1:]]
    for part, start, stop in zip(parts, edges, edges[1:], strict=False):
        part.read(X[start:stop], y[start:stop], start)
    before = pickle.dumps([part.shrink() for part in parts])
    whole = Part.merged([Part.merged(parts[::-2]), Part.merged(parts[::2])])
    assert_same(whole.profile(), tauwise.summarize(X, y))
    assert pickle.dumps(parts) == before


def test_features_far_from_zero_lose_nothing():
    X, y = TALL
    far = np.c_[X + 1e8, np.full(len(y), 1.7e18)]
    assert_same(summarize_batches(cut(far, y, 999)), tauwise.summarize(X, y), 1e-5, but=["d"])


@pytest.mark.parametrize("flags", [False, True])
def test_shuffled_rows_move_the_threshold_by_little_even_if_most_are_copies(flags):
    X, y = TALL
    X = X[:, -8:] > 1 if flags else X
    order = np.random.default_rng(1).permutation(len(y))
    shuffled = summarize_batches(cut(X[order], y[order], 5000))
    assert threshold_gap(shuffled, tauwise.summarize(X, y), C=1) < 0.03


@pytest.mark.parametrize("n", [300, 40_000])
@pytest.mark.parametrize("holder", [pd.DataFrame, pl.from_numpy, sparse.coo_matrix, np.float32])
def test_batches_may_be_held_in_any_container(holder, n):
    X, y = TALL[0][:n].round(), TALL[1][:n]
    assert_same(summarize_batches(cut(X, y, 150 + n // 10, holder)), tauwise.summarize(X, y))


@pytest.mark.parametrize("shape", [(200, 50_000), (600_000, 100)])
def test_mostly_empty_batches_stay_sparse(shape):
    X = sparse.random_array(
        shape, density=0.02, format="csr", random_state=np.random.default_rng(0)
    )
    y = np.arange(shape[0]) % 9 == 0
    assert_same(summarize_batches(cut(X, y, shape[0] // 20)), tauwise.summarize(X, y))


def test_a_torch_loader_is_read_as_it_is():
    torch = pytest.importorskip("torch")
    X, y = torch.tensor(TALL[0][:500]).bfloat16(), torch.tensor(TALL[1][:500])
    loader = torch.utils.data.DataLoader(torch.utils.data.TensorDataset(X, y), 64, shuffle=True)
    assert_same(summarize_batches(loader), tauwise.summarize(X, y))


def test_summarize_reads_a_loader_or_says_what_to_call():
    assert_same(tauwise.summarize(cut(*TALL, 9000)), tauwise.summarize(*TALL))
    with pytest.raises(tauwise.DataError, match="summarize_batches"):
        tauwise.summarize(cut(*TALL, 9000), TALL[1])


def test_rows_too_wide_for_a_scatter_are_held_only_up_to_a_limit(monkeypatch):
    monkeypatch.setattr("tauwise.profile.parts.MAX_HELD_VALUES", 10**6)
    endless = iter(lambda: (np.ones((10, 20_000)), np.arange(10) % 2), None)
    with pytest.raises(tauwise.DataError, match="kept in memory"):
        summarize_batches(endless)


def test_a_loader_may_fill_one_buffer_again_and_again():
    def reusing(X, y):
        features, labels = np.empty((1000, 40)), np.empty(1000, int)
        for features[:], labels[:] in cut(X, y, 1000):
            yield features, labels

    assert_same(summarize_batches(reusing(*TALL)), tauwise.summarize(*TALL))


@pytest.mark.parametrize(
    ("n", "holder"), [(30, np.array), (30, sparse.csr_array), (None, np.array)]
)
def test_standardising_is_that_of_the_whole(n, holder):
    X, y = TALL[0][:n] + 100, TALL[1][:n] if n is None else np.arange(n) % 4 == 0
    padded = np.c_[X, np.full(len(y), 0.1)]
    profile = summarize_batches(cut(padded, y, len(y) // 6, holder), standardize=True)
    assert_same(profile, tauwise.summarize(X / X.std(axis=0), y), but=["d"])


@pytest.mark.slow
def test_the_memory_does_not_grow_with_the_rows():
    def peak(repeats):
        tracemalloc.start()
        summarize_batches(batch for _ in range(repeats) for batch in cut(*TALL, 2000))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(20) < 1.2 * peak(4)


@pytest.mark.parametrize(
    ("narrowest", "rotated", "rtol"), [(1e-4, False, 1e-5), (1e-3, True, 5e-3), (1e-6, True, 1e-5)]
)
def test_float32_arithmetic_is_used_only_where_it_resolves(narrowest, rotated, rtol, monkeypatch):
    X, y = dataset(14_000, 256, 300)
    X *= np.geomspace(1, narrowest, 256)
    if rotated:
        X = X @ np.linalg.qr(X[:256]).Q
    X = X.astype(np.float32)
    profile = summarize_batches(cut(X, y, 500))
    monkeypatch.setattr("tauwise.profile.exact._SINGLE_FROM_SIZE", np.inf)
    assert_same(profile, tauwise.summarize(X.astype(float), y), rtol)


X, Y = dataset(20, 3, 5)
FRAME = pd.DataFrame(X, columns=list("abc"))
GAP = FRAME.assign(b=FRAME.b.mask(FRAME.index == 4))


@pytest.mark.parametrize(
    ("loader", "code", "words"),
    [
        ([], "bad_shape", "no rows"),
        (FRAME, "bad_shape", r"summarize\(X, y\)"),
        ([X], "bad_shape", "pair"),
        ([(X, Y, Y)], "bad_shape", "of length 3"),
        ([{"x": X, "label": Y}], "bad_shape", "keys"),
        ([(X, Y), (X[:, :2], Y)], "bad_shape", "2 columns from row 20"),
        ([(FRAME, Y), (FRAME[list("acb")], Y)], "bad_shape", "'c' from row 20 on.*'b'"),
        ([(FRAME, Y), (X[:0], Y[:0]), (GAP, Y)], "not_finite", "Row 24 .* column 'b'"),
        ([(X, Y), (X, [None] * 20)], "missing_label", "row 20"),
        ([(X, Y * 0)] * 2, "one_class", "label 0"),
    ],
)
def test_unusable_batches_are_refused_with_the_cause_and_the_place(loader, code, words):
    with pytest.raises(tauwise.DataError, match=words) as refusal:
        summarize_batches(loader)
    assert refusal.value.code == code


def test_labels_that_are_measurements_are_refused_without_reading_on():
    rng = np.random.default_rng(0)
    endless = iter(lambda: (TALL[0][:999], rng.random(999)), None)
    with pytest.raises(tauwise.DataError, match="different labels"):
        summarize_batches(endless)
