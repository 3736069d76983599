"""Dask arrays and frames give the in-memory profile, and are reduced on the workers."""

import os

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream

import tauwise
from tests.support.profiles import assert_same, dataset

X, Y = dataset(40_000, 12, 3000)
EXPECTED = tauwise.summarize(X, Y)
NAMES = [f"x{at}" for at in range(12)]
TABLE = pd.DataFrame(X, columns=NAMES).assign(y=Y)
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},  # its health routes, on a free port
}


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.slow
def test_two_worker_processes_share_the_work_and_no_block_comes_back():
    here = os.getpid()

    def moved_far(block):
        assert os.getpid() != here
        return block + 1e7

    features = da.from_array(X, (2000, 12)).map_blocks(moved_far, meta=X[:0])
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster) as client,
        get_task_stream(client) as stream,
    ):
        profile = tauwise.summarize(features, da.from_array(Y, 2000))
        frame = dd.from_pandas(TABLE, npartitions=5)
        assert_same(tauwise.summarize(frame[NAMES], frame.y), EXPECTED)
        with pytest.raises(tauwise.DataError, match="missing value"):
            tauwise.summarize(features * np.nan, Y)
    assert_same(profile, EXPECTED, 1e-6)
    assert len({task["worker"] for task in stream.data if "read" in str(task["key"])}) == 2


@pytest.mark.parametrize("chunks", [(40_000, 12), (1500, 5), ((0, 7, 0, 39_993), 12)])
@pytest.mark.parametrize("labels", [Y, Y.tolist(), da.from_array(Y[:, None], 9001)])
def test_features_and_labels_may_be_chunked_in_any_way(chunks, labels):
    assert_same(tauwise.summarize(da.from_array(X, chunks), labels), EXPECTED)


def test_each_block_is_made_once_even_if_the_labels_come_from_it():
    made = []
    table = da.from_array(np.c_[X, Y], (10_000, 13))
    table = table.map_blocks(lambda block: made.append(1) or block, meta=X[:0])
    assert_same(tauwise.summarize(table[:, :-1], table[:, -1]), EXPECTED)
    assert len(made) == 4


def test_chunks_of_unknown_length_are_counted():
    features, kept = da.from_array(X, (5000, 12)), X[:, 0] > 0
    profile = tauwise.summarize(features[features[:, 0] > 0], Y[kept])
    assert_same(profile, tauwise.summarize(X[kept], Y[kept]))


def test_a_filtered_folder_of_parquet_with_words_for_labels(tmp_path):
    table = TABLE.assign(y=np.array(["ham", "spam"])[Y])
    dd.from_pandas(table, npartitions=9).to_parquet(tmp_path)
    frame, kept = dd.read_parquet(tmp_path), table[table.x0 > -0.5]
    frame = frame[frame.x0 > -0.5]
    assert_same(tauwise.summarize(frame[NAMES], frame.y), tauwise.summarize(kept[NAMES], kept.y))


@pytest.mark.parametrize("reordering", ["shuffle", "sort_values", "set_index"])
@pytest.mark.parametrize("label_partitions", [5, 2])
def test_a_reordered_frame_keeps_each_label_with_its_row(reordering, label_partitions):
    table = TABLE[:3000].assign(key=np.arange(3000) % 17)
    frame = getattr(dd.from_pandas(table, npartitions=5), reordering)("key")
    profile = tauwise.summarize(frame[NAMES], frame.y.repartition(npartitions=label_partitions))
    assert_same(profile, tauwise.summarize(table[NAMES], table.y))


@pytest.mark.parametrize("filesystem", ["arrow", "fsspec"])
@pytest.mark.parametrize("size", ["20kB", "100kB"])
def test_files_repartitioned_by_size_lose_no_row(tmp_path, filesystem, size):
    table, names = TABLE[:6000], NAMES[:5]
    dd.from_pandas(table[[*names, "y"]], npartitions=12).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path, filesystem=filesystem).repartition(partition_size=size)
    assert_same(tauwise.summarize(frame[names], frame.y), tauwise.summarize(table[names], table.y))


FRAME = dd.from_pandas(TABLE[:100], npartitions=4)


@pytest.mark.parametrize(
    ("features", "labels", "words"),
    [
        (FRAME.x0, FRAME.y, "1 dimension"),
        (FRAME[NAMES], Y[:99], "100 rows but y has 99"),
        (FRAME[NAMES].assign(note="text"), FRAME.y, "Column 'note'"),
        (FRAME[NAMES].mask(FRAME[NAMES] == X[60, 3]), FRAME.y, "Row 60 .* column 'x3'"),
    ],
)
def test_unusable_data_are_refused_with_the_cause_and_the_place(features, labels, words):
    with pytest.raises(tauwise.DataError, match=words):
        tauwise.summarize(features, labels)
