"""irnet figure, as a user runs it."""

from xml.etree import ElementTree

import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread

import irnet
from irnet import plot
from irnet.plot import curve_recipes, recipes


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def saved(monkeypatch):
    """The figures that are saved, in order."""
    figures, savefig = [], Figure.savefig

    def record(figure, *arguments, **options):
        figures.append(figure)
        savefig(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", record)
    return figures


def title_of(figure):
    return figure.get_suptitle() or figure.axes[0].get_title()


@pytest.mark.parametrize("name", [name for name in recipes.RECIPES if name != "fit"])
def test_each_figure_needs_only_its_name(name, command, monkeypatch, saved):
    monkeypatch.setattr(curve_recipes, "_WORK", 1e5)
    monkeypatch.setattr(curve_recipes, "_TAIL_SIZE", 50)
    status, out, err = command("figure", name, "-o", "figure.png")
    assert (status, out) == (0, "")
    assert err.count("\n") == err.count("draws this figure again") == (name != "realizations")
    assert 0.01 < (imread("figure.png")[..., 0] < 0.9).mean() < 0.8
    plot.save(saved[0].axes, "figure.csv")
    assert len(pandas.read_csv("figure.csv")) > 5


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("realizations 4 --directed --redirect 1/2", "Directed redirection, $r = 1/2$"),
        ("families book 5 8 --exact 6 --runs 1e3", "2 links by rule (a); $10^{3}$ runs"),
        ("degrees 50 --redirect 0 --exact 6 --runs 1", "$r = 0$; $1$ run"),
        ("nucleus 9 --links 2 --rule b --exact 5 --runs 20", "rule (b); $20$ runs"),
        ("network 60 -k 3", "Isotropic redirection: $60$ nodes in $3$ modules"),
        ("realizations 4 --rule copy --redirect 1/2", "Rule copy, $r = 1/2$"),
        ("network 3e5", "$300{,}000$ nodes, with"),
        ("hierarchy", "A planted block model: $360$ nodes"),
        ("max-degree 10 --runs 5 --tail 0 --title $_$", "$_$"),
    ],
)
def test_options_reach_the_figure(arguments, title, command, saved):
    assert command("figure", *arguments.split(), "-o", "figure.svg").status == 0
    assert title in title_of(saved[0])


def test_a_table_holds_what_the_figure_shows(command):
    assert command("figure", "realizations", 4, "-o", "classes.csv").status == 0
    assert pandas.read_csv("classes.csv")["probability"].tolist() == ["2/3", "1/3"]
    command("figure", "nucleus", 10, 20, "--exact", 4, "--runs", 50, "--seed", 1, "-o", "n.csv")
    table = pandas.read_csv("n.csv").set_index(["method", "n"])
    simulation = irnet.simulate([10, 20], runs=50, rng=1, workers=1)
    assert table["y"]["simulated"].tolist() == pytest.approx(simulation.means("nucleus"))
    assert table["stderr"]["simulated"].tolist() == pytest.approx(simulation.stderrs("nucleus"))
    assert table["y"]["exact", 4] == pytest.approx(4 / 3)


def test_genes_are_drawn_without_those_of_pure_noise(command, saved):
    rng = np.random.default_rng(1)
    levels = rng.normal(size=(25, 60))
    levels[:20] = 0.2 * levels[:20] + rng.normal(size=(2, 60)).repeat(10, axis=0)
    pandas.DataFrame(levels).add_prefix("g", axis=0).add_prefix("s").to_csv("genes.csv")
    arguments = ["figure", "network", "genes.csv", "--expression", "-o", "genes.png"]
    assert command(*arguments).is_refusal("--no-transpose")  # It has more samples than genes.
    assert command(*arguments, "--no-transpose").status == 0
    assert title_of(saved[0]) == "$20$ nodes in $2$ modules; $5$ others not drawn"


