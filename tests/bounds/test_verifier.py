"""Real certificates against the true drift, and what the verifier makes of damaged ones."""

import os
import pickle
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product

import networkx as nx
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given

from irnet.bounds import verifier
from irnet.bounds.builder.building import LOWER, UPPER, build
from irnet.bounds.builder.plans import PLANS
from irnet.bounds.grids import Cutoff
from irnet.bounds.pieces import LINK, NODE, PIECES, symmetries
from irnet.bounds.rows import Certificate, Couplings, Rows, later_image, shape_of
from irnet.errors import ExactnessError
from irnet.model import Model
from irnet.model.shapes import Shape
from tests.bounds.drift import Nucleus, Potential, exact, nuclei
from tests.histories import host_law

CUTOFFS = PLANS[0].cutoffs
VERIFY = {LOWER: verifier.lower_bound, UPPER: verifier.upper_bound}
both_sides = pytest.mark.parametrize("side", [LOWER, UPPER], ids=["lower", "upper"])
each_piece = pytest.mark.parametrize("piece", PIECES, ids=lambda piece: piece.name)


@cache
def certificate(side):
    return build(CUTOFFS, side)


@cache
def potential(side):
    return Potential(certificate(side))


@cache
def least_per_node():
    return fmpq(*verifier.least_per_node(certificate(UPPER)).as_integer_ratio())


def trees(size):
    return [[list(tree[v]) for v in range(size)] for tree in nx.nonisomorphic_trees(size)]


def assert_theorem_holds_on(nucleus):
    assert potential(LOWER).excess(nucleus) <= 0
    assert potential(UPPER).excess(nucleus) <= 0
    assert potential(UPPER)(nucleus) >= least_per_node() * len(nucleus.degrees) > 0


def assert_rejected(damaged, fault, side=UPPER):
    with pytest.raises(ExactnessError, match=fault):
        VERIFY[side](damaged)


def test_the_steps_are_those_of_the_growth_rule():
    phi = potential(UPPER)
    for tree in trees(8):
        shape = Shape.of((v, w) for v in range(8) for w in tree[v])
        expected = 0
        for (host,), chance in host_law(shape, Model()).items():
            grown = [around + [8] * (v == host) for v, around in enumerate(tree)] + [[host]]
            expected += 8 * fmpq(*chance.as_integer_ratio()) * phi(Nucleus.of(grown))
        assert expected == sum(rate * phi(after) for rate, after in Nucleus.of(tree).steps())


@given(nuclei(CUTOFFS))
def test_the_inequality_holds_on_drawn_nuclei(nucleus):
    assert_theorem_holds_on(nucleus)


@pytest.mark.parametrize("size", range(3, 15))
def test_the_inequality_holds_on_every_tree(size):
    for nucleus in map(Nucleus.of, trees(size)):
        if len(nucleus.degrees) > 1:
            assert_theorem_holds_on(nucleus)
        else:
            # Φ is 0 on a star, and its drift is the one step that leaves the stars.
            largest = [exact(abs(certificate(UPPER).tables[each]).max()) for each in (NODE, LINK)]
            assert 0 < potential(UPPER).excess(nucleus) <= 2 * sum(largest)


@both_sides
def test_the_verifier_returns_the_exponent_exactly(side):
    assert VERIFY[side](certificate(side)) == Fraction(certificate(side).exponent)


@both_sides
def test_a_certificate_proves_only_its_own_side(side):
    assert_rejected(certificate(side), "Φ is not", -side)


@both_sides
def test_an_exponent_moved_inwards_is_rejected(side):
    past_the_truth = certificate(-side).exponent
    for moved in (past_the_truth, certificate(side).exponent - side * 1e-8):
        assert_rejected(replace(certificate(side), exponent=moved), "fails its row", side)
    wrong = Potential(replace(certificate(side), exponent=past_the_truth))
    assert any(
        wrong.excess(Nucleus.of(tree)) > 0 for tree in trees(6) if len(max(tree, key=len)) < 5
    )


@each_piece
@pytest.mark.parametrize("where", [0, 0.37, 1])
def test_one_lowered_entry_is_rejected(piece, where):
    damaged = deepcopy(certificate(UPPER))
    table = damaged.tables[piece].reshape(-1)
    table[round(where * (len(table) - 1))] -= 1e-4
    assert_rejected(damaged, "fails its row")


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e30])
def test_an_entry_that_is_no_small_number_is_rejected(value):
    for kind, key in (("tables", PIECES[-1]), ("transfers", (PIECES[-1], 1))):
        damaged = deepcopy(certificate(UPPER))
        getattr(damaged, kind)[key].flat[5] = value
        assert_rejected(damaged, "malformed")


