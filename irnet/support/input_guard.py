"""Keeps a command from writing over any file that it reads.

Readers need no cooperation: an audit hook records each file that Python opens for reading or
executes. Writers call `register_output`. Whichever of the two comes second raises, so a conflict
is reported as soon as it exists. Files are compared by device and inode, which covers all links.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from irnet.errors import InputError

type File = Path | int
"""An absolute path, or a file descriptor."""

_STDIN, _STDOUT = 0, 1


@dataclass
class _CommandFiles:
    """The files of the running command, each with its description for an error message."""

    inputs: dict[File, str] = field(default_factory=dict)
    outputs: dict[File, str] = field(default_factory=dict)
    checkpoint: Path | None = None
    conflict: InputError | None = None

    def add_input(self, file: File, description: str) -> None:
        self.inputs.setdefault(file, description)
        if output := _find_same_file(file, self.outputs):
            self.reject(output, description)

    def find_input(self, file: File) -> str | None:
        # A checkpoint that does not exist yet has no inode.
        if isinstance(file, Path) and os.path.realpath(file) == str(self.checkpoint):
            return "the checkpoint"
        return _find_same_file(file, self.inputs)

    def add_output(self, file: File, description: str) -> None:
        if source := self.find_input(file):
            self.reject(description, source)
        self.outputs.setdefault(file, description)

    def reject(self, output: str, source: str) -> NoReturn:
        self.conflict = InputError(f"cannot write {output}: it is also {source}")
        raise self.conflict


# Not a ContextVar, since the command's worker threads must see it.
_files: _CommandFiles | None = None


@contextmanager
def protect_inputs() -> Iterator[None]:
    """Raise `InputError` if the block would write to a file that it reads."""
    global _files
    _install_audit_hook()
    files = _CommandFiles(inputs={_STDIN: "the standard input"})
    files.add_output(_STDOUT, "the standard output")
    _files = files
    try:
        yield
    except Exception:
        # A reader may have wrapped the conflict in an error of its own.
        if files.conflict:
            raise files.conflict from None
        raise
    finally:
        _files = None


def register_output(path: Path) -> None:
    """Reject `path` if it is an input, and reject any later attempt to read it."""
    if _files is not None:
        _files.add_output(path.absolute(), str(path))


def register_checkpoint(path: Path) -> None:
    """Declare the one file that the command both reads and updates. It can have no other role."""
    if _files is None:
        return
    if source := _files.find_input(path.absolute()):
        _files.reject(str(path), source)
    _files.checkpoint = Path(os.path.realpath(path))
    _files.add_input(_files.checkpoint, "the checkpoint")
    for output, description in list(_files.outputs.items()):
        _files.add_output(output, description)


def is_checkpoint(path: Path) -> bool:
    """Whether `path` was passed to `register_checkpoint`."""
    return _files is not None and Path(os.path.realpath(path)) == _files.checkpoint


def is_input(path: Path) -> bool:
    """Whether `register_output` would reject `path`."""
    return _files is not None and _files.find_input(path.absolute()) is not None


@cache
def _install_audit_hook() -> None:
    """Install the hook once, since Python cannot remove it."""
    sys.addaudithook(_record_read)


def _record_read(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        name, _, flags = arguments
        if isinstance(name, int) or flags & (os.O_WRONLY | os.O_TRUNC):
            return
    elif event == "exec":
        # A module that loads from its cached bytecode never opens its source file.
        name = arguments[0].co_filename
    else:
        return
    if (files := _files) is not None:
        name = os.fsdecode(name)
        files.add_input(Path(name).absolute(), f"the input file {name}")


def _find_same_file(file: File, candidates: dict[File, str]) -> str | None:
    """Return the description of the first of `candidates` that is the same regular file."""
    if (identity := _get_identity(file)) is None:
        return None
    entries = list(candidates.items())  # another thread may add one
    return next((text for other, text in entries if _get_identity(other) == identity), None)


def _get_identity(file: File) -> tuple[int, int] | None:
    """Return a regular file's device and inode. A write to a pipe or terminal loses no data."""
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    except OSError, ValueError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
