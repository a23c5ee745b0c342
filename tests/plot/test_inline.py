"""Figures in a notebook, where matplotlib's backend starts during the first of them."""

import nbclient
from nbformat.v4 import new_code_cell, new_notebook


def test_every_figure_shows_and_not_only_the_first(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    code = "import irnet.plot; irnet.plot.realizations(irnet.ensemble(3));"
    notebook = nbclient.execute(new_notebook(cells=[new_code_cell(code), new_code_cell(code)]))
    shown = [["image/png" in output.data for output in cell.outputs] for cell in notebook.cells]
    assert shown == [[True], [True]]
