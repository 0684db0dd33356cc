"""Locate MNIST's IDX files, in the original layout and in Kaggle's.

Kaggle spells ``train-images-idx3-ubyte`` as ``train-images.idx3-ubyte``, and has a second copy of
each file inside a directory of the same name.
"""

import os
import re

from sonomap.paths.placeholders import is_placeholder

_IMAGES = re.compile(r"images[-.]idx3-ubyte(\.gz)?$")
_LABELS = re.compile(r"labels[-.]idx1-ubyte(\.gz)?$")


def find_image_files(directory: str) -> list[str]:
    """Return one image file for each split in ``directory``, with train before t10k."""
    paths = _index_files(directory, _IMAGES)
    return [paths[split] for split in sorted(paths, reverse=True)]


def find_label_file(image_path: str) -> str | None:
    """Return the label file of the same split as ``image_path``, if there is one."""
    directory, name = os.path.split(os.path.abspath(image_path))
    if not _IMAGES.search(name):
        return None
    split = _IMAGES.sub("", name)
    label_path = _index_files(directory, _LABELS).get(split)
    if label_path is None and _IMAGES.search(directory):
        return _index_files(os.path.dirname(directory), _LABELS).get(split)
    return label_path


def _index_files(directory: str, pattern: re.Pattern[str]) -> dict[str, str]:
    """Map each split's name prefix to a file. A top-level file overrides a nested copy."""
    paths = _list_matches(directory, pattern)
    nested_paths = [
        nested_path
        for path in paths
        if os.path.isdir(path) and not is_placeholder(path)
        for nested_path in _list_matches(path, pattern)
    ]
    return {
        pattern.sub("", os.path.basename(path)): path
        for path in nested_paths + paths
        if os.path.isfile(path)
    }


def _list_matches(directory: str, pattern: re.Pattern[str]) -> list[str]:
    return [
        os.path.join(directory, name)
        for name in sorted(os.listdir(directory))
        if pattern.search(name) and not name.startswith("._")
    ]
