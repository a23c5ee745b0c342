"""`load_checkpoint` and ``irnet show`` return a checkpoint's finished runs, and run nothing."""

import json
import pickle
import random
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from irnet import InputError, Model, grow, load_checkpoint, simulate, tail
from irnet.sim.running import runner
from irnet.sim.samplers.choice import SAMPLERS
from tests.sim.checkpoints import format_2_samples as samples

FORMAT_1, FORMAT_2 = (samples.DIRECTORY.with_name(f"format-{number}") for number in (1, 2))
WITHOUT_RESULT = ("tail-trial-only", "exponent-pilot-only")
WITH_RESULT = [name for name in samples.SAMPLES if name not in WITHOUT_RESULT]

# These follow from the stored slopes by an extrapolation, which a release may improve.
EXTRAPOLATED = {"estimate", "stderr", "bias", "range", "amplitude", "drifting", "interval", "note"}


@pytest.fixture
def no_sampling(monkeypatch):
    def reject_sampling(*_, **__):
        pytest.fail("loading a checkpoint sampled a network")

    monkeypatch.setattr(runner, "_run_chunk", reject_sampling)
    for sampler in SAMPLERS.values():
        monkeypatch.setattr(sampler, "draw", reject_sampling)


def assert_contains(actual, expected):
    """Compare JSON values. An object may have gained keys, and a float may differ by rounding."""
    if isinstance(expected, dict):
        ignored = {"version", *(EXTRAPOLATED if expected.get("method") == "slopes" else ())}
        for key in expected.keys() - ignored:
            assert_contains(actual[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    else:
        assert actual == (
            pytest.approx(expected, rel=1e-9) if type(expected) is float else expected
        )


def rewrite_checkpoint(source, destination, edit):
    """Copy a checkpoint, after `edit(header, arrays)` has changed it."""
    with np.load(source) as archive:
        arrays = dict(archive)
    header = json.loads(str(arrays.pop("header")))
    edit(header, arrays)
    np.savez(destination, header=json.dumps(header), **arrays)


@pytest.mark.filterwarnings("ignore:CSV holds one table")
@pytest.mark.parametrize("name", WITH_RESULT)
def test_show_prints_result_of_format_2_sample(name, command, no_sampling, tmp_path):
    source = FORMAT_2 / f"{name}.npz"
    path = Path(shutil.copy(source, tmp_path))
    expected = (FORMAT_2 / f"{name}.json").read_text()
    if name == "simulate-renamed":  # irnet 0.2.0 did not store the names of built-in observables.
        for old, new in {"x": "nucleus", "y": "nucleus (2)"}.items():
            expected = expected.replace(f'"observable": "{old}"', f'"observable": "{new}"')
    status, output, errors = command("show", path, "--format", "json")
    assert (status, errors) == (0, "")
    assert_contains(json.loads(output), json.loads(expected))
    result = load_checkpoint(path)
    assert all(result.render(format) for format in ("table", "csv", "latex"))
    assert path.read_bytes() == source.read_bytes()


@pytest.mark.parametrize("name", WITHOUT_RESULT)
def test_show_reports_too_few_runs(name, command, no_sampling):
    assert command("show", FORMAT_2 / f"{name}.npz").is_refusal("too few finished runs")


@pytest.mark.parametrize("path", sorted(FORMAT_1.iterdir()), ids=lambda path: path.stem)
def test_load_checkpoint_returns_runs_of_format_1_sample(path, no_sampling):
    with np.load(path) as archive:
        stored = dict(archive)
    header, result = json.loads(str(stored["header"])), load_checkpoint(path)
    settings, record = header["settings"], json.loads(result.render("json"))
    assert record["seed"] == settings["seed"]
    if settings["job"] == "exponent":
        run_counts = [runs for key, runs in stored.items() if key.endswith("/runs")]
        assert [entry["runs"] for entry in record.get("exponents", [record])] == run_counts
        return
    assert (result.runs, result.sampler) == (stored["simulating/runs"], settings["sampler"])
    assert result.partial == (result.runs < settings["runs"])
    assert list(result.names) == settings["observables"]
    assert np.array_equal(result.mean.ravel(), stored["simulating/mean"])
    assert len(result.histograms) == len(settings["histograms"]) * len(settings["sizes"])
    class_totals = [sum(counts.values()) for counts in result.class_counts.values()]
    assert class_totals == [result.runs] * settings["classes"]


def test_load_checkpoint_does_not_bound_format_1_function_with_built_in_name(tmp_path):
    def rename_function(header, _):
        header["settings"]["observables"] = ["triangles"]  # As a built-in, it is 0 in a tree.

    rewrite_checkpoint(FORMAT_1 / "function.npz", tmp_path / "run.npz", rename_function)
    expected = load_checkpoint(FORMAT_1 / "function.npz").estimate("x")
    assert load_checkpoint(tmp_path / "run.npz").estimate("triangles") == expected


def test_load_checkpoint_says_when_exponent_is_from_user_start():
    result = load_checkpoint(FORMAT_1 / "exponent-start.npz")
    assert (result.partial, result.runs) == (True, 100)
    (note,) = (note for note in result.report().notes if "start" in note)
    assert note.startswith("μ is measured from your own start")


@pytest.mark.parametrize(
    "create_options",
    [
        lambda: {"observables": {"x": "nucleus", "nucleus": nx.radius}, "histograms": "x"},
        lambda: {"model": Model(redirect="0.12345678901234567890123")},
        lambda: {"model": [Model(redirect=0.5)]},
        lambda: {"model": Model(rule=samples.redirect_to_parent)},
        lambda: {"model": Model(rule=samples.two_steps), "observables": ["edges", "triangles"]},
    ],
    ids=["names", "exact-redirect", "sweep-of-one", "rule-with-redirect", "rule-with-one-host"],
)
def test_load_checkpoint_equals_result_that_wrote_it(create_options, tmp_path):
    expected = simulate(20, runs=30, **create_options(), checkpoint=tmp_path / "run")
    actual = load_checkpoint(tmp_path / "run")
    assert type(actual) is type(expected)
    for format in ("json", "table", "csv"):
        assert actual.render(format) == expected.render(format)


def test_load_checkpoint_equals_tail_that_wrote_it(tmp_path):
    expected = tail(12, 3, runs=20, checkpoint=tmp_path / "run")
    assert load_checkpoint(tmp_path / "run") == expected


def test_show_opens_checkpoint_that_cannot_be_resumed(command, tmp_path):
    path = tmp_path / "my run.npz"
    options = {"observables": {"x": lambda graph: random.random()}, "checkpoint": path}
    expected = simulate(10, runs=20, **options).render("json")
    for runs, cause in [(20, "cannot be verified"), (21, "other settings")]:
        with pytest.raises(InputError, match=cause) as error:
            simulate(10, runs=runs, **options)
        assert f"irnet show '{path}'" in str(error.value)
    assert command("show", path, "--format", "json") == (0, expected, "")


def test_stored_rule_rejects_growth_and_pickles():
    result = load_checkpoint(FORMAT_2 / "simulate-rule.npz")
    assert pickle.loads(pickle.dumps(result)).model == result.model
    for run in (grow, simulate):
        with pytest.raises(InputError, match="only the name of the rule two_steps"):
            run(20, model=result.model)


class CreatesFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_show_never_unpickles(command, tmp_path):
    def add_pickle(_, arrays):
        arrays["simulating/mean"] = np.array([CreatesFile(marker)], object)

    path, marker = tmp_path / "run.npz", tmp_path / "unpickled"
    rewrite_checkpoint(FORMAT_2 / "simulate-sampler.npz", path, add_pickle)
    assert command("show", path).is_refusal("damaged")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda header, _: header.update({"irnet checkpoint": 3}), "has format 3"),
        (lambda header, _: header["settings"].update(job="fit"), "the job 'fit'"),
        (lambda header, _: header["settings"].update(rule="new"), "unknown rule 'new'"),
        (lambda header, _: header["settings"].update(sizes=[6, 12, 24]), "damaged"),
        (lambda header, _: header["settings"].pop("bins"), "damaged"),
        (lambda _, arrays: arrays.pop("simulating/comoment"), "damaged"),
        (lambda _, arrays: arrays.pop("simulating/values"), "damaged"),
        (lambda _, arrays: arrays.clear(), "damaged"),
    ],
)
def test_show_rejects_inconsistent_checkpoint(edit, cause, command, tmp_path):
    rewrite_checkpoint(FORMAT_2 / "simulate-tables.npz", tmp_path / "run.npz", edit)
    assert command("show", tmp_path / "run.npz").is_refusal(cause)


