"""What this machine can give a job."""

from collections.abc import Iterator
from pathlib import Path

lazy import psutil
lazy from loky import cpu_count
lazy from rich.filesize import decimal

from irnet.errors import TooLargeError
from irnet.support.numbers import whole_number

MOST_WORKERS = 1024

MEMBERSHIPS, CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller that a membership names, in versions 2 and 1 of Linux's control groups:
# the files of the limit and of the usage, and the prefix of the hierarchical keys of memory.stat.
_MEMORY_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
# The kernel reclaims both lists of the page cache before it enforces a limit. Neither holds tmpfs.
_PAGE_CACHE_KEYS = ("active_file", "inactive_file")


def worker_count(workers: int | None) -> int:
    """Return the number of workers asked for, or else every core that this process may use."""
    if workers is None:
        return int(cpu_count())  # which sees a container's quota and a batch job's cores
    count = whole_number(workers, "the number of workers", least=1)
    if count > MOST_WORKERS:
        raise TooLargeError(f"the number of workers must be at most {MOST_WORKERS}, not {count}")
    return count


def free_memory() -> int:
    """Return the bytes that a job can take without swapping or passing a limit set on it."""
    free = [psutil.virtual_memory().available, *_free_in_control_groups()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            free.append(limit - process.memory_info().vms)
    return max(0, int(min(free)))


def _free_in_control_groups() -> Iterator[int]:
    """Yield what is left under each limit of a container or a batch job, and of those around it."""
    for line in _read_kernel_file(MEMBERSHIPS).splitlines():
        _, controller, group = line.split(":", 2)
        if controller not in _MEMORY_FILES:
            continue
        limit_file, usage_file, prefix = _MEMORY_FILES[controller]
        for ancestor in (Path(group), *Path(group).parents):
            directory = CONTROL_GROUPS / controller / ancestor.relative_to("/")
            if (limit := _read_kernel_file(directory / limit_file)) in ("", "max"):
                continue
            usage = int(_read_kernel_file(directory / usage_file) or 0)
            statistics = _read_kernel_file(directory / "memory.stat")
            counters = dict(map(str.split, statistics.splitlines()))
            page_cache = sum(int(counters.get(prefix + key, 0)) for key in _PAGE_CACHE_KEYS)
            yield int(limit) - max(0, usage - page_cache)


def _read_kernel_file(path: Path) -> str:
    """Return the contents, or "" if this kernel or sandbox does not expose the file."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def bytes_text(count: int) -> str:
    """Write an amount of memory for a message.

    >>> bytes_text(57_300 * 10**9)
    '57.3 TB'
    """
    return decimal(count) if count < 10**21 else "1,000 EB or more"


def require_memory(needed: int, job: str) -> None:
    """Refuse a job that needs more bytes than are free."""
    free = free_memory()
    if needed > free:
        raise TooLargeError(
            f"{job} needs about {bytes_text(needed)} of memory, and {bytes_text(free)} is free"
        )
