"""Where and how a simulation runs never changes its numbers."""

import json
import multiprocessing
import os
import random
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import networkx as nx
import numpy as np
import pytest

from irnet import InputError, Model, simulate
from irnet.sim.running import checkpoint, job, runner

EVERYTHING = {
    "sizes": [9, 40],
    "runs": 600,
    "observables": ["nucleus", "diameter"],
    "families": "star",
    "histograms": ["degrees", "max-degree"],
    "classes": True,
    "keep_values": True,
}
LONG = ["simulate", "1e6", "--format", "json"]
ALONE = ["--runs", "10000", "--workers", "1"]

# The command, with a checkpoint after nearly every chunk.
IRNET = """
import irnet.cli, irnet.sim.running.runner
irnet.sim.running.runner.SECONDS_BETWEEN_CHECKPOINTS = 0
irnet.cli.main()
"""


@pytest.fixture
def short_chunks(monkeypatch):
    monkeypatch.setattr(job, "_SHORTEST_CHUNK_NS", 5e4)


def as_json(**options):
    return simulate(**EVERYTHING | options).render("json")


@pytest.mark.parametrize(
    "options", [{}, {"sampler": "nucleus-only"}, {"model": Model(links=2), "families": "book"}]
)
def test_one_seed_gives_one_result(short_chunks, options):
    expected = as_json(rng=1, workers=1, **options)
    assert as_json(rng=1, workers=5, **options) == expected
    with ThreadPoolExecutor(3) as executor:
        assert as_json(rng=1, executor=executor, **options) == expected
    assert as_json(rng=2, **options).replace('"seed": 2', '"seed": 1') != expected


def test_the_seed_that_was_drawn_repeats_the_result():
    first = simulate(1e4, runs=100)
    assert simulate(1e4, runs=100, rng=first.seed).render("json") == first.render("json")
    assert simulate(10, runs=1).seed != first.seed
    assert len({simulate(10, rng=np.random.default_rng(1)).seed for _ in range(2)}) == 1


def test_an_interrupted_run_is_partial_and_resumes(short_chunks, monkeypatch, tmp_path):
    def interrupted(work, seed, stage, chunk):
        if chunk[0] == 3:
            raise KeyboardInterrupt
        return run_chunk(work, seed, stage, chunk)

    def recorded(work, seed, stage, chunk):
        numbers.append(chunk[0])
        return run_chunk(work, seed, stage, chunk)

    path, run_chunk, numbers = tmp_path / "run.npz", runner._run_chunk, []
    monkeypatch.setattr(runner, "_run_chunk", interrupted)
    part = simulate(**EVERYTHING, checkpoint=path)
    assert part.partial
    assert "Partial" in part.render()
    assert '"partial": true' in part.render("json")
    monkeypatch.setattr(runner, "_run_chunk", recorded)
    whole = simulate(**EVERYTHING, checkpoint=path)
    assert min(numbers) == 3
    assert whole.render("json") == as_json(rng=part.seed) == as_json(checkpoint=path)
    assert np.array_equal(part.values, whole.values[: part.runs])


