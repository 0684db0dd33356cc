"""What labels and lists refer to."""

from typing import NamedTuple, Self

from sonomap.storage.connection import Connection

WHOLE_ITEM = -1


class ItemRef(NamedTuple):
    """A file or a table row, or a time span of a file."""

    uid: str
    """A file's id, or a row's own identifier. It follows the content, and is never reused."""
    start_ms: int = WHOLE_ITEM
    end_ms: int = WHOLE_ITEM

    @property
    def is_span(self) -> bool:
        return self.start_ms != WHOLE_ITEM

    def without_span(self) -> Self:
        return type(self)(self.uid)

    def format_fragment(self) -> str:
        """Return ``#t=12,15`` for a span, and "" for a whole item."""
        return f"#t={self.start_ms / 1000:.10g},{self.end_ms / 1000:.10g}" if self.is_span else ""


def load_referenced_uids(connection: Connection, *, spans_only: bool = False) -> set[str]:
    """Return the items that an annotation, the undo history or a list refers to."""
    queries = [
        f"SELECT item_uid FROM {table} WHERE start_ms != {WHOLE_ITEM} OR NOT :spans_only"
        for table in ("annotations", "annotation_history", "list_entries")
    ]
    return {
        uid for (uid,) in connection.execute(" UNION ".join(queries), {"spans_only": spans_only})
    }
