import os
import shutil
import subprocess
import sys
import time

import pytest

from irnet.support import kernel_cache

PACKAGE = kernel_cache.PACKAGE_PARENT / "irnet"

CALLER = """
from irnet.callee import (
    OFFSET,
)
from irnet.support.jit import kernel

@kernel
def add_offset(value):
    return value + OFFSET
"""


def test_kernel_recompiles_only_when_a_dependency_changes(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "irnet", ignore=shutil.ignore_patterns("*.pyc"))
    (package / "caller.py").write_text(CALLER)
    script = "from irnet.caller import add_offset as f; print(f(1), len(f.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run_after_writing(name, source):
        (package / name).write_text(source)
        output = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
        )
        return tuple(map(int, output.split()))

    assert run_after_writing("callee.py", "OFFSET = 1") == (2, 0)
    assert run_after_writing("unrelated.py", "OFFSET = 5") == (2, 1)
    assert run_after_writing("callee.py", "OFFSET = 100") == (101, 0)


def test_find_dependencies_follows_submodules_and_skips_lazy_imports(tmp_path):
    source = tmp_path / "module.py"
    source.write_text("from irnet import errors\nlazy from irnet.version import __version__\n")
    expected = {source, PACKAGE / "__init__.py", PACKAGE / "errors.py"}
    assert kernel_cache.find_dependencies(source) == expected


@pytest.mark.parametrize(
    ("name", "idle_hours", "is_removed"),
    [
        ("sim.draws-" + "1" * 16, 2, True),
        ("sim.draws-" + "1" * 16, 0.5, False),
        ("sim.other-" + "1" * 16, 2, False),
        ("sim.other-" + "1" * 16, 1000, True),
        ("1" * 16, 1000, True),
        ("unrelated", 1000, False),
    ],
)
def test_remove_stale_directories_goes_by_last_use(name, idle_hours, is_removed, tmp_path):
    (current := tmp_path / ("sim.draws-" + "0" * 16)).mkdir()
    (sibling := tmp_path / name).mkdir()
    os.utime(sibling, (0, time.time() - 3600 * idle_hours))
    kernel_cache.remove_stale_directories(current)
    assert current.exists()
    assert sibling.exists() != is_removed
