"""What the kernels measure on each sampler's snapshots, against the plain definitions."""

from collections import Counter, defaultdict
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irnet import InputError, Model, grow, law, simulate
from irnet.families import parse_family
from irnet.model import observables
from irnet.model.observables import Definition, Observable
from irnet.model.shapes import Shape
from irnet.sim.measures import classes, distance_counts, measure
from irnet.sim.random.draws import new_stream
from irnet.sim.samplers import SAMPLERS, choose_sampler
from irnet.sim.samplers.snapshots import by_arrival
from tests import histories, strategies
from tests.sim.fit import fits, same_law, tally

EVERY = [
    Observable(kind, index)
    for kind, entry in observables.DEFINITIONS.items()
    for index in ((1, 2) if entry.letter else (None,))
]
FAMILIES = {
    1: ("star", "path", "one-defect", "two-hub:2", "0-1,1-2,2-3@1"),
    2: ("book", "book-defect-b", "book-defect-c"),
    3: ("book", "book-defect-c"),
}
MODELS = strategies.models() | st.sampled_from([Model(), Model(rule="copy", redirect="1/20")])


@given(MODELS, st.integers(1, 14) | st.just(70), st.data())
def test_each_run_is_measured_as_its_graph_would_be(model, added, data):
    name = data.draw(st.sampled_from([name for name in SAMPLERS if SAMPLERS[name].serves(model)]))
    size, runs = model.start.size + added + 3 * model.links_vary, 3 if added > 14 else 15
    batch = choose_sampler(model, [size, size + 3], name).draw(
        runs, new_stream(1), keep_graphs=True
    )
    snapshots, nucleus = batch.snapshots(0), batch.nucleus[:, 0]
    shapes = [Shape.of(snapshots.edges_of(run)) for run in range(runs)]
    assert {shape.size for shape in shapes} == {size}
    for each in EVERY:
        if snapshots.by_arrival or each.needs in ("degrees", "class"):
            expected = [float(each.of(shape, model.links)) for shape in shapes]
            assert measure(each, snapshots, model) == pytest.approx(expected, abs=1e-12), each
    assert nucleus.tolist() == measure(Observable("nucleus"), snapshots, model).tolist()
    for counts, shape in zip(distance_counts(snapshots, model), shapes, strict=True):
        pairs = Counter(d for node in range(size) for d in shape.distances(node).values() if d)
        assert {d: 2 * count for d, count in enumerate(counts) if count} == pairs
    forms = [shape.canonical(rooted=model.directed) for shape in shapes]
    codes = (classes.class_code(form.graph6, model) for form in forms)
    assert classes.count_classes(snapshots, model, {}) == Counter(codes)
    for family in (parse_family(text, links=model.links) for text in FAMILIES[model.links]):
        if size >= family.smallest and not model.links_vary:
            member = family.shape(size).canonical(rooted=model.directed)
            found = classes.in_family(family, snapshots, nucleus, model)
            assert found.tolist() == [form == member for form in forms]


def snapshots_of(*graphs):
    edges = np.array(graphs, np.int32)
    runs, count, _ = edges.shape
    return by_arrival(edges.max().item() + 1, edges.reshape(-1, 2), count * np.arange(runs), count)


def test_twins_on_other_hosts_do_not_pass_for_pages_of_a_book():
    model, family = Model(links=3), parse_family("book-defect-c", links=3)
    member = family.shape(30)
    other = family.shape(12)
    for _ in range(18):
        other = other.joined_to([0, 1, 3])
    nucleus = np.array([Observable("nucleus").of(shape, 3) for shape in (member, other)])
    found = classes.in_family(family, snapshots_of(member.edges, other.edges), nucleus, model)
    assert found.tolist() == [True, False]


def test_large_graphs_share_a_code_exactly_if_they_are_isomorphic():
    """Refinement cannot tell the nodes of a regular graph apart, and may have to give up."""
    model, rng = Model(links=2), np.random.default_rng(1)
    graphs = [grow(30, model=model, rng=seed) for seed in range(100)]
    graphs += [grow(30, model=Model(start=nx.cycle_graph(3)), rng=seed) for seed in range(100)]
    graphs += [nx.random_regular_graph(3, 30, seed) for seed in range(5)]
    graphs += [nx.complete_graph(30), nx.disjoint_union(nx.cycle_graph(14), nx.cycle_graph(16))]
    for graph in graphs:
        copies = [rng.permutation(30)[np.array(graph.edges)] for _ in range(4)]
        (code,) = classes.count_classes(snapshots_of(*copies), model, {})
        assert Shape.from_graph6(code).key() == Shape.of(graph.edges).key()


