"""Complete computations, compiled for a processor without SIMD extensions."""

import json
import os

import pytest

import sonomap
from sonomap.kernels.simd import SIMD_WIDTH
from tests.support import compute_features, generate_blobs, generate_tone, run_python


def compute_mfcc():
    return float(compute_features("dupont", generate_tone(440))["mfcc_mean_1"])


def print_results():
    matrix, labels = generate_blobs(300)
    knn_error = sonomap.metrics.knn_error(sonomap.TSNE().fit_transform(matrix), labels)
    print(json.dumps({"simd_width": SIMD_WIDTH, "knn_error": knn_error, "mfcc": compute_mfcc()}))


@pytest.fixture(scope="module")
def results():
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    script = f"from {__name__} import print_results; print_results()"
    return json.loads(run_python("-c", script, env=environment).stdout)


def test_simd_width_is_eight(results):
    assert results["simd_width"] == 8


def test_tsne_separates_clusters(results):
    assert results["knn_error"] == 0


def test_features_match_the_host_processor(results):
    assert results["mfcc"] == pytest.approx(compute_mfcc(), rel=1e-3)
