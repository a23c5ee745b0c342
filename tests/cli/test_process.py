"""What only a real process shows: terminals, pipes, signals and start-up."""

import os
import pty
import signal
import subprocess
import sys

import pytest

IRNET = [sys.executable, "-m", "irnet"]
LONG_JOB = ["enumerate", "11", "--links", "2", "--rule", "b"]


def on_terminal(*words):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen([*IRNET, *words], stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    return process, ours


def read_until(terminal, text=None):
    seen = b""
    while text is None or text.encode() not in seen:
        try:
            seen += (part := os.read(terminal, 4096))
        except OSError:
            break
        if not part:
            break
    return seen.decode(errors="replace")


def test_a_terminal_gets_the_head_and_a_pipe_every_row():
    process, terminal = on_terminal("enumerate", "13")
    shown = read_until(terminal)
    assert process.wait() == 0
    assert "1,261 more rows" in shown
    piped = subprocess.run([*IRNET, "enumerate", "13"], capture_output=True, text=True, check=True)
    assert (piped.stdout.count("\n13 "), piped.stderr) == (1301, "")


def test_a_closed_pipe_is_quiet():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*IRNET, "enumerate", "13"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_shows_progress_and_stops_when_told(stop, tmp_path):
    process, terminal = on_terminal(*LONG_JOB, "-o", tmp_path / "out.csv")
    assert "Growing" in read_until(terminal, "Growing")
    process.send_signal(stop)
    rest = read_until(terminal, "interrupted")
    assert process.wait() == 130
    assert "Traceback" not in rest
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", [["enumerate", "6"], ["--help"]])
def test_small_commands_import_nothing_heavy(words):
    command = [sys.executable, "-X", "importtime", *IRNET[1:], *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "sympy", "igraph", "matplotlib"}