def test_the_distances_in_a_long_path():
    path = snapshots_of([(node + 1, node) for node in range(299)])
    assert distance_counts(path, Model()).tolist() == [[0, *range(299, 0, -1)]]


def test_an_undefined_assortativity_is_refused():
    with pytest.raises(InputError, match="same degree"):
        simulate(9, model=Model(rule="copy"), observables="assortativity", workers=1)


def test_a_new_entry_is_measured_by_its_definition(monkeypatch):
    entry = Definition("class", lambda shape, _: len(shape.twins()[0]))
    monkeypatch.setitem(observables.DEFINITIONS, "twin-classes", entry)
    names = ["twin-classes", "nucleus"]
    result = simulate(600, runs=5, observables=names, keep_values=True, workers=1)
    twins, nucleus = result.values[:, 0].T
    assert ((nucleus < twins) & (twins <= 2 * nucleus)).all()


@pytest.mark.parametrize(
    ("start", "names"),
    [
        (None, ["height", "degree-of:1", "degree-of:2", "degree-of:4"]),
        (None, ["degree-of:3", "degree-of:6"]),
        (nx.path_graph(4), ["height", "degree-of:2", "degree-of:5"]),
    ],
)
def test_the_nucleus_only_sampler_follows_nodes(start, names):
    model, wanted = Model(start=start), [Observable.parse(name) for name in ("nucleus", *names)]
    weights, law = {model.start: 1}, defaultdict(Fraction)
    for _ in range(model.start.size, 7):
        weights = histories.grow_once(weights, model)
    for shape, weight in weights.items():
        law[tuple(each.of(shape, 1) for each in wanted)] += weight
    options = {"model": model, "observables": wanted, "keep_values": True, "rng": 1, "workers": 1}
    values = simulate([7, 9], runs=50_000, sampler="nucleus-only", **options).values
    assert fits(tally(values[:, 0]), law)


def test_followed_nodes_agree_between_the_samplers_after_leaps():
    names = ["nucleus", "height", "degree-of:0", "degree-of:5", "degree-of:400", "mean-distance"]
    options = {"observables": names, "keep_values": True, "rng": 1, "workers": 1}
    plain, leaping = (
        simulate(3000, runs=10_000, sampler=name, **options).values[:, 0].T
        for name in ("node-by-node", "nucleus-only")
    )
    assert all(map(same_law, plain, leaping, strict=True))


def test_what_needs_every_node_chooses_its_sampler():
    hub_birth = [Observable("hub-birth")]
    assert choose_sampler(Model(), [10**6], observables=hub_birth).name == "node-by-node"
    for size, name in ((10**6, "nucleus-only"), (10**12, None)):
        with pytest.raises(InputError, match="hub-birth needs the node-by-node sampler"):
            choose_sampler(Model(), [size], name, observables=hub_birth)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_new_observable_may_take_any_value(monkeypatch, sign):
    entry = Definition("degrees", lambda degrees, _: sign * sum(k * k for k in degrees))
    monkeypatch.setitem(observables.DEFINITIONS, "squares", entry)
    job = {"observables": "squares", "histograms": "squares", "keep_values": True}
    result = simulate(8, runs=2000, rng=1, **job)
    mean, stderr = result.estimate("squares")
    assert mean == pytest.approx(result.values.mean())
    assert abs(mean - law(8, "squares").mean) < 5 * stderr
    assert result.histogram("squares").counts.sum() == pytest.approx(1)


def test_a_new_observable_is_never_rounded(monkeypatch):
    entry = Definition("degrees", lambda degrees, _: degrees[0] / 2)
    monkeypatch.setitem(observables.DEFINITIONS, "half", entry)
    with pytest.raises(TypeError):
        simulate(3, runs=2, observables="half", workers=1)
