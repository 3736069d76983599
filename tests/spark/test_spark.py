"""Spark frames give the in-memory profile, from two worker processes. Needs Java."""

import os
import sys

import numpy as np
import pandas as pd
import pytest
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.sql import SparkSession, functions
from scipy import sparse

import tauwise
from tests.support.profiles import assert_same, dataset, threshold_gap

X, Y = dataset(40_000, 6, 3000)
X += 1e6
EXPECTED = tauwise.summarize(X, Y)
NAMES = ["a", "b", "c", "d", "e", "f"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(pd.DataFrame(X, columns=NAMES).assign(y=Y)).cache()


def test_the_rows_are_read_in_two_other_processes(frame, tmp_path, monkeypatch):
    read = tauwise.spark._read

    def signed_read(*arguments):
        (tmp_path / str(os.getpid())).touch()
        return read(*arguments)

    monkeypatch.setattr(tauwise.spark, "_read", signed_read)
    assert_same(tauwise.spark.summarize(frame, NAMES, "y"), EXPECTED, 1e-6)
    assert len({path.name for path in tmp_path.iterdir()} - {str(os.getpid())}) >= 2


def test_separate_columns_an_array_a_vector_and_a_mixture_agree(frame):
    packed = VectorAssembler(inputCols=NAMES, outputCol="vector").transform(frame)
    packed = packed.withColumns(
        {"array": functions.array(*NAMES), "tail.1": functions.array(*NAMES[2:])}
    )
    for features in (NAMES, "array", "vector", ["a", "b", "tail.1"]):
        assert_same(tauwise.spark.summarize(packed, features, "y"), EXPECTED, 1e-6)


def test_many_partitions_that_each_hold_one_class_give_the_same_threshold(frame):
    by_class = frame.repartitionByRange(19, "y", "a")
    profile = tauwise.spark.summarize(by_class, NAMES, "y")
    np.testing.assert_allclose(profile["separation"], EXPECTED["separation"], 1e-6)
    assert threshold_gap(profile, EXPECTED, C=1) < 0.03


def test_sparse_vectors_stay_sparse_beside_dense_ones(spark):
    matrix = sparse.random_array(
        (60, 30_000), density=0.01, format="csr", random_state=np.random.default_rng(0)
    )
    vectors = [Vectors.sparse(30_000, row.indices, row.data) for row in matrix]
    vectors[7] = Vectors.dense(vectors[7].toArray())
    labels = ["spam" if at % 5 == 0 else "ham" for at in range(60)]
    frame = spark.createDataFrame(zip(vectors, labels, strict=True), ["text", "label"])
    assert_same(tauwise.spark.summarize(frame, "text", "label"), tauwise.summarize(matrix, labels))


def test_standardising_is_that_of_the_whole(frame):
    profile = tauwise.spark.summarize(frame, NAMES, "y", standardize=True)
    assert_same(profile, tauwise.summarize(X / X.std(axis=0), Y), 1e-6)


@pytest.mark.parametrize(
    ("schema", "cells", "words"),
    [
        ("double", [1.0, 2.0, 3.0, None], "Row 3 .* column 'x'.*missing"),
        ("array<float>", [[1.0], [2.0], [3.0], None], "Row 3 .* is null"),
        ("array<int>", [[1], [2], [3], [4, 5]], "Row 3 .* 2 values"),
        ("string", list("abcd"), "Column 'x' has the type string"),
        ("double", [], "no rows"),
    ],
)
def test_unusable_frames_are_refused_with_the_cause_and_the_place(spark, schema, cells, words):
    frame = spark.createDataFrame(
        list(zip(cells, [0, 1, 0, 1], strict=False)), f"x {schema}, y int"
    )
    with pytest.raises(tauwise.DataError, match=words):
        tauwise.spark.summarize(frame, "x", "y")


def test_summarize_says_what_to_call(frame):
    with pytest.raises(tauwise.DataError, match=r"tauwise\.spark\.summarize"):
        tauwise.summarize(frame, "y")
