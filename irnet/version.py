"""The version that every result records."""

import hashlib
from functools import cache
from pathlib import Path

__version__ = "0.2.0"


@cache
def source_digest() -> str:
    """Return a digest of all of the package's source, which tells two copies of a version apart."""
    paths = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256(source.encode()).hexdigest()[:16]
