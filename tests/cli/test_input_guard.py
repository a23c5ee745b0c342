"""No command writes over a file that it reads, by any path."""

import py_compile
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import irnet
from irnet.cli import output
from irnet.support.atomic import whole_file, whole_stream
from irnet.support.input_guard import protect_inputs, register_checkpoint

EDGES = "source,target\n1,2\n2,3\n"
RULE = "def choose_host(net):\n    return net.node()\n"


@pytest.fixture(autouse=True)
def edge_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (path := Path("t.csv")).write_text(EDGES)
    return path


@pytest.mark.parametrize("destination", ["t.csv", "sub/../t.csv", "hard.csv", "soft.csv"])
@pytest.mark.parametrize(
    "arguments",
    [
        "probability",
        "modules",
        "fit",
        "figure network",
        "figure hierarchy",
        "figure fit",
        "figure realizations 5 --start",
        "grow 5 --start",
        "enumerate 5 --start",
        "simulate 5 --checkpoint",
    ],
)
def test_command_rejects_output_that_is_an_input(command, edge_file, arguments, destination):
    Path("sub").mkdir()
    Path("hard.csv").hardlink_to(edge_file)
    Path("soft.csv").symlink_to(edge_file)
    result = command(*arguments.split(), edge_file, "-o", destination)
    assert result.is_refusal(f"error: cannot write {destination}: it is also the")
    assert edge_file.read_text() == EDGES


def test_command_replaces_file_that_only_an_earlier_command_read(command, edge_file):
    assert command("probability", edge_file).status == 0
    assert command("enumerate", 4, "-o", edge_file).status == 0
    assert edge_file.read_text().startswith("n,graph6")


@pytest.mark.parametrize("destination", ["rule.py", "guard_helper.py", "t.csv"])
def test_command_protects_all_that_a_rule_file_reads(command, monkeypatch, destination):
    Path("rule.py").write_text("from guard_helper import choose_host\nopen('t.csv').close()\n")
    Path("guard_helper.py").write_text(RULE)
    py_compile.compile("guard_helper.py")  # The import then opens only the bytecode.
    monkeypatch.setattr(irnet, "ensemble", lambda *_, **__: pytest.fail("the work has started"))
    contents = Path(destination).read_text()
    options = ["--rule", "rule.py:choose_host", "--format", "csv", "-o", destination]
    result = command("enumerate", 4, *options)
    sys.modules.pop("guard_helper", None)
    assert result.is_refusal(f"error: cannot write {destination}: it is also the input file")
    assert Path(destination).read_text() == contents


def test_command_rejects_output_that_is_a_new_checkpoint(command):
    Path("link.json").symlink_to("new.json")
    result = command("simulate", 5, "--checkpoint", "new.json", "-o", "link.json")
    assert result.is_refusal("it is also the checkpoint")
    assert not Path("new.json").exists()


def test_command_rejects_checkpoint_that_is_an_input(command):
    Path("rule.py").write_text(f"open('empty').close()\n{RULE}")
    Path("empty").touch()
    result = command("simulate", 5, "--rule", "rule.py:choose_host", "--checkpoint", "empty")
    assert result.is_refusal("cannot write empty: it is also the input file")


@pytest.mark.parametrize(
    ("arguments", "stream", "mode"), [("- -o t.csv", "stdin", "r"), ("t.csv", "stdout", "a")]
)
def test_command_protects_redirected_file(edge_file, arguments, stream, mode):
    with edge_file.open(mode) as file:
        words = [sys.executable, "-m", "irnet", "probability", *arguments.split()]
        process = subprocess.run(words, stderr=subprocess.PIPE, text=True, **{stream: file})
    assert (process.returncode, "it is also the" in process.stderr) == (2, True)
    assert edge_file.read_text() == EDGES


@pytest.mark.parametrize("open_output", [whole_file, whole_stream])
def test_writer_rejects_input_without_an_earlier_check(edge_file, open_output):
    with pytest.raises(irnet.InputError, match="also the input file"), protect_inputs():
        edge_file.read_text()
        with open_output(edge_file):
            pass
    assert edge_file.read_text() == EDGES


def test_partial_result_skips_names_of_inputs(edge_file):
    Path("partial-t.csv").write_text(EDGES)
    result = SimpleNamespace(partial=True, save=lambda path, _: path.write_text("result"))
    with protect_inputs(), pytest.warns(irnet.Notice, match="in partial-partial-partial-t.csv"):
        Path("partial-t.csv").read_text()
        register_checkpoint(Path("partial-partial-t.csv"))
        output._save(result, edge_file, "csv")
    assert Path("partial-t.csv").read_text() == EDGES
    assert Path("partial-partial-partial-t.csv").read_text() == "result"