@pytest.mark.parametrize(
    ("key", "place", "fault"),
    [
        ((LINK, 0), 0, "fails its row"),
        ((LINK, 0), -1, "not zero where c ≥ K"),
        ((PIECES[4], 1), 1, "not symmetric"),
    ],
)
def test_one_changed_transfer_is_rejected(key, place, fault):
    damaged = deepcopy(certificate(UPPER))
    damaged.transfers[key].flat[place] += 1e-4
    assert_rejected(damaged, fault)


def test_unsound_cutoffs_are_rejected():
    path, fork = PIECES[2], PIECES[6]
    centre, end, _ = CUTOFFS[path]
    too_many = centre._replace(d=CUTOFFS[LINK][0].d, K=CUTOFFS[LINK][0].K)
    for cutoffs, fault in [
        ({piece: CUTOFFS[piece] for piece in PIECES if piece != fork}, "missing"),
        ({NODE: CUTOFFS[NODE]}, "missing"),
        ({**CUTOFFS, path: (centre, end, end._replace(d=end.d + 1))}, "not symmetric"),
        ({**CUTOFFS, path: (too_many, end, end)}, "do not hold"),
        ({**CUTOFFS, path: (centre._replace(d=999), end, end)}, "do not hold"),
        ({**CUTOFFS, path: (centre._replace(p=9), end, end)}, "out of range"),
        ({**CUTOFFS, path: (centre._replace(d=2), end, end)}, "out of range"),
    ]:
        assert_rejected(replace(certificate(UPPER), cutoffs=cutoffs), fault)


@pytest.mark.parametrize("piece", PIECES[2:], ids=lambda piece: piece.name)
def test_m_counts_every_copy_that_a_node_can_have(piece):
    cutoffs = {each: (Cutoff(5, 4, 2),) * each.size for each in PIECES}
    tables = {each: np.full(shape_of(each, cutoffs), -8.0 * (each == piece)) for each in PIECES}
    # In a tree where every c is 4, a node is a walk from the root that never steps back.
    labelled = [{0: ()}]
    for a, b in piece.edges:
        onward = [(copy, (*copy[a], i)) for copy in labelled for i in range(3 if copy[a] else 4)]
        labelled = [{**copy, b: node} for copy, node in onward if node not in copy.values()]
    worst = 1 - Fraction(8 * len(labelled), len(symmetries(piece)))
    assert 0 <= worst - verifier.least_per_node(Certificate(0.5, cutoffs, tables, {})) < 1e-12


def test_the_pieces_are_all_the_trees_up_to_five_nodes():
    for size in range(2, 6):
        ours = [nx.Graph(piece.edges) for piece in PIECES if piece.size == size]
        for tree in nx.nonisomorphic_trees(size):
            assert sum(nx.is_isomorphic(tree, each) for each in ours) == 1


@each_piece
def test_of_the_mirror_images_only_the_last_has_its_row_checked(piece):
    rows = Rows(piece, CUTOFFS)
    for knots in product(range(3), repeat=piece.size):
        position = rows.strides @ knots
        last = max(rows.strides @ [knots[v] for v in image] for image in symmetries(piece))
        image = later_image.py_func(np.array(knots, np.uint64), rows.layout.mirrors, position)
        assert (image == position) == (position == last)


def test_the_verifier_imports_nothing_of_the_builder():
    script = "import sys, irnet.bounds.verifier; sys.exit('irnet.bounds.builder' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_row_is_summed_in_double_precision_also_without_the_compiler():
    """In single precision λ would round up, past this row's positive value."""
    rows, exponent = Rows(NODE, CUTOFFS), float(np.float32(0.566)) - 2e-8
    last, table = rows.shape[0] - 1, np.ones(rows.shape, np.float32)
    couplings = Couplings(np.array([exponent + 5e-9]), np.zeros((1, 1)), np.zeros((1, 1)))
    row = (table, last, np.array([last], np.uint64), rows.layout, couplings, exponent, 1e-10)
    code = "import pickle, sys, irnet.bounds.verifier as v\n"
    code += "print(v._first_fault(*pickle.load(sys.stdin.buffer)))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    words = [sys.executable, "-c", code]
    assert int(subprocess.check_output(words, input=pickle.dumps(row), env=environment)) == last
