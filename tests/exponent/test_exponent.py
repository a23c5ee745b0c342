"""`irnet exponent` and `irnet.exponent` as a user meets them."""

import csv
import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import pytest

import irnet
from irnet.sim.exponent import exponent_table, generator
from irnet.sim.exponent.budget import Plan
from irnet.verify import exponent_claims
from irnet.verify.claim import Verdict
from tests.sim import fit
from tests.user_rules import dan

SMALL = {"size": 2**18, "rng": 3}
TWO_LINKS = {"model": irnet.Model(links=2, rule="b"), "size": 2**12, "rng": 3}


def digits(result):
    return replace(result, cpu_seconds=0)


class PicklingExecutor(ThreadPoolExecutor):
    """Sends work as a cluster would, and presses Ctrl-C after so many chunks."""

    def __init__(self, chunks=-1):
        super().__init__(1)
        self.left = chunks

    def submit(self, function, *arguments):
        self.left -= 1
        if self.left == -1:
            return super().submit(self.interrupt)
        return super().submit(pickle.loads(pickle.dumps(function)), *arguments)

    def interrupt(self):
        raise KeyboardInterrupt


@pytest.mark.parametrize("job", [SMALL, TWO_LINKS])
def test_a_seed_gives_the_same_digits_wherever_the_work_runs(job):
    alone = irnet.exponent(runs=250, workers=1, **job)
    assert alone.runs == 250
    assert digits(irnet.exponent(runs=250, workers=3, **job)) == digits(alone)
    assert digits(irnet.exponent(runs=250, executor=PicklingExecutor(), **job)) == digits(alone)
    assert irnet.exponent(runs=250, **job | {"rng": 4}).estimate != alone.estimate


def test_a_timed_result_repeats_from_its_runs_and_seed():
    timed = irnet.exponent(seconds=1, workers=1, size=2**18)
    assert digits(irnet.exponent(runs=timed.runs, rng=timed.seed, size=2**18)) == digits(timed)


def test_the_estimate_uses_none_of_the_pilots_trees(monkeypatch):
    streams = []

    def recording(sizes, runs, stream, sample=generator.sample_features):
        streams.append(tuple(stream))
        return sample(sizes, runs, stream)

    monkeypatch.setattr(generator, "sample_features", recording)
    irnet.exponent(runs=300, **SMALL)
    assert len(set(streams)) == len(streams) == 1 + 3


def test_an_interrupted_run_is_marked_and_resumes_to_the_same_digits(tmp_path):
    job = {"runs": 600, "checkpoint": tmp_path / "mu.npz", **SMALL}
    stopped = irnet.exponent(executor=PicklingExecutor(chunks=1 + 2), **job)
    assert (stopped.partial, stopped.runs) == (True, 200)
    assert "Partial" in stopped.render()
    assert digits(irnet.exponent(**job)) == digits(irnet.exponent(runs=600, **SMALL))
    with pytest.raises(irnet.InputError, match="other settings"):
        irnet.exponent(**job | {"size": 2**19})


def test_too_few_runs_before_an_interrupt_give_no_result():
    with pytest.raises(KeyboardInterrupt):
        irnet.exponent(runs=1000, rng=1, executor=PicklingExecutor(chunks=1 + 1))


def test_json_holds_the_estimate_and_the_effective_exponent(command):
    found = json.loads(command("exponent", "--runs", 100, "--seed", 1, "--format", "json").out)
    assert found["estimate"] == pytest.approx(0.565724, abs=1e-5)
    assert 0 < found["bias"] < found["stderr"] < 3e-6
    assert found["cpu_seconds"] > 0
    assert (found["seed"], found["model"]["links"], found["drifting"]) == (1, 1, False)
    assert (found["effective"][0]["n"], found["effective"][-1]["n"]) == (4, 2**24)


def test_a_drifting_slope_is_given_as_a_range():
    found = irnet.exponent(runs=400, model=irnet.Model(links=4, rule="b"), size=2**14, rng=1)
    low, high = found.range
    assert 0.94 < low < found.effective[-1].exponent < found.estimate <= high <= 1
    assert found.summary.endswith("still rising")
    for format in ("table", "markdown", "latex", "json"):
        assert "still drifting" in found.render(format)
    (row,) = csv.DictReader(found.render("csv").splitlines())
    assert (float(row["low"]), float(row["high"])) == found.range


def test_the_exponent_belongs_to_the_rule_and_the_slopes_to_the_start():
    model = irnet.Model(start=nx.complete_graph(40))
    found = irnet.exponent(runs=100, model=model, rng=1)
    low, high = found.interval
    assert 0.5657 < low < 0.56572366 < high < 0.56574
    assert (found.model, found.amplitude) == (model, None)
    assert found.effective[0].exponent < low / 2


