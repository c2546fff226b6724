import pytest


@pytest.fixture
def write(tmp_path):
    """Return a function that saves text or bytes, unchanged, and returns the path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
