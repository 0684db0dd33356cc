"""The BLAS thread limit when blocks overlap."""

import threading

import pytest
import scipy.linalg  # noqa: F401 (loads both BLAS libraries)
from threadpoolctl import threadpool_info, threadpool_limits

from sonomap.runtime.blas import limit_blas_threads


def get_thread_counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def overlapping_counts():
    """Return the thread counts after the first of two blocks exits, and after the second."""
    entered = threading.Event()
    released = threading.Event()

    def hold_limit():
        with limit_blas_threads():
            entered.set()
            released.wait(30)

    with threadpool_limits(2, "blas"):
        if get_thread_counts() != {2}:
            pytest.skip("the BLAS thread count cannot be set")
        thread = threading.Thread(target=hold_limit)
        thread.start()
        assert entered.wait(30)
        with limit_blas_threads():
            released.set()
            thread.join()
            counts_inside = get_thread_counts()
        return counts_inside, get_thread_counts()


def test_limit_holds_until_last_block_exits(overlapping_counts):
    assert overlapping_counts[0] == {1}


def test_last_block_restores_thread_count(overlapping_counts):
    assert overlapping_counts[1] == {2}
