"""Save a figure as a picture, or the numbers in it as a table."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes

from irnet.errors import InputError, notify, option, unknown_name
from irnet.plot.style import DATA, STYLE, plain_text
from irnet.results.csv_json import write_csv
from irnet.results.report import Batch, Table
from irnet.support.atomic import check_writable, whole_stream
from irnet.support.numbers import whole_number

FIGURE_FORMATS = ("png", "svg", "pdf", "csv", "tsv")
DEFAULT_DPI, LARGEST_DPI = 200, 1200
LARGEST_PICTURE_PIXELS = 200_000_000

# Journals refuse the Type 3 fonts of matplotlib's default. The same figure gives the same bytes.
_SAVING: Any = {"pdf.fonttype": 42, "svg.hashsalt": "irnet"}
_NO_DATE: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_SEPARATORS = {"csv": ",", "tsv": "\t"}


def save(
    axes: Any, path: str | PathLike[str], *, dpi: int = DEFAULT_DPI, title: str | None = None
) -> None:
    """Save the figure that holds these axes, whole or not at all.

    Parameters
    ----------
    axes
        What a function of `irnet.plot` returns.
    path
        A .png, .svg or .pdf file for the picture; a .csv or .tsv file for the numbers in it.
    dpi
        Dots per inch.
    title
        Replaces the figure's own, and is written as it stands.

    Examples
    --------
    >>> import irnet
    >>> path = getfixture("tmp_path") / "classes.csv"
    >>> save(irnet.plot.realizations(irnet.ensemble(3)), path)
    >>> path.read_text().split()[1][:6]
    '3,Bo,1'
    """
    format = check_destination(path, dpi)
    # A subfigure's `figure` is the whole one, and a whole one's is itself.
    figure: Any = (axes if isinstance(axes, Axes) else axes[0]).figure.figure
    if format in _SEPARATORS:
        with whole_stream(path) as raw, io.TextIOWrapper(raw, "utf-8", newline="") as stream:
            write_csv(_data(figure), stream, _SEPARATORS[format])
        return
    if format == "png" and figure.get_size_inches().prod() * dpi**2 > LARGEST_PICTURE_PIXELS:
        raise InputError(f"that is too many pixels: lower {option('dpi')}, or write a PDF")
    with whole_stream(path) as raw, matplotlib.rc_context(STYLE | _SAVING), _one_font_notice():
        if title is not None:
            for each in figure.axes:
                each.set_title("")
            figure.suptitle(plain_text(title), fontsize=STYLE["font.size"], parse_math=False)
        figure.savefig(raw, format=format, dpi=dpi, metadata=_NO_DATE[format])


def check_destination(path: str | PathLike[str], dpi: int = DEFAULT_DPI) -> str:
    """Return the format of a figure's file, or refuse one that cannot be written."""
    format = Path(path).suffix.lower().lstrip(".")
    if not format:
        raise InputError(f"the name {str(path)!r} must end in .png, .svg, .pdf or .csv")
    if format not in FIGURE_FORMATS:
        raise unknown_name("image format", format, FIGURE_FORMATS)
    if whole_number(dpi, "dpi", least=30) > LARGEST_DPI:
        raise InputError(f"dpi must be at most {LARGEST_DPI}, not {dpi}")
    check_writable(path)
    return format


def _data(figure: Any) -> Table:
    """Join the tables of all the figure's axes. A column that one of them lacks is empty there."""
    tables = [table for ax in figure.axes for table in DATA.get(ax, ())]
    if not tables:
        raise InputError("irnet drew nothing on this figure, and so has no numbers to write")
    columns = {name: kind for table in tables for name, kind in table.columns.items()}

    def batches() -> Iterator[Batch]:
        for table in tables:
            for batch in table.batches():
                own = dict(zip(table.columns, batch, strict=True))
                yield [own.get(name, [""] * len(batch[0])) for name in columns]

    return Table(columns, sum(table.length for table in tables), batches)


@contextmanager
def _one_font_notice() -> Iterator[None]:
    """Report all the letters that no font has at once, where matplotlib warns of each."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    missing = set()
    for each in caught:
        if glyph := re.match(r"Glyph (\d+) .*missing from", str(each.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if missing:
        notify(f"no font at hand has {''.join(sorted(missing))[:20]!r}, so boxes are drawn")
