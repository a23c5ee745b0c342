"""The names of the graph formats, their detection, and what their parsers and writers share."""

import codecs
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from os import PathLike
from pathlib import Path

from irnet.errors import InputError, setting, unknown_name

GRAPH_FORMATS = ("edgelist", "csv", "tsv", "gml", "graphml", "gexf", "pajek", "mtx", "graph6")
"""The formats that are both read and written."""
READ_FORMATS = (*GRAPH_FORMATS, "newick", "sif", "lgl", "matrix")
"""The formats that are read."""
ATTRIBUTE_FORMATS = ("graphml", "gml", "gexf")
"""The formats that store node attributes."""

NEWICK_COMMENT = r"\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]"
NEWICK_QUOTED_LABEL = r"""(?:'[^']*+')++|(?:"[^"]*+")++"""

_FORMAT_OF_SUFFIX = {
    **dict.fromkeys(["txt", "dat", "edges", "el", "ncol"], "edgelist"),
    **dict.fromkeys(["net", "paj"], "pajek"),
    **dict.fromkeys(["g6", "s6"], "graph6"),
    **dict.fromkeys(["nwk", "nhx", "tre", "treefile"], "newick"),
    **{name: name for name in READ_FORMATS},
}
_COMMENTS = r"(?:\s*+[#%].*+\n)*+\s*+"
_SIGNATURES = {
    "mtx": r"\s*%%?MatrixMarket",
    "graphml": r"(?s)\s*+(?=<).*?<(?:\w+:)?graphml[\s>]",
    "gexf": r"(?s)\s*+(?=<).*?<(?:\w+:)?gexf[\s>]",
    "gml": _COMMENTS + r'(?:\w+\s+(?:"[^"]*"|[\d.]+)\s+){0,9}graph\s*\[',
    "pajek": _COMMENTS + r"\*(?:network|vertices|partition|vector|permutation|cluster)\s",
    "graph6": r"\s*(?:>>(?:graph|sparse)6<<|:?[?-~]++\s*\Z)",
}
_UNSUPPORTED_SIGNATURES = {
    "JSON": r'\s*(?:\{\s*"[^"]*"\s*:|\[\s*[\[{])',
    "XML, but neither GraphML nor GEXF": r"\s*<(?:\?xml|!doctype|html)",
    "NEXUS": r"\s*#nexus",
    "Graphviz DOT": r"\s*(?:strict\s+)?(?:di)?graph\b[^\n{]*\s*\{",
    "UCINET DL": r"\s*dl[\s,]+n\s*=",
    "DIMACS": r"(?:c\b.*+\n)*+p [a-z]+ \d+ \d+\s+(?:[aen] \d|c\b)",
}
_UNSUPPORTED_SUFFIXES = {
    **dict.fromkeys(["xlsx", "xls", "ods"], "a spreadsheet; save its sheet as CSV"),
    **dict.fromkeys(["zip", "tar", "tgz", "bz2", "xz", "zst", "7z"], "an archive; unpack it first"),
}
# LGL is also a commented edge list. This is LGL whose lines are unlikely as edges: two or more
# blocks of single names, or of names with decimals.
_LGL_BLOCKS = re.compile(r"(?:# \S++\n++(?:[^\s#,;|]++(?: -?\d*+\.\d\S*+)?\n++)++){2}")
_PREFIX_BYTES = 1 << 16


def resolve_format(name: str) -> str:
    """Return the one of `READ_FORMATS` that has this name or suffix.

    Parameters
    ----------
    name
        The name of a format, or a suffix with or without its dot, in any case.

    Examples
    --------
    >>> resolve_format(".NET")
    'pajek'
    """
    if (key := name.lower().lstrip(".")) not in _FORMAT_OF_SUFFIX:
        raise unknown_name("graph format", name, READ_FORMATS)
    return _FORMAT_OF_SUFFIX[key]


def get_suffix(path: str | PathLike[str]) -> str:
    """Return the suffix of `path` in lower case, without its dot and any ``.gz``.

    Examples
    --------
    >>> get_suffix("Karate.GML.gz")
    'gml'
    """
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix.lstrip(".")


