"""A sound library of one size, with the project and the files that each measurement starts from."""

import shutil
from functools import cached_property

import numpy as np
lazy import pandas as pd

from benchmarks.paths import CACHE_DIRECTORY, get_unseen_directory
lazy import sonomap
lazy from benchmarks.data.downloads import download_samples
lazy from benchmarks.data.sounds import generate_unseen_library

SIZES = (300, 10_000, 100_000)
OUTPUT_ROOT = CACHE_DIRECTORY / "everything"
LABEL_STRIDE = 10
ADDED_FILE_COUNT = 10


class Library:
    def __init__(self, size):
        self.size = size
        self.sound_directory = get_unseen_directory(size)
        self._directory = OUTPUT_ROOT / str(size)
        self._template_directory = self._directory / "built"
        self.project_directory = self._directory / "in use"
        self.output_directory = self._directory / "out"
        self.added_directory = self._directory / "arrivals"
        self.query_path = self.added_directory / "0.flac"
        self.table_path = self._directory / "table.csv"
        self.label_path = self._directory / "labels.csv"
        self.parquet_path = self._directory / "columns.parquet"

    def prepare(self):
        """Build the template project once, with every tenth item labeled by its directory."""
        if (self._directory / "ends.npy").exists():  # the last file written
            return
        project = sonomap.build(generate_unseen_library(self.size), self._template_directory)
        snapshot = project.map()
        items = np.array(snapshot.ids)
        labels = snapshot.dataset.metadata["folder"].astype(str)
        label_table = pd.DataFrame({"item": items[::LABEL_STRIDE], "label": labels[::LABEL_STRIDE]})
        label_table.to_csv(self.label_path, index=False)
        project.import_labels(self.label_path)
        pd.DataFrame(snapshot.features).add_prefix("f").to_csv(self.table_path, index=False)
        pd.DataFrame(project.table()).to_parquet(self.parquet_path)
        self.added_directory.mkdir(exist_ok=True)
        sample_paths = sorted(download_samples().glob("*.flac"))[:ADDED_FILE_COUNT]
        for index, path in enumerate(sample_paths):
            shutil.copy(path, self.added_directory / f"{index}.flac")
        arrays = {
            "features": snapshot.features,
            "xy": snapshot.xy,
            "items": items,
            "classes": np.unique(labels, return_inverse=True)[1],
            "ends": items[[len(items) // 3, 2 * len(items) // 3]],
        }
        for name, array in arrays.items():
            np.save(self._directory / f"{name}.npy", array)

    def reset_project(self, *, empty):
        """Delete the outputs and the project. Unless ``empty``, copy the template project."""
        for directory in (self.project_directory, self.output_directory):
            shutil.rmtree(directory, ignore_errors=True)
        self.output_directory.mkdir()
        if not empty:
            shutil.copytree(self._template_directory, self.project_directory)

    def _load_array(self, name):
        return np.load(self._directory / f"{name}.npy")

    @cached_property
    def features(self):
        return self._load_array("features")

    @cached_property
    def xy(self):
        return self._load_array("xy")

    @cached_property
    def classes(self):
        return self._load_array("classes")

    @cached_property
    def ids(self):
        return self._load_array("items").tolist()

    @cached_property
    def query_items(self):
        """Two items, which are the queries and the ends of a path."""
        return self._load_array("ends").tolist()

    @cached_property
    def query_rows(self):
        return [self.ids.index(item) for item in self.query_items]
