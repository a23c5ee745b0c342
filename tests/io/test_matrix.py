"""Expression tables as they are published give the clean table, or an error whose hint does."""

import csv
import json
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irnet import InputError, Notice
from irnet.io.reading import read_matrix

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")

DIRECTORY = Path(__file__).parent / "samples" / "expression"
GENES = [f"gene{index}" for index in range(40)]
SAMPLES = [f"S{index}" for index in range(1, 25)]
VALUES = np.loadtxt(DIRECTORY / "expression.csv", delimiter=",", skiprows=1, usecols=range(1, 25))


def write_rows(path, rows, **dialect):
    with path.open("w", newline="") as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return path


def write_columns(path, columns):
    return write_rows(path, [columns, *zip(*columns.values(), strict=True)])


def get_clean_columns():
    return {"gene": list(GENES), **dict(zip(SAMPLES, VALUES.T.tolist(), strict=True))}


def run_modules(command, path, *options):
    outcome = command("modules", path, "--expression", "--format", "json", *options)
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def get_hints(command, path, cause):
    """Return the arguments of each option that the error names."""
    outcome = command("modules", path, "--expression")
    assert outcome.is_refusal(cause), outcome
    hints = re.findall(r"--(?:[\w-]*columns?) [^\s;]+|--[\w-]+", outcome.err)
    return [hint.split() for hint in hints]


def assert_clean_modules(record, genes=GENES):
    assert sorted(map(sorted, record["modules"][:2])) == sorted(
        [sorted(genes[:15]), sorted(genes[15:30])]
    )
    assert (record["unassigned"], record["samples"]) == (genes[30:], 24)


@pytest.mark.parametrize(
    ("name", "names", "ignored"),
    [
        ("expression.csv", "gene", []),
        ("expression-id-column.tsv", "Hugo_Symbol", ["Entrez_Gene_Id"]),
        ("expression-positions.tsv", "Geneid", ["Chr", "Start", "End", "Strand", "Length"]),
        ("expression-note-column.csv", "gene", ["note"]),
        ("expression-pandas.csv", "gene", ["1"]),
        ("expression-no-names.csv", None, []),
        ("expression-inf.csv", "gene", []),
        ("expression-series-matrix.txt", "ID_REF", []),
    ],
)
def test_published_layout_gives_clean_modules_and_reports_columns(command, name, names, ignored):
    record = run_modules(command, DIRECTORY / name)
    assert_clean_modules(record, GENES if names else [str(row) for row in range(1, 41)])
    expected = {"names": names, "values": SAMPLES, "ignored": ignored, "transposed": False}
    assert record["columns"] == expected


def test_terminal_report_and_notice_name_columns(command):
    with warnings.catch_warnings(action="always", category=Notice):
        outcome = command("modules", DIRECTORY / "expression-id-column.tsv", "--expression")
    assert "Hugo_Symbol (gene names), S1 to S24 (24 samples); left out: Entrez" in outcome.out
    assert "not measurements: Entrez_Gene_Id" in outcome.err


def test_wide_table_hints_give_both_orientations(command):
    path = DIRECTORY / "expression-transposed.csv"
    transposed, unchanged = get_hints(command, path, "more columns of numbers (40) than rows (24)")
    assert_clean_modules(run_modules(command, path, *transposed))
    assert run_modules(command, path, *unchanged)["samples"] == 40


def test_tall_table_of_samples_is_rejected_and_hint_transposes(command, tmp_path):
    rng = np.random.default_rng(0)
    levels = rng.normal(rng.uniform(2, 14, (12, 1)), 0.5, (12, 60))
    columns = {"sample": [f"S{n}" for n in range(60)], **dict(zip(GENES, levels, strict=False))}
    path = write_columns(tmp_path / "t.csv", columns)
    transposed, _ = get_hints(command, path, "do not share one scale")
    record = run_modules(command, path, *transposed)
    assert (record["nodes"], record["samples"]) == (12, 60)


