import pytest

from sonomap import read_table


@pytest.fixture
def read_csv(tmp_path):
    """Return a function that saves text or bytes as a CSV file and reads it."""

    def read_content(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read_content
