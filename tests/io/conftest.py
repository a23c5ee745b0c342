import pytest


@pytest.fixture
def write_table(tmp_path):
    """Write text to a file with no suffix, and return its path."""

    def write_text(text):
        (tmp_path / "table").write_text(text)
        return tmp_path / "table"

    return write_text
