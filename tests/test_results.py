"""The five output formats keep any text as text."""

import csv
import io
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import irnet
from irnet.results.frames import data_frame
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result

AWKWARD = [
    "007",
    "=1+1",
    "a,b",
    'say "hi"',
    "x|y",
    r"\input{x}",
    "[50%] _#&$~^",
    "Zoë",
    "東京",
    "a\nb",
]


@dataclass(frozen=True, repr=False)
class Names(Result):
    names: list

    def report(self):
        rows = [(name, place) for place, name in enumerate(self.names)]
        table = Table.of({"name": Kind.TEXT, "place": Kind.NUMBER}, rows)
        return Report("Names", [("long", Fraction(1, 7**6000))], [table], self.names)

    def record(self):
        return {"rows": self.data_table()}


@given(st.lists(st.text() | st.sampled_from(AWKWARD)))
def test_text_survives(names):
    result = Names(names)
    assert [row["name"] for row in json.loads(result.render("json"))["rows"]] == names
    rows = csv.DictReader(io.StringIO(result.render("csv"), newline=""))
    assert [row["name"].removeprefix("'") for row in rows] == names
    assert result.render("markdown").count("\n| ") == len(names) + 1


@pytest.mark.parametrize("name", ["007", "=1+1", "+1", "-x", "@a", "1e5", "1/2", "MARCH1", "TRUE"])
def test_a_spreadsheet_cannot_respell_or_run_a_name(name):
    assert Names([name, "12", "Ann"]).render("csv").split()[1:] == [f"'{name},0", "12,1", "Ann,2"]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text("old")
    with pytest.raises(UnicodeError):
        Names(["\ud800"]).save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "make",
    [
        lambda: Names(AWKWARD),
        lambda: irnet.ensembles(13),
        lambda: irnet.ensemble(7, model=irnet.Model(redirect="r")),
        lambda: irnet.law(8, "nucleus", model=irnet.Model(links=2, rule="b")),
    ],
)
def test_latex_compiles(make, tmp_path):
    make().save(tmp_path / "table.tex")
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "table.tex"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]


def test_a_notebook_typesets_fractions():
    assert r"| $\dfrac{37}{120}$ |" in irnet.ensemble(6)._repr_markdown_()


def test_a_notice_names_the_callers_line(tmp_path):
    (tmp_path / "loop.txt").write_text("1 2\n2 2\n")
    with pytest.warns(irnet.Notice) as caught:
        irnet.read_graph(tmp_path / "loop.txt")
    assert [each.filename for each in caught] == [__file__]


def test_pandas_gets_values_and_not_their_text():
    columns = {"name": Kind.TEXT, "n": Kind.NUMBER, "x": Kind.NUMBER, "p": Kind.FRACTION}
    tiny = Fraction(1, 7**6000)
    frame = data_frame(Table.of(columns, [("007", 4, 0.5, tiny), ("NA", 5, None, 1)]))
    assert frame.dtypes[["n", "x"]].tolist() == ["int64", "float64"]
    assert frame.iloc[0].tolist() == ["007", 4, 0.5, tiny]
    assert data_frame(Table.of({"x": Kind.NUMBER}, [("1e-400",)]))["x"][0] > 0
    assert sum(irnet.ensemble(8).to_pandas()["probability"]) == 1


def test_a_suffix_gets_its_own_format_or_a_refusal(command, tmp_path):
    assert command("enumerate", 4, "-o", tmp_path / "x.tsv").status == 0
    assert (tmp_path / "x.tsv").read_text().startswith("n\tgraph6\tprobability")
    for name in "x.graphml", "x.xlsx", "x.png":
        assert command("enumerate", 4, "-o", tmp_path / name).is_refusal("--format")
    with pytest.raises(irnet.InputError, match="no network"):
        Names([]).save(tmp_path / "x.gml")
    assert [path.name for path in tmp_path.iterdir()] == ["x.tsv"]


def test_an_open_file_is_added_to_by_any_of_its_names(tmp_path):
    log = tmp_path / "log"
    log.write_text("kept\n")
    with log.open("a") as stream:
        (tmp_path / "link").symlink_to(name := f"/dev/fd/{stream.fileno()}")
        for path in name, tmp_path / "link":
            Names(["Ann"]).save(path, "csv")
        save = "import irnet, numpy; irnet.write_graph(numpy.array([[1, 0]]), '/dev/stdout')"
        subprocess.run([sys.executable, "-c", save], stdout=stream, check=True)
    assert log.read_text() == "kept\n" + "name,place\nAnn,0\n" * 2 + "1 0\n"
