"""The interpreter accepts code that the compiler rejects, so each kernel is also compiled."""

import os
from pathlib import Path

from tests.support import run_python


def test_every_kernel_compiles_for_hopper(tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    result = run_python(Path(__file__).with_name("compile_kernels.py"), env=environment)
    assert result.stdout.split() == [
        "compute_squared_distances",
        "find_bin_minima",
        "find_bin_minima",
        "add_conditional_probabilities",
        "sum_edge_terms",
        "sum_edge_terms",
        "spread_charges",
        "interpolate_field",
        "update_positions",
    ]