def test_a_fit_is_drawn_under_the_options_of_the_fit(command, saved):
    irnet.write_graph(irnet.grow(40, model=irnet.Model(redirect="1/2"), rng=1), "tree.csv")
    assert command("figure", "fit", "tree.csv", "--order", "names", "-o", "fit.png").status == 0
    expected = plot.fit(irnet.fit("tree.csv", order="names")).lines[0].get_xydata()
    assert (saved[0].axes[0].lines[0].get_xydata() == expected).all()


def test_a_file_is_read_with_the_options_of_any_graph_file(command, saved, tmp_path):
    (tmp_path / "pets.csv").write_text("cat,dog\nAnn,$B_b$\n$B_b$,Cy\n")
    assert command("figure", "network", "pets.csv", "--header", "-o", "pets.png") == (0, "", "")
    assert [text.get_text() for text in saved[0].axes[0].texts] == ["Ann", "$B_b$", "Cy"]


@pytest.mark.parametrize("suffix", ["png", "svg", "PDF"])
def test_the_reported_seed_gives_the_same_bytes(suffix, command, tmp_path):
    first, again, other = (tmp_path / f"{name}.{suffix}" for name in "abc")
    seed = int(command("figure", "network", 50, "-o", first).err.split()[3])
    command("figure", "network", 50, "--seed", seed, "-o", again)
    command("figure", "network", 50, "--seed", seed + 1, "-o", other)
    assert first.read_bytes() == again.read_bytes() != other.read_bytes()


def test_each_suffix_gives_its_format(command, tmp_path):
    for name, dpi in ("a.svg", 200), ("a.pdf", 200), ("a.png", 100), ("b.png", 300):
        command("figure", "realizations", 4, "-o", name, "--dpi", dpi)
    assert ElementTree.parse("a.svg").getroot().tag.endswith("}svg")
    pdf = (tmp_path / "a.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert imread("b.png").shape[1] == 3 * imread("a.png").shape[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("realisations", "did you mean 'realizations'"),
        ("realizations 26", "300 classes"),
        ("realizations 1e9 --top 1", "30 nodes"),
        ("realizations --links 100", "100 edges"),
        ("realizations --runs 5", "--runs does not apply"),
        ("realizations six", "must be a number"),
        ("realizations --dpi 5000", "at most 1200"),
        ("realizations -o figure.jpg", "unknown image format"),
        ("realizations -o figure", "must end in"),
        ("realizations -o nowhere/figure.png", "cannot write"),
        ("network 1e9 --links 2", "200,000 nodes"),
        ("network 1e9 -k 3", "200,000 nodes"),
        ("network 1e4 --links 100", "500,000 edges"),
        ("network 10 --expression", "modules of a file"),
        ("fit", "needs one graph file"),
        ("nucleus 10 --header", "reading a graph file"),
        ("network 10 --root 0", "--root does not apply"),
        ("network 10 20", "one size or one graph file"),
        ("network missing.txt", "cannot be read"),
        ("network graph.txt --links 2", "not to a file"),
        ("nucleus 2 --runs 2 --exact 2", "nucleus is empty"),
        ("families two-hub", "fix one hub"),
        ("families star --redirect r", "a number for --redirect"),
    ],
)
def test_bad_input_is_refused_and_the_old_file_survives(arguments, cause, command, tmp_path):
    (tmp_path / "old.png").write_text("old")
    output = [] if " -o " in arguments else ["-o", "old.png"]
    assert command("figure", *arguments.split(), *output).is_refusal(cause)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.png", "old")]


def test_a_failure_while_drawing_leaves_the_old_file(tmp_path):
    (tmp_path / "old.svg").write_text("old")
    ax = plot.figure("realizations", 3)
    ax.figure.set_layout_engine("none")
    ax.text(0, 0, r"$\nosuch$")
    with pytest.raises(ValueError, match="nosuch"):
        plot.save(ax, "old.svg")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.svg", "old")]