def detect_format(data: bytes, path: str | PathLike[str], encoding: str = "utf-8") -> str:
    """Detect the format of a file from its first bytes, or else from its suffix.

    Parameters
    ----------
    data
        The uncompressed contents.
    path
        The name of the file.
    encoding
        The encoding of `data`.

    Returns
    -------
    str
        One of `READ_FORMATS`; ``"edgelist"`` if nothing indicates another.

    Raises
    ------
    InputError
        If the format is recognized but not supported, or is ambiguous.

    Examples
    --------
    >>> detect_format(b"*Vertices 2", "graph.txt"), detect_format(b"a pp b", "graph.sif")
    ('pajek', 'sif')
    """
    suffix = get_suffix(path)
    if description := _UNSUPPORTED_SUFFIXES.get(suffix):
        raise InputError(f"this is {description}")
    prefix = data[:_PREFIX_BYTES].decode(resolve_encoding(encoding), errors="ignore")
    # XML in UTF-16 needs no `encoding`, and its ASCII markup is interleaved with NUL bytes.
    prefix = re.sub(r"\r++\n?", "\n", prefix.replace("\0", "").lstrip("\ufeff"))
    for name, pattern in _SIGNATURES.items():
        if re.match(pattern, prefix, re.IGNORECASE):
            return name
    for name, pattern in _UNSUPPORTED_SIGNATURES.items():
        if re.match(pattern, prefix, re.IGNORECASE):
            raise InputError(f"this is {name}, which is not read; save it as CSV or GraphML")
    if _is_newick(prefix, is_truncated=len(data) > _PREFIX_BYTES):
        return "newick"
    format = _FORMAT_OF_SUFFIX.get(suffix, "edgelist")
    if format == "edgelist" and _LGL_BLOCKS.match(prefix + "\n"):
        raise InputError(
            "this may be LGL, or an edge list with comments; "
            f"give {setting('format', 'lgl')} or {setting('format', 'edgelist')}"
        )
    return format


def _is_newick(prefix: str, is_truncated: bool) -> bool:
    """Whether the text starts with one parenthesized tree, and is not a list of pairs."""
    if not prefix.lstrip().startswith(("(", "[")):
        return False
    skeleton = re.sub(rf"{NEWICK_COMMENT}|{NEWICK_QUOTED_LABEL}|\s++", "", prefix)
    tree, semicolon, remainder = skeleton.partition(";")
    if not tree.startswith("(") or re.match(r"(?:\([^(),:;]*,[^(),:;]*\);){2}", skeleton):
        return False
    depths = list(accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", tree)))
    if 0 in depths[:-1]:
        return False
    if depths[-1] > 0:
        return is_truncated and not semicolon
    root_label = tree.rpartition(")")[2]
    return bool(semicolon) and "," not in root_label and remainder[:1] in ("", "(", "[")


def resolve_encoding(encoding: str) -> str:
    """Return the canonical name of the text encoding `encoding`.

    Examples
    --------
    >>> resolve_encoding("UTF8")
    'utf-8'
    """
    try:
        b"\0".decode(encoding, errors="ignore")  # This also rejects codecs such as "hex".
    except LookupError, UnicodeError:
        raise InputError(f"unknown encoding {encoding!r}") from None
    return codecs.lookup(encoding).name


def format_encoding_hint() -> str:
    """Return the part of an error message that suggests the option ``encoding``."""
    examples = f"{setting('encoding', 'cp1252')}, {setting('encoding', 'utf-16')}"
    return f"if it is text, name its encoding: {examples}"


def decode_text(data: bytes, encoding: str) -> str:
    """Decode a file, remove its byte order marks, and normalize its line endings to LF.

    Parameters
    ----------
    data
        The uncompressed contents.
    encoding
        The encoding of `data`.

    Raises
    ------
    InputError
        If `data` is not text in `encoding`, or is blank.
    """
    hint = format_encoding_hint()
    try:
        text = data.decode(resolve_encoding(encoding))
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line} is not {encoding} text; {hint}") from None
    if "\0" in text:
        raise InputError(f"this is not {encoding} text; {hint}")
    text = text.replace("\ufeff", "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("it is empty")
    return text


def deduplicate_names(
    candidates: Sequence[str], originals: Sequence[object], reserved: Iterable[str] = ()
) -> list[str]:
    """Make names unique, by appending ``_2``, ``_3``, ... where necessary.

    Parameters
    ----------
    candidates
        The preferred names.
    originals
        What each candidate was derived from. One that equals its original has priority.
    reserved
        Names that are not available.

    Examples
    --------
    >>> deduplicate_names(["my_key", "my_key"], ["my key", "my_key"])
    ['my_key_2', 'my_key']
    """
    names, used = list(candidates), set(reserved)
    priority = sorted(range(len(names)), key=lambda index: names[index] != originals[index])
    duplicates = []
    for index in priority:
        if names[index] in used:
            duplicates.append(index)
        used.add(names[index])
    last_suffixes: dict[str, int] = {}
    for index in duplicates:
        candidate = names[index]
        while names[index] in used:
            last_suffixes[candidate] = last_suffixes.get(candidate, 1) + 1
            names[index] = f"{candidate}_{last_suffixes[candidate]}"
        used.add(names[index])
    return names
