"""Limits of containers and batch jobs, killed workers, and a damaged kernel cache."""

import os
import signal
import subprocess
import sys

import pytest

from irnet import TooLargeError
from irnet.support import resources
from irnet.support.parallel import map_on_processes

VERSION_2 = ("0::/job/step", "", "memory.max", "memory.current", "", "max")
VERSION_1 = (
    "4:memory:/job/step",
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    "total_",
    2**63 - 4096,
)


def python(code, **environment):
    words = [sys.executable, "-c", code]
    return subprocess.check_output(words, text=True, env=os.environ | environment).strip()


@pytest.mark.parametrize("version", [VERSION_1, VERSION_2])
@pytest.mark.parametrize(
    ("counters", "expected"),
    [
        ({"anon": 1500, "shmem": 100, "inactive_file": 400, "active_file": 1000}, 3400),
        ({"anon": 3000}, 2000),
        (None, 2000),
    ],
)
def test_free_memory_respects_enclosing_cgroup(version, counters, expected, tmp_path, monkeypatch):
    membership, controller, limit_file, usage_file, prefix, unlimited = version
    (tmp_path / "cgroup").write_text(f"1:cpu:/\n{membership}\n")
    for group, limit in [("job", 5000), ("job/step", unlimited)]:
        (directory := tmp_path / controller / group).mkdir(parents=True)
        (directory / limit_file).write_text(f"{limit}\n")
        (directory / usage_file).write_text("3000\n")
        if counters is not None:
            lines = (f"{prefix}{key} {value}\n" for key, value in counters.items())
            (directory / "memory.stat").write_text("".join(lines))
    monkeypatch.setattr(resources, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(resources, "CONTROL_GROUPS", tmp_path)
    assert resources.free_memory() == expected


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="OpenBLAS starts one thread on one core")
def test_limit_blas_threads_covers_scipy_and_overlapping_blocks():
    program = """
import numpy, threadpoolctl
from irnet.support.blas import limit_blas_threads

def print_thread_counts():
    pools = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
    print({pool["num_threads"] for pool in pools})

first, second = limit_blas_threads(), limit_blas_threads()
first.__enter__(), second.__enter__()
import scipy.linalg
print_thread_counts()
for block in first, second:  # in the order in which two threads may finish
    block.__exit__(None, None, None)
    print_thread_counts()
"""
    assert python(program, OPENBLAS_NUM_THREADS="2").split("\n") == ["{1}", "{1}", "{2}"]


def test_free_memory_and_workers_see_the_limits_of_a_process():
    limited = """
import os, resource
from irnet.support.resources import free_memory, worker_count
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(0 < free_memory() < 10**9, worker_count(None))
"""
    assert python(limited) == "True 1"


def test_a_killed_worker_gets_one_line():
    with pytest.raises(TooLargeError, match=r"^a worker process was killed.*$"):
        list(map_on_processes(signal.raise_signal, [signal.SIGKILL], 2))


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_truncated_file_in_the_kernel_cache_is_compiled_again(damaged, tmp_path, monkeypatch):
    import numba

    from irnet.support.jit import kernel

    def double(value):
        return 2 * value

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(1) == 2
    (file,) = tmp_path.rglob(damaged)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    mended, reloaded = kernel(double), kernel(double)
    assert (mended(2), reloaded(3)) == (4, 6)
    assert not mended.stats.cache_hits
    assert reloaded.stats.cache_hits