def test_a_users_rule_has_its_known_exponent():
    """Hartle, Krapivsky, Redner and Zhang, arXiv:2604.01540."""
    found = irnet.exponent(runs=400, model=irnet.Model(rule=dan), size=2**15, rng=1)
    low, high = found.interval
    assert 0.74 < low < 0.7711923 < high < 0.80


def test_a_nucleus_that_never_varies_has_the_exponent_zero():
    model = irnet.Model(rule=lambda net: net.parent(net.node()))
    assert irnet.exponent(runs=100, model=model, size=2**11, rng=1).interval[0] == 0


def test_the_amplitude_predicts_the_mean_nucleus_far_beyond():
    found = irnet.exponent(runs=2000, **SMALL)
    mean = irnet.simulate(2**24, runs=500, rng=1).estimate()
    scale = 2 ** (24 * found.estimate)
    stderr = math.hypot(found.amplitude.stderr, mean.stderr / scale)
    assert stderr < 0.03
    assert fit.agrees(found.amplitude.value, stderr, mean.mean / scale)


@pytest.mark.parametrize(
    ("options", "value", "reason"),
    [
        (["--redirect", "0.99"], 1, "fixed share"),
        (["--directed", "--redirect", "1/2"], 1, "fixed share"),
        (["--links", "2", "--rule", "b", "--redirect", "1/2"], 1, "fixed share"),
        (["--rule", "preferential:-1/2"], 1, "fixed share"),
        (["--rule", "copy"], 1, "fixed share"),
        (["--rule", "ancestor:2"], 0, "stops growing"),
        (["--directed"], 0, "stops growing"),
    ],
)
def test_models_without_a_fractional_exponent_say_why(command, options, value, reason):
    assert reason in command("exponent", *options).out
    found = json.loads(command("exponent", *options, "--format", "json").out)
    assert (found["estimate"], found["stderr"]) == (value, 0)


def test_the_table_has_both_rules_for_one_to_four_links(command):
    table = exponent_table(runs=100, size=2**12, rng=3)
    assert digits(table.exponents[2]) == digits(irnet.exponent(runs=100, **TWO_LINKS))
    links, rule_a, rule_b = next(table.report().tables[0].batches())
    assert links == ["1", "2", "3", "4"]
    assert [*rule_a, *rule_b[1:]] == [
        table.exponents[index].summary for index in (0, 1, 3, 5, 2, 4, 6)
    ]
    assert rule_b[0] == rule_a[0]
    options = "--table --runs 100 --size 4096 --seed 3 --format csv"
    assert command("exponent", *options.split()).out == table.render("csv")


def test_an_interrupted_table_keeps_its_finished_entries():
    chunks = 1 + math.ceil(100 / Plan.of(irnet.Model(), None).runs_in_a_chunk)
    table = exponent_table(runs=100, rng=3, executor=PicklingExecutor(chunks))
    assert (len(table.exponents), table.partial) == (1, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--seconds 0.01", "the smallest budget that works is --seconds 1"),
        ("--seconds -3", "the smallest budget that works is --seconds 1"),
        ("--runs 0", "the smallest budget that works is --runs 100"),
        ("--runs 99", "the smallest budget that works is --runs 100"),
        ("--links 2 --rule b --size 5e6 --seconds 5", "the smallest budget that works is"),
        ("--table --seconds 5", "the smallest budget that works"),
        ("--runs 100.5", "whole number"),
        ("--seconds nan", "must be a number"),
        ("--seconds 1e99", "at most"),
        ("--seconds 5 --runs 100", "not both"),
        ("--size 1000", "at least 262144"),
        ("--size 1e30", "at most"),
        ("--links 100 --size 1e9", "memory"),
        ("--table --links 2", "leave out --links"),
        ("--width 1e-4", "only with --prove"),
        ("--prove --links 2", "--prove is for isotropic redirection"),
        ("--prove --seed 1", "leave out --seed"),
        ("--redirect r", "symbol"),
    ],
)
def test_bad_input_is_refused(command, options, cause):
    assert command("exponent", *options.split()).is_refusal(cause)


@pytest.mark.parametrize("claim", exponent_claims.CLAIMS, ids=lambda claim: claim.id)
def test_the_claims_hold(claim):
    assert claim.test().verdict == claim.expected


def test_false_claims_fail():
    assert exponent_claims._rounds_to("0.567").verdict == Verdict.FAILED
    assert exponent_claims._amplitude(0.78, 0.002).verdict == Verdict.FAILED
    outside = replace(exponent_claims._exponent(1, "a"), estimate=0.5661)
    assert exponent_claims._inside_bounds(outside).verdict == Verdict.FAILED
    assert exponent_claims._ascend([(2, "b"), (2, "a")]).verdict == Verdict.FAILED
    assert exponent_claims._ascend([(2, "a"), (2, "a")]).verdict == Verdict.FAILED
