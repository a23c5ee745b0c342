"""From genes by samples to modules."""

import json

import numpy as np
import pandas
import pytest

from benchmarks.planted import planted_expression
from irnet import InputError, Notice, coexpression
from tests.modules.judges import adjusted_rand, as_sets


@pytest.fixture
def levels():
    return planted_expression([40, 30, 20], 30, 0)[0]


@pytest.mark.parametrize(
    "options", [{}, {"correlation": "spearman"}, {"signed": True}, {"power": 6}]
)
def test_coexpression_finds_planted_modules_and_hierarchy(options):
    levels, labels = planted_expression([400, 250, 150, 100, 60, 40], 1000, 0)
    result = coexpression(levels, **options)
    assert adjusted_rand(labels, result.labels[:1000]) >= 0.95
    assert (len(result.eigengenes), result.hierarchy[:3]) == (6, [[0, 1], [2, 3], [4, 5]])
    assert sum(gene >= 1000 for gene in result.unassigned) >= 970


def test_coexpression_reports_no_module_in_noise():
    result = coexpression(np.random.default_rng(0).normal(size=(500, 30)))
    assert len(result.unassigned) == 500
    assert "0 modules and 500 unassigned genes" in repr(result)


def test_coexpression_keeps_large_module_whole():
    assert len(coexpression(planted_expression([800], 0, 0)[0]).eigengenes) == 1


@pytest.mark.parametrize(
    ("correlation", "missing"), [("pearson", 0), ("pearson", 0.2), ("spearman", 0)]
)
def test_coexpression_threshold_matches_pandas_correlations(levels, correlation, missing):
    levels[np.random.default_rng(0).random(levels.shape) < missing] = np.nan
    table = pandas.DataFrame(levels, index=[f"g{row}" for row in range(120)][::-1])
    expected = abs(table.T.corr(correlation).to_numpy()) - np.eye(120)
    result = coexpression(table, correlation=correlation, threshold=0.4, power=3)
    assert list(result.network.names) == list(table.index)
    assert result.network.to_sparse().toarray() == pytest.approx((expected >= 0.4) * expected**3)


def test_coexpression_links_opposite_genes_unless_signed():
    levels = planted_expression([60], 0, 0)[0]
    levels[35:] *= -1
    assert coexpression(levels).sizes[0] == 60
    assert coexpression(levels, signed=True).sizes.tolist() == [35, 25]


def test_coexpression_leaves_constant_genes_unassigned(levels):
    levels[0], levels[1], levels[2, 2:] = 0.1, np.nan, np.nan
    with pytest.warns(Notice, match="constant.* 3 of the genes"):
        assert coexpression(levels).unassigned[:3] == [0, 1, 2]


def test_coexpression_ignores_gene_order_and_scale(levels):
    order = np.random.default_rng(0).permutation(120)
    other = coexpression(levels[order] * 1e6 + 5, genes=order.tolist())
    assert as_sets(other.modules) == as_sets(coexpression(levels).modules)


def test_coexpression_numbers_repeated_names(levels):
    with pytest.warns(Notice, match="repeat"):
        result = coexpression(levels[:4], genes=["a", "a (2)", "a", "b"])
    assert list(result.network.names) == ["a", "a (2)", "a (3)", "b"]


def test_coexpression_k_excludes_unassigned_genes(levels):
    assert len(coexpression(levels, 2).eigengenes) == 2


def test_command_reads_missing_values(command, tmp_path, levels):
    levels[::7, 3] = np.nan
    table = pandas.DataFrame(levels, [f"g{row}" for row in range(120)]).add_prefix("s")
    table.to_csv(tmp_path / "levels.csv", na_rep="NA", index_label="gene")
    outcome = command("modules", tmp_path / "levels.csv", "--expression", "--format", "json")
    record, result = json.loads(outcome.out), coexpression(table)
    assert (record["modules"], record["unassigned"]) == (result.members(), result.unassigned)
    assert len(result.eigengenes) == 3


def test_command_requires_expression_option(command, tmp_path):
    path = tmp_path / "expr.csv"
    path.write_text("gene,40,50,60\nYA,-0.07,-0.23,-0.1\nYB,0.21,0.09,0.02\nYC,0.15,0.15,0.22\n")
    assert command("modules", path).is_refusal("--expression")
    assert command("modules", path, "--signed").is_refusal("--signed needs --expression")
    assert "3 unassigned genes" in command("modules", path, "--expression").out


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (np.ones((5, 2)), {}, "at least 3 columns"),
        ([["a", 1, 2, 3]], {}, "must be numbers"),
        (np.eye(4), {"genes": "abc"}, "3 names for 4 rows"),
        (np.eye(4), {"threshold": 1.5}, "at most 1"),
        (np.eye(4), {"power": 0}, "above 0"),
        (np.eye(4), {"correlation": "pearsons"}, "did you mean"),
        (np.eye(4), {"method": "block"}, "did you mean"),
        (np.eye(4), {"k": 2}, "no genes are linked"),
    ],
)
def test_coexpression_rejects_invalid_input(table, options, cause):
    with pytest.raises(InputError, match=cause):
        coexpression(table, **options)