def test_show_rejects_other_files(command, tmp_path):
    path = tmp_path / "other.npz"
    assert command("show", path).is_refusal("No such file")
    assert command("show", tmp_path).is_refusal("directory")
    for content in (b"", b"0 1\n", (FORMAT_2 / "sweep.npz").read_bytes()[:-1]):
        path.write_bytes(content)
        assert command("show", path).is_refusal("not an irnet checkpoint")
    for arrays in ({"x": [1]}, {"header": [1, 2]}, {"header": "[]"}):
        np.savez(path, **arrays)
        assert command("show", path).is_refusal("not an irnet checkpoint")


def test_load_checkpoint_never_misreads_corrupt_byte(tmp_path):
    path, source = tmp_path / "run.npz", FORMAT_2 / "sweep-partial.npz"
    content, expected = source.read_bytes(), load_checkpoint(source).render("json")
    outputs, indices = [], range(0, len(content), 13)
    for index in indices:
        path.write_bytes(content[:index] + bytes([content[index] ^ 0xFF]) + content[index + 1 :])
        try:
            outputs.append(load_checkpoint(path).render("json"))
        except InputError as error:
            assert "damaged" in str(error)
    # A ZIP file has bytes that nothing reads, such as its dates.
    assert set(outputs) == {expected}
    assert len(outputs) < len(indices) / 2


def test_show_rejects_directory_that_hides_entries(command, tmp_path):
    content = bytearray((FORMAT_2 / "simulate-function.npz").read_bytes())
    # Lengthen the comment of the last record but one, so that it covers the checksums' record.
    record = content.rindex(b"PK\1\2", 0, content.rindex(b"PK\1\2"))
    content[record + 32] = 255
    (tmp_path / "run.npz").write_bytes(content)
    assert command("show", tmp_path / "run.npz").is_refusal("damaged")


def test_show_does_not_overwrite_checkpoint(command, tmp_path):
    path = Path(shutil.copy(FORMAT_2 / "sweep.npz", tmp_path))
    assert command("show", path, "-o", path, "--format", "json").is_refusal("cannot write")
    assert path.read_bytes() == (FORMAT_2 / "sweep.npz").read_bytes()