def test_ambiguous_column_hints_give_both_readings(command, tmp_path):
    columns = get_clean_columns() | {"p value": np.random.default_rng(0).random(40).round(3)}
    path = write_columns(tmp_path / "t.csv", columns)
    without_column, with_column = get_hints(command, path, "annotation or samples: p value;")
    assert_clean_modules(run_modules(command, path, *without_column))
    assert run_modules(command, path, *with_column)["columns"]["values"] == [*SAMPLES, "p value"]


def test_empty_name_hint_selects_complete_column(command, tmp_path):
    path = write_columns(tmp_path / "t.csv", {"symbol": ["", *GENES[1:]]} | get_clean_columns())
    (hint,) = get_hints(command, path, "empty name in column 'symbol'")
    assert_clean_modules(run_modules(command, path, *hint))


def test_text_cell_hint_drops_its_column(command, tmp_path):
    columns = get_clean_columns() | {"failed": ["low", *VALUES[1:, 0]]}
    path = write_columns(tmp_path / "t.csv", columns)
    (hint,) = get_hints(command, path, "'low' in column 'failed'")
    assert_clean_modules(run_modules(command, path, *hint))


def test_numeric_first_row_hints_give_both_readings(command, tmp_path):
    path = write_rows(tmp_path / "t.csv", zip(*get_clean_columns().values(), strict=True))
    with_header, without_header = get_hints(command, path, "may be the names of the samples")
    assert_clean_modules(run_modules(command, path, *without_header))
    assert run_modules(command, path, *with_header)["nodes"] == 39


def test_transposed_integer_key_hints_give_both_readings(tmp_path):
    columns = {"patient": range(700, 100, -25), **dict(zip(GENES, VALUES, strict=True))}
    path = write_columns(tmp_path / "t.csv", columns)
    with pytest.raises(InputError, match="name_column='patient' or name_column='none'"):
        read_matrix(path, transpose=True)
    assert read_matrix(path, transpose=True, name_column="patient").rows == GENES
    assert read_matrix(path, transpose=True, name_column="none").rows == ["patient", *GENES]


def test_transposed_row_of_ids_is_left_out(tmp_path):
    columns = {"gene": GENES, "entrez": range(5000, 45000, 1000)} | get_clean_columns()
    path = write_rows(tmp_path / "t.csv", ([name, *cells] for name, cells in columns.items()))
    with pytest.warns(Notice, match="rows .*: entrez"):
        np.testing.assert_array_equal(read_matrix(path, transpose=True).values, VALUES)


@pytest.mark.parametrize(
    "options",
    [["--columns", "S3:S24"], ["--columns", "gene,4:25"], ["--drop-columns", "s1,3"]],
)
def test_options_select_and_drop_columns(command, options):
    roles = run_modules(command, DIRECTORY / "expression.csv", *options)["columns"]
    assert (roles["names"], roles["values"], roles["ignored"]) == ("gene", SAMPLES[2:], SAMPLES[:2])


def test_leading_numeric_ids_name_rows(tmp_path):
    ids = list(range(90000, 50000, -1000))
    matrix = read_matrix(write_columns(tmp_path / "t.csv", get_clean_columns() | {"gene": ids}))
    assert (matrix.rows, matrix.columns) == (list(map(str, ids)), SAMPLES)


@pytest.mark.parametrize(
    "text",
    [
        "gene,s1,s2,s3\nA,1.5,,3\nB,4,5,NA",
        "Levels\n\ngene;s1;s2;s3\nA;1,5;NaN;3\nB;4;5;",
        '"s1"\t"s2"\t"s3"\n"A"\t1.5\tNA\t3\n"B"\t4\t5\tNA',
        "gene,function,s1,s2,s3\nA,kinase,1.5,-,3\nB,,4,5,#N/A",
        "#1.2\n2\t3\nName\tDescription\ts1\ts2\ts3\nA\tna\t1.5\t\t3\nB\tna\t4\t5\t",
    ],
)
def test_read_matrix_reads_small_tables(write_table, text):
    matrix = read_matrix(write_table(text))
    assert (matrix.rows, matrix.columns) == (["A", "B"], ["s1", "s2", "s3"])
    np.testing.assert_array_equal(matrix.values, [[1.5, np.nan, 3], [4, 5, np.nan]])


