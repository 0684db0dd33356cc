"""The sources that a build is given."""

from dataclasses import dataclass, field
from functools import cached_property

from sonomap.dataset import Dataset
from sonomap.errors import UsageError
from sonomap.tables.options import list_table_files


@dataclass(frozen=True)
class BuildInputs:
    """Directories of audio, table files, a table in memory, or nothing for the stored sources."""

    paths: list[str] = field(default_factory=list)
    data: Dataset | None = None

    @property
    def is_empty(self) -> bool:
        return not self.paths and self.data is None

    @cached_property
    def is_table(self) -> bool:
        has_tables = [bool(list_table_files(path)) for path in self.paths]
        if any(has_tables) and not all(has_tables):
            raise UsageError("A project holds audio or a table, not both: build them separately.")
        return any(has_tables) or self.data is not None
