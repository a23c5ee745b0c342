"""The modules as people read them, and as the tables of CSV and JSON."""

from fractions import Fraction
from itertools import compress

from scipy.sparse import triu

from irnet.errors import setting
from irnet.io.network import Network, format_used_columns
from irnet.modules.graph import Array
from irnet.results.report import Kind, Report, Table
from irnet.support.numbers import decimal_text
lazy from irnet.modules.result import Modules

MOST_NAMES_SHOWN = 40
LARGEST_MATRIX_SHOWN = 12
LONGEST_FACT = 400

_DESCRIPTIONS = {
    "blocks": "the groups of a degree-corrected block model",
    "macrohubs": "one module to each macrohub",
    "phi": "the best Φ found",
    "published": "k-means on the eigenvectors of 2A − D (Zhang 2012)",
    "exact": "the greatest Φ of all partitions",
}


def report(found: Modules, lone_noun: str) -> Report:
    """Describe the modules. Isolated nodes are only counted, under this name."""
    is_lone = found.is_isolated
    network, count, lone = found.network, int((~is_lone).sum()), int(is_lone.sum())
    how = _DESCRIPTIONS[found.method]
    if found.hub_degree is not None:
        how += f", of degree {found.hub_degree:,} or more"
    parts = [part for part in found.hierarchy if isinstance(part, list) or not is_lone[part]]
    tree = str(parts) if len(parts) < count else "no groups of modules"
    facts = [
        ("method", f"{found.method}: {how}"),
        ("weights", weights_used(network) or "none"),
        ("Φ", decimal_text(found.phi)),
        ("modularity", f"{found.modularity:.4f}"),
        ("hierarchy", tree if len(tree) <= LONGEST_FACT else f"{tree[:LONGEST_FACT]} ..."),
    ]
    if network.used_columns:
        facts.insert(0, ("columns", format_used_columns(network.used_columns)))
    if lone:
        facts.append((f"{lone_noun}s", f"{lone:,}, not listed; CSV and JSON give each a module"))
    notes = []
    if count == 1 and found.method in ("blocks", "macrohubs", "published"):
        notes.append(f"To split it anyway, give K or {setting('method', 'phi')}.")
    if count > LARGEST_MATRIX_SHOWN or found.sizes[0] > MOST_NAMES_SHOWN:
        notes.append("CSV lists every node. JSON also has every P_ij and the exact Φ.")
    title = (
        f"{_counted(count, 'module')}{f' and {_counted(lone, lone_noun)}' if lone else ''} in "
        f"{_counted(network.size, 'node')} and {_counted(len(network.edges), 'edge')}"
    )
    shown = [_module_table(found, ~is_lone)] if count else []
    if 1 < count <= LARGEST_MATRIX_SHOWN:
        shown.append(_matrix_table(found, [k for k in found.module_order if not is_lone[k]]))
    return Report(title, facts, shown, notes)


def weights_used(network: Network) -> str | None:
    """Say where the weights came from, if there are any."""
    return None if network.weights is None else network.weight_source or "the network's own"


def node_table(found: Modules) -> Table:
    """List every node with its module."""
    columns = {"node": Kind.TEXT, "module": Kind.NUMBER}
    return Table.of_columns(columns, [found.network.names, found.labels.tolist()])


def pair_table(found: Modules) -> Table:
    """List the pairs i ≤ j that have links."""
    entries = triu(found.whole_links, format="csr").tocoo()
    first, second = entries.coords
    top, bottom = found.unit.as_integer_ratio()
    columns = (first, second, entries.data, found.pairs(first, second))
    rows = (
        (i, j, _amount((links >> (i == j)) * top, bottom, 15), Fraction(links * top, n * bottom))
        for i, j, links, n in zip(*(column.tolist() for column in columns), strict=True)
    )
    numbers = dict.fromkeys(("i", "j", "links"), Kind.NUMBER)
    return Table.of(numbers | {"probability": Kind.FRACTION}, rows)


def _module_table(found: Modules, is_shown: Array) -> Table:
    most = MOST_NAMES_SHOWN if found.sizes[0] <= MOST_NAMES_SHOWN else MOST_NAMES_SHOWN // 5
    top, bottom = found.unit.as_integer_ratio()
    totals = (found.sizes, found.merged.inside / 2, found.merged.outside)
    modules = enumerate(zip(found.members(most), *(each.tolist() for each in totals), strict=True))
    rows = (
        (
            str(module),
            str(size),
            *(_amount(int(each) * top, bottom, 6) for each in links),
            ", ".join(map(str, names)) + ", ..." * (size > most),
        )
        for module, (names, size, *links) in compress(modules, is_shown)
    )
    noun = "links" if found.network.weights is None else "weight"
    numbers = dict.fromkeys(("module", "nodes", f"{noun} inside", f"{noun} out"), Kind.NUMBER)
    return Table.of(numbers | {"members, by degree": Kind.TEXT}, rows)


def _matrix_table(found: Modules, order: list[int]) -> Table:
    matrix = found.probabilities[order][:, order].toarray()
    rows = ([k, *(f"{p:.3g}" for p in row)] for k, row in zip(order, matrix, strict=True))
    columns = dict.fromkeys(["module", *map(str, order)], Kind.NUMBER)
    is_weighted = found.network.weights is not None
    title = "Mean weight of a pair of nodes" if is_weighted else "Estimated link probabilities"
    return Table.of(columns, rows, title)


def _amount(top: int, bottom: int, digits: int) -> str:
    """Write a count in full, and any other weight as a decimal."""
    is_count = bottom == 1 and top < 10**15
    return str(top) if is_count else decimal_text(Fraction(top, bottom), digits)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"
