"""The directories that the benchmarks read and write."""

import os
from pathlib import Path

from platformdirs import user_cache_path

CACHE_DIRECTORY = Path(os.environ.get("SONOMAP_BENCH") or user_cache_path("sonomap-bench"))
ARRAY_DIRECTORY = CACHE_DIRECTORY / "arrays"
PROJECT_DIRECTORY = CACHE_DIRECTORY / "projects"
REPORT_DIRECTORY = CACHE_DIRECTORY / "reports"
IMAGE_DIRECTORY = Path("docs/images")


def get_unseen_directory(file_count):
    return CACHE_DIRECTORY / f"unseen-{file_count}"
