"""These tests run on a CUDA GPU where there is one, and otherwise in Triton's interpreter."""

import os
from importlib.util import find_spec

import pytest
import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
if DEVICE == "cpu":
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads it on import
if find_spec("triton") is None:  # it has wheels for Linux only
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def device():
    return DEVICE


@pytest.fixture
def forced_gpu(monkeypatch):
    """Send every job to the GPU code."""
    monkeypatch.setattr("sonomap.runtime.device._select_gpu", lambda: DEVICE)
