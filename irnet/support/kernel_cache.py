"""The disk cache of compiled kernels.

Numba invalidates a kernel only when its own file changes, and so keeps stale machine code when a
callee in another file does. Here each module's kernels go in a directory that is named after the
source of that module and of all that it imports eagerly. Numba cannot resolve a lazy import.

The base classes are private to Numba, so pyproject.toml bounds Numba's version.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.runtime import rtsys

from irnet.version import __version__

PACKAGE_PARENT = Path(__file__).parents[2]

MAX_IDLE_SECONDS = 30 * 24 * 3600
MAX_IDLE_SECONDS_IF_SUPERSEDED = 3600
"""For another version of a module that was just compiled: a second installation may use it."""

_EAGER_IMPORT = re.compile(
    r"^(?:from (irnet[\w.]*) import (\([^)]*\)|.*)|import (irnet[\w.]*))", re.MULTILINE
)
_DIRECTORY_NAME = re.compile(r"(?:(?P<module>[\w.]+)-)?[0-9a-f]{16}")


def find_dependencies(source_path: Path) -> set[Path]:
    """Return `source_path` and the files of irnet that it imports eagerly, directly or not."""
    dependencies, pending = set(), [source_path]
    while pending:
        if (path := pending.pop()) not in dependencies:
            dependencies.add(path)
            pending.extend(_read_module(path)[1])
    return dependencies


@cache
def _read_module(source_path: Path) -> tuple[bytes, list[Path]]:
    """Return the digest of a file, and the files that it imports. Parsing would take far longer."""
    source = source_path.read_bytes()
    candidates = [
        PACKAGE_PARENT / (module.replace(".", "/") + suffix)
        for module in _iter_imported_names(source.decode())
        for suffix in (".py", "/__init__.py")
    ]
    return hashlib.sha256(source).digest(), [path for path in candidates if path.is_file()]


def _iter_imported_names(source: str) -> Iterator[str]:
    for package, names, module in _EAGER_IMPORT.findall(source):
        yield package or module
        yield from (f"{package}.{name}" for name in re.findall(r"\w+", names))


@cache
def compute_directory_name(source_path: Path) -> str:
    """Return ``MODULE-DIGEST``, the name of the directory for the kernels of one file."""
    digests = sorted(_read_module(path)[0] for path in find_dependencies(source_path))
    digest = hashlib.sha256(b"".join([__version__.encode(), *digests])).hexdigest()[:16]
    return f"{source_path.parent.name}.{source_path.stem}-{digest}"


def get_cache_root() -> Path:
    """Return the directory that holds the cache directories of all modules."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "irnet")
    return platformdirs.user_cache_path("irnet")


def remove_stale_directories(current_directory: Path) -> None:
    """Delete the siblings of `current_directory` from which no kernel was loaded lately."""
    current_module = current_directory.name.rpartition("-")[0]
    for directory in current_directory.parent.iterdir():
        if match := _DIRECTORY_NAME.fullmatch(directory.name):
            is_superseded = match["module"] == current_module
            max_idle = MAX_IDLE_SECONDS_IF_SUPERSEDED if is_superseded else MAX_IDLE_SECONDS
            if time.time() - directory.stat().st_mtime > max_idle:
                shutil.rmtree(directory, ignore_errors=True)


class _DependencyLocator(UserProvidedCacheLocator):
    def get_cache_path(self) -> str:
        return str(get_cache_root() / compute_directory_name(Path(self._py_file)))

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> Any:
        return cls(py_func, py_file) if Path(py_file).is_file() else None


class _DependencyCacheImpl(CompileResultCacheImpl):
    _locator_classes = (_DependencyLocator,)


class KernelCache(FunctionCache):
    """Loads machine code without first importing Numba's whole compiler, which takes 0.2 s."""

    _impl_class = _DependencyCacheImpl

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            os.utime(self.cache_path)  # The time of last use decides which directories are stale.
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything, and recompiling repairs it.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full or read-only disk costs only the next run's time.
            super().save_overload(sig, data)
            remove_stale_directories(Path(self.cache_path))