def test_increasing_numbers_are_a_header(write_table):
    matrix = read_matrix(write_table("gene,40,50,60\nYA,-0.07,-0.23,-0.1\nYB,0.21,0.09,0.02"))
    assert (matrix.rows, matrix.columns) == (["YA", "YB"], ["40", "50", "60"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,s1,s2\nA,1,2\nB,1,high\nC,1,2", "line 3 .* 'high'"),
        ("A,3,2\nB,1,2", "line 1 .* header=False"),
        ("gene,s1\nA,1\nB,1,2,3", "line 3 .* more fields"),
        ("gene,s1,s2\nA,1,2\nB,1,2,3\nC,4,5", "line 3 .* more fields"),
        ("gene,kind\nA,kinase\nB,ligase", "no column of numbers"),
        ("gene,s1,s2", "line 1 .* above rows"),
    ],
)
def test_read_matrix_rejects_malformed_table(write_table, text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(write_table(text))


def make_annotation_columns():
    rng = np.random.default_rng(0)
    return {
        "entrez": rng.integers(1000, 10**5, 40).tolist(),
        "start": rng.integers(10**5, 10**8, 40).tolist(),
        "chromosome": [*rng.integers(1, 23, 38).tolist(), "X", "Y"],
        "band": [f"{row}_cM" if row % 5 == 0 else 0 for row in range(40)],
        "strand": rng.choice(["+", "-"], 40).tolist(),
        "note": rng.choice(['a "kinase", putative', "two lines;\n# the second", ""], 40).tolist(),
        "empty": [""] * 40,
        "gc": rng.uniform(0.3, 0.7, 40).round(2).tolist(),
    }


@st.composite
def draw_dialect(draw):
    """Return the rows of the clean table in some dialect, a suffix, and the writer's options."""
    annotation = make_annotation_columns()
    columns = [[name, *cells] for name, cells in get_clean_columns().items()]
    columns[5][7] = draw(st.sampled_from(["", "NA", "NaN", "-", "#N/A", "null"]))
    for name in draw(st.lists(st.sampled_from(sorted(annotation)), unique=True, max_size=3)):
        # Distinct values in the first column would be the names.
        first_index = int(name in ("entrez", "start"))
        index = draw(st.sampled_from([first_index, 1, 12, len(columns)]))
        columns.insert(index, [name, *annotation[name]])
    row_index = draw(st.sampled_from([None, "pandas", "R"]))
    if row_index:
        columns.insert(0, ["", *range(row_index == "R", 40 + (row_index == "R"))])
    rows = [list(row) for row in zip(*columns, strict=True)]
    if row_index == "R":
        del rows[0][0]
    suffix, delimiter = draw(st.sampled_from([("csv", ","), ("csv", ";"), ("tsv", "\t")]))
    if delimiter != "," and draw(st.booleans()):
        rows = [[str(c).replace(".", ",") if type(c) is float else c for c in row] for row in rows]
    preamble = draw(st.sampled_from([[], [["Levels"], []], [["Exported 2024-01-31"]]]))
    dialect = {
        "delimiter": delimiter,
        "quoting": draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])),
        "lineterminator": draw(st.sampled_from(["\n", "\r\n"])),
    }
    return preamble + rows, draw(st.sampled_from([suffix, "txt"])), dialect


def test_drawn_dialects_give_clean_table_and_few_are_rejected(tmp_path):
    expected, counts = VALUES.copy(), Counter()
    expected[6, 4] = np.nan

    @settings(max_examples=max(100, settings().max_examples))
    @given(draw_dialect())
    def check_dialect(drawn):
        rows, suffix, dialect = drawn
        path = write_rows(tmp_path / f"levels.{suffix}", rows, **dialect)
        counts["drawn"] += 1
        try:
            matrix = read_matrix(path, transpose=None)
        except InputError as error:
            counts["rejected"] += 1
            # Only a column of fractions near the samples' scale is ambiguous.
            assert "annotation or samples: gc;" in str(error)
            matrix = read_matrix(path, columns=re.search("columns='(.*?)'", str(error))[1])
        assert (matrix.rows, matrix.columns) == (GENES, SAMPLES)
        np.testing.assert_array_equal(matrix.values, expected)

    check_dialect()
    assert counts["rejected"] <= 0.25 * counts["drawn"]
