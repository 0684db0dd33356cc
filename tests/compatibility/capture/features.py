"""Write the golden feature vectors."""

import os
import tempfile
from pathlib import Path

import numpy as np

from tests.compatibility import golden_sounds


def capture_features() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["SONOMAP_HOME"] = str(Path(directory, "home"))
        sound_directory = Path(directory, "sounds")
        golden_sounds.write_golden_sounds(sound_directory)
        arrays = {"sound_digests": golden_sounds.compute_sound_digests(sound_directory)}
        for case_name in golden_sounds.CASE_NAMES:
            scratch_directory = Path(directory, case_name)
            dataset = golden_sounds.extract_case(case_name, sound_directory, scratch_directory)
            arrays |= _convert_to_arrays(case_name, dataset)
    np.savez_compressed(golden_sounds.GOLDEN_DIRECTORY / "golden.npz", **arrays)


def _convert_to_arrays(case_name, dataset):
    if dataset.skipped:
        raise RuntimeError(f"Case {case_name!r} skipped files: {dataset.skipped}.")
    arrays = {
        "ids": dataset.ids,
        "columns": dataset.columns,
        "matrix": dataset.matrix,
        "standardized": dataset.standardized(),
    }
    for name, column in dataset.metadata.items():
        arrays[f"metadata/{name}"] = column.astype(str) if column.dtype == object else column
    return {f"{case_name}/{name}": array for name, array in arrays.items()}
