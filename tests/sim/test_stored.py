"""Checkpoints that irnet 0.1.0 and 0.2.0 wrote always resume, with every finished run kept.

Never write these files again. The draws may change, so nothing here depends on what they are now,
except that the samples with a user's code resume only while they can be verified.
"""

import json
import shutil
import warnings
from itertools import takewhile
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from irnet import InputError, Model, Notice, exponent, exponent_table, load_checkpoint, simulate
from irnet.sim.measures.classes import class_code
from irnet.sim.running import runner
from irnet.sim.running.checkpoint import read_checkpoint
from tests.sim.checkpoints import format_2_samples

STORED = Path(__file__).parent / "checkpoints" / "format-1"

# Each was interrupted, but the last.
SIMULATIONS = {
    "lanes": {"sizes": 7, "runs": 100_000, "classes": True, "histograms": "degrees"},
    "abreast": {"sizes": [600, 1000], "runs": 4000},
    "nucleus": {"sizes": [100, 1e6], "runs": 150, "observables": "diameter", "keep_values": True},
    "trees": {"sizes": 1000, "runs": 2000, "model": Model(redirect="1/2")},
    "graphs": {"sizes": 1000, "runs": 1000, "model": Model(links=2, rule="b")},
    "start": {
        "sizes": 30,
        "runs": 2000,
        "classes": True,
        "model": Model(start=nx.Graph([("1", "0"), ("2", "0"), ("2", "3"), ("3", "0")])),
    },
    "finished": {
        "sizes": [10, 50],
        "runs": 300,
        "model": Model(redirect=1 / 3),
        "observables": {"x": "nucleus"},
        "families": "star",
        "histograms": ["max-degree", "diameter", "degree-rank:2"],
    },
}
# Each holds 100 runs.
EXPONENTS = {
    "generator": {"runs": 200, "size": 2**18},
    "slopes": {"runs": 200, "size": 4096, "model": Model(links=2)},
    "start": {"runs": 200, "size": 4096, "model": Model(start=nx.path_graph(4))},
    "seconds": {"seconds": 1, "size": 4096, "model": Model(links=2, rule="b")},
}


@pytest.fixture
def added(monkeypatch):
    """Each chunk that is run, with its totals."""

    def recorded(*arguments, run_chunk=runner._run_chunk):
        chunks.append(run_chunk(*arguments))
        return chunks[-1]

    chunks = []
    monkeypatch.setattr(runner, "_run_chunk", recorded)
    return chunks


def opened(name, folder):
    path = Path(shutil.copy(STORED / f"{name}.npz", folder))
    with np.load(path) as archive:
        stored = dict(archive)
    return path, stored, json.loads(str(stored["header"]))["chunks"]


def resumed(function, **options):
    with pytest.warns(Notice, match="new, independent streams"):
        return function(**options, workers=1)


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_keeps_its_runs_and_adds_new_ones(name, tmp_path, added):
    path, stored, chunks = opened(name, tmp_path)
    result = resumed(simulate, **SIMULATIONS[name], checkpoint=path)
    kept = stored["simulating/runs"]
    assert result.runs == kept + sum(chunk.runs for chunk, _ in added) == SIMULATIONS[name]["runs"]
    assert all(chunk.number >= chunks["simulating"] for chunk, _ in added)
    sums = kept * stored["simulating/mean"] + sum(c.runs * totals["mean"] for c, totals in added)
    assert result.mean.ravel() * result.runs == pytest.approx(sums)
    if result.values is not None:
        assert np.array_equal(result.values[:kept], stored["simulating/values"])
    assert all(sum(each.values()) == result.runs for each in result.class_counts.values())
    assert all(class_code(c, result.model) == c for n in result.class_counts.values() for c in n)
    assert "null" not in result.render("json")


@pytest.mark.parametrize("name", EXPONENTS)
def test_an_exponent_keeps_its_runs_and_adds_new_ones(name, tmp_path, added):
    path, stored, chunks = opened(f"exponent-{name}", tmp_path)
    result = resumed(exponent, **EXPONENTS[name], checkpoint=path)
    (stage,) = set(chunks) - {"pilot"}
    # Any other stage starts from chunk 0, and after this one.
    later = list(takewhile(lambda each: each[0].number > 0, added))
    with np.load(path) as archive:
        runs, mean = archive[f"{stage}/runs"], archive.get(f"{stage}/mean")
    assert result.runs == runs == 100 + sum(chunk.runs for chunk, _ in later)
    if later:
        sums = stored[f"{stage}/sums"] + sum(c.runs * totals["mean"] for c, totals in later)
        assert mean * runs == pytest.approx(sums)


def test_the_finished_entries_of_a_table_stay_as_they_were(tmp_path):
    path, _, _ = opened("exponent-table", tmp_path)
    table = resumed(exponent_table, runs=100, size=4096, checkpoint=path)
    assert (len(table.exponents), table.partial) == (7, False)
    assert table.exponents[0].summary == "0.5657232 ± 0.0000012"


def test_a_function_that_cannot_be_verified_is_refused_and_its_file_kept(tmp_path):
    path, _, _ = opened("function", tmp_path)
    with pytest.raises(InputError, match=r"cannot be verified.*irnet show"):
        simulate(20, runs=10, observables={"x": nx.radius}, checkpoint=path)
    assert path.read_bytes() == (STORED / "function.npz").read_bytes()


@pytest.mark.parametrize("name", format_2_samples.SAMPLES)
def test_resume_completes_format_2_sample(name, tmp_path, added):
    sample, source = format_2_samples.SAMPLES[name], format_2_samples.DIRECTORY / f"{name}.npz"
    path = Path(shutil.copy(source, tmp_path))
    with warnings.catch_warnings(action="ignore", category=Notice):
        result = sample.run(path)
    assert not result.partial
    if sample.chunk_count is not None:
        assert load_checkpoint(path).render("json") == result.render("json")

    # Equal keys show that each stage continued. A changed key would start it again.
    before, after = read_checkpoint(source).stages, read_checkpoint(path).stages
    assert list(after)[: len(before)] == list(before)
    new_count = sum(tally.chunks for tally in after.values())
    new_count -= sum(tally.chunks for tally in before.values())
    verified_count = sum(len(tally.totals.get("checksums", ())) for tally in before.values())
    assert len(added) == new_count + verified_count
    if "seconds" not in sample.options:
        assert (new_count > 0) == (sample.chunk_count is not None)
    for key, tally in before.items():
        if tally.chunks:
            assert after[key].totals.keys() == tally.totals.keys()
    # The interrupted stage is the last. Its new chunks follow those that are verified.
    key = list(before)[-1] if before else None
    if sample.function is simulate and new_count and before[key].chunks:
        stored, final = before[key], after[key]
        chunks = [pair for pair in added[verified_count:] if pair[0].number >= stored.chunks]
        sums = stored.runs * stored.totals["mean"]
        sums += sum(c.runs * totals["mean"] for c, totals in chunks[: final.chunks - stored.chunks])
        assert final.runs * final.totals["mean"] == pytest.approx(sums)


def test_runner_streams_depend_on_key_and_not_on_label():
    def draw(key, label):
        with runner.open_runner({}, rng=1) as job_runner:
            tally = job_runner.run(key, lambda _, stream: {"state": stream}, 1, label=label)
        return tally.totals["state"].tolist()

    assert draw("first", "a label") == draw("first", "another label") != draw("second", "a label")