def test_a_partial_result_spares_an_earlier_file(command, short_chunks, monkeypatch, tmp_path):
    def interrupted(work, seed, stage, chunk):
        if chunk[0]:
            raise KeyboardInterrupt
        return run_chunk(work, seed, stage, chunk)

    run_chunk, path = runner._run_chunk, tmp_path / "means.json"
    path.write_text("earlier")
    monkeypatch.setattr(runner, "_run_chunk", interrupted)
    assert command("simulate", 40, "--runs", "1e6", "-o", path).status == 130
    assert path.read_text() == "earlier"
    assert json.loads((tmp_path / "partial-means.json").read_text())["partial"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def chunks_done(path):
    if not path.exists():
        return 0
    with np.load(path) as archive:
        return sum(json.loads(str(archive["header"]))["chunks"].values())


@contextmanager
def under_way(path, *words):
    """Yield the command's process, once it has saved some work."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", IRNET, *words, "--checkpoint", path]
    with subprocess.Popen(command, **pipes) as process:
        try:
            wait_for(lambda: chunks_done(path) or process.poll() is not None)
            yield process
        finally:
            process.kill()


def test_a_killed_run_resumes_to_the_identical_result(command, tmp_path):
    path = tmp_path / "run.npz"
    with under_way(path, *LONG, *ALONE) as process:
        process.kill()
        assert process.wait() == -signal.SIGKILL
    done = chunks_done(path)
    resumed = command(*LONG, *ALONE, "--checkpoint", path)
    assert 0 < done < chunks_done(path)
    seed = json.loads(resumed.out)["seed"]
    assert resumed == command(*LONG, "--runs", 10_000, "--workers", 2, "--seed", seed)


def test_ctrl_c_reports_what_is_finished(tmp_path):
    with under_way(tmp_path / "run.npz", *LONG, "--runs", "1e9") as process:
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    record = json.loads(out)
    assert (process.returncode, err, record["partial"]) == (130, "irnet: interrupted\n", True)
    assert 0 < record["runs"] < record["requested_runs"]
    assert record["results"][0]["stderr"] > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("21", "sizes"),
        ("--runs 11", "runs"),
        ("--seed 2", "seed"),
        ("--redirect 1/2", "redirect"),
        ("--observable diameter", "observables"),
        ("--values", "values"),
        ("--sampler nucleus-only", "sampler"),
    ],
)
def test_a_checkpoint_from_other_settings_is_refused(command, tmp_path, words, cause):
    path = tmp_path / "run.npz"
    first = ("simulate", 20, "--checkpoint", path)
    assert command(*first).status == 0
    saved = path.read_bytes()
    assert command(*first, *words.split()).is_refusal(f"other settings ({cause}")
    assert path.read_bytes() == saved


THRESHOLD = 5


def above(graph, least=None):
    return max(degree for _, degree in graph.degree) > (least or THRESHOLD)


def two_steps(net):
    return net.neighbour(net.neighbour(net.node()))


def one_step(net):
    return net.neighbour(net.node())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (nx.radius, nx.diameter),
        (partial(above, least=5), partial(above, least=6)),
        (above, above),  # Its global changes.
        (lambda graph: random.random(),) * 2,
        (len, lambda graph: [len(graph)] * 2),
    ],
)
def test_a_function_that_gives_other_numbers_is_refused(first, second, tmp_path, monkeypatch):
    path = tmp_path / "run"
    simulate(10, runs=40, observables={"x": first}, rng=1, checkpoint=path)
    saved = path.read_bytes()
    monkeypatch.setitem(globals(), "THRESHOLD", 6)
    with pytest.raises(InputError, match="cannot be verified"):
        simulate(10, runs=40, observables={"x": second}, checkpoint=path)
    assert path.read_bytes() == saved


def test_a_function_is_also_verified_where_a_rare_event_showed(short_chunks, tmp_path):
    def is_star(tree):
        return len(tree.parents) == 1

    job = {"sizes": 400, "runs": 2000, "form": "nucleus", "rng": 1, "checkpoint": tmp_path / "run"}
    first = simulate(observables={"x": is_star}, **job)
    assert first.estimate().mean > 0
    with pytest.raises(InputError, match="cannot be verified"):
        simulate(observables={"x": lambda tree: 0}, **job)
    again = simulate(observables={"x": lambda tree: is_star(tree)}, **job)
    assert again.render("json") == first.render("json")


def test_a_users_rule_is_recorded_by_name_and_verified_by_its_runs(tmp_path, monkeypatch):
    job = {"sizes": 30, "runs": 100, "checkpoint": tmp_path / "run"}
    first = simulate(model=Model(rule=two_steps), **job).render("json")
    assert json.loads(first)["model"]["rule"] == "user:two_steps"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        again = simulate(model=Model(rule=two_steps), executor=executor, **job)
    assert again.render("json") == first
    monkeypatch.setattr(one_step, "__name__", "two_steps")
    with pytest.raises(InputError, match="cannot be verified"):
        simulate(model=Model(rule=one_step), **job)


def test_a_renamed_observable_is_compared_by_what_it_is(tmp_path):
    simulate(10, observables={"x": "nucleus"}, checkpoint=tmp_path / "run")
    with pytest.raises(InputError, match="other settings"):
        simulate(10, observables={"x": "diameter"}, checkpoint=tmp_path / "run")


def test_an_interrupted_sweep_keeps_its_finished_entries_and_resumes(monkeypatch, tmp_path):
    def interrupted(work, seed, stage, chunk):
        if stage == int.from_bytes(b"simulating 3 of 3"):
            raise KeyboardInterrupt
        return run_chunk(work, seed, stage, chunk)

    sweep = partial(simulate, 20, model=[Model(redirect=r) for r in (0, 0.5, 1)], rng=1)
    run_chunk = runner._run_chunk
    with monkeypatch.context() as patch:
        patch.setattr(runner, "_run_chunk", interrupted)
        part = sweep(checkpoint=tmp_path / "run")
    assert (part.partial, part.redirects, "stopped" in part.render()) == (True, [0, 0.5], True)
    assert sweep(checkpoint=tmp_path / "run").render("json") == sweep().render("json")


def test_a_killed_worker_gets_one_line():
    def dies(graph):
        os._exit(9)

    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor,
        pytest.raises(InputError, match="worker"),
    ):
        simulate(10, observables=dies, executor=executor)


def test_other_files_are_refused_and_kept(command, tmp_path, monkeypatch):
    def is_refused(cause):
        saved = path.read_bytes()
        return command(*words).is_refusal(cause) and path.read_bytes() == saved

    path = tmp_path / "run.npz"
    words = ("simulate", 20, "--checkpoint", path)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "FORMAT", 99)
        command(*words)
    assert is_refused("has format 99")
    for content in (path.read_bytes()[:-40], b"my notes\n"):
        path.write_bytes(content)
        assert is_refused("not an irnet checkpoint")
    np.savez(path, header=json.dumps({"irnet checkpoint": checkpoint.FORMAT}))
    assert is_refused("damaged")
    assert command("simulate", 20, "--checkpoint", tmp_path / "no/run").is_refusal("cannot write")


def local_cluster(workers, **options):
    from distributed import LocalCluster

    # Dask always serves its status pages, on every interface unless it is given one.
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    addresses["worker_dashboard_address"] = "127.0.0.1:0"
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, silence_logs=50, **addresses, **options
    )


def test_a_cluster_that_loses_a_worker_gives_the_same_result(command, tmp_path):
    path, words = tmp_path / "run.npz", [*LONG, *ALONE, "--seed", "1"]
    with local_cluster(2) as cluster:
        scheduler, victim = cluster.scheduler, cluster.workers[0]
        lost = scheduler.workers[victim.worker_address]
        with under_way(path, *words, "--scheduler", cluster.scheduler_address) as process:
            wait_for(lambda: lost.processing)
            os.kill(victim.pid, signal.SIGKILL)
            done = chunks_done(path)
            out, _ = process.communicate()
        assert lost.address not in scheduler.workers
    assert 0 < done < chunks_done(path)
    assert (process.returncode, out) == (0, command(*words).out)


@pytest.mark.parametrize(
    ("package", "cause"),
    [("raise ImportError", "has no irnet"), ("__version__ = '0.0.9'", "another irnet (0.0.9")],
)
def test_a_worker_without_this_irnet_is_refused_however_late(command, tmp_path, package, cause):
    def join_once_work_waits():
        wait_for(lambda: cluster.scheduler.tasks)
        cluster.scale(1)

    (tmp_path / "irnet.py").write_text(package)
    script = f"import sys; sys.path.insert(0, {str(tmp_path)!r})"
    with local_cluster(0, preload=[script]) as cluster, ThreadPoolExecutor(1) as background:
        background.submit(join_once_work_waits)
        outcome = command("simulate", 10, "--scheduler", cluster.scheduler_address)
    _, error = outcome.err.splitlines()
    assert (outcome.status, outcome.out, cause in error) == (2, "", True)


def test_a_lost_scheduler_gets_one_line(command):
    def close_once_work_waits():
        wait_for(lambda: cluster.scheduler.tasks)
        cluster.close()

    with local_cluster(0) as cluster, ThreadPoolExecutor(1) as background:
        background.submit(close_once_work_waits)
        outcome = command("simulate", 10, "--scheduler", cluster.scheduler_address)
    notice, error = outcome.err.splitlines()
    assert (outcome.status, "no workers yet" in notice) == (2, True)
    assert "lost the scheduler" in error


def test_an_unreachable_scheduler_is_refused(command):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # It is ours, and does not listen.
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert command("simulate", 10, "--scheduler", address).is_refusal("cannot reach")
    assert command("simulate", 10, "--scheduler", "127.0.0.1").is_refusal("tcp://HOST:PORT")


MANY_KERNELS = """
import itertools, sys
from irnet import Model, simulate

measured = {"observables": ["max-degree", "degree-count:2", "diameter"], "histograms": "degrees"}
others = [{"sampler": "nucleus-only"}, {"model": Model(redirect=0)}, {"model": Model(links=2)}]
for options, runs in itertools.product([{}, *others], [20, 400, 20, 400]):
    print(simulate([7, 12], runs=runs, classes=True, rng=1, **measured, **options).render("json"))
"""
ALL_WERE_LOADED = """
modules = [module for name, module in sys.modules.items() if name.startswith("irnet.sim.")]
values = {id(each): each for module in modules for each in vars(module).values()}.values()
kernels = [each for each in values if getattr(each, "targetoptions", {}).get("nogil")]
assert sum(bool(each.stats.cache_hits) for each in kernels) >= 10
assert [each for each in kernels if each.stats.cache_misses] == []
"""


def test_kernels_run_from_the_cache_in_a_fresh_process(capsys):
    """Machine code that miscounts references may crash only after it has been loaded."""
    exec(MANY_KERNELS, {})
    words = [sys.executable, "-c", MANY_KERNELS + ALL_WERE_LOADED]
    environment = os.environ | {"PYTHONMALLOC": "debug"}
    assert subprocess.check_output(words, text=True, env=environment) == capsys.readouterr().out
