"""Output files that appear whole or not at all."""

import gzip
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from irnet.errors import InputError
from irnet.support.input_guard import is_checkpoint, register_output

_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}
_MOST_LINKS = 40


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a path that cannot be written. Call it before the work starts."""
    register_output(Path(path))
    if not _is_stream(Path(path)):
        _new_draft(Path(path)).unlink()


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a draft to write to, which replaces `path` only if the block succeeds."""
    target = Path(path)
    if not is_checkpoint(target):
        register_output(target)
    if _is_stream(target):
        with whole_stream(target) as stream, tempfile.TemporaryDirectory() as folder:
            yield (draft := Path(folder, target.name))
            stream.write(draft.read_bytes())
        return
    draft = _new_draft(target)
    try:
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target.resolve())
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_stream(path: str | os.PathLike[str]) -> Iterator[Any]:
    """Open a `whole_file` for bytes, which are gzipped if its name ends in ``.gz``."""
    register_output(Path(path))
    with ExitStack() as stack:
        if (descriptor := _descriptor(Path(path))) is not None:
            # Opening it again by name would empty a file that the shell is appending to.
            stream: Any = stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        else:
            target = Path(path) if _is_stream(Path(path)) else stack.enter_context(whole_file(path))
            stream = stack.enter_context(target.open("wb"))
        if str(path).lower().endswith(".gz"):
            # With no name or time in it, the same contents always give the same bytes.
            stream = stack.enter_context(gzip.GzipFile("", "wb", 1, stream, mtime=0))
        yield stream


def _descriptor(path: Path) -> int | None:
    """Return the open file that /dev/stdout or /dev/fd/3, or a link to one, stands for."""
    for _ in range(_MOST_LINKS):
        name = os.path.normpath(path.absolute())
        if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name):
            return int(numbered[1])
        if name in _STANDARD_STREAMS or not path.is_symlink():
            return _STANDARD_STREAMS.get(name)
        path = path.parent / path.readlink()
    return None


def _is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or an open file, which must be written in place."""
    return path.is_char_device() or path.is_fifo() or _descriptor(path) is not None


def _new_draft(target: Path) -> Path:
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {target}: it is read-only")
    # The draft keeps the suffixes, since writers choose a format by them.
    draft = target.resolve().with_name(f".{os.urandom(4).hex()}.{target.name[-100:]}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    return draft
