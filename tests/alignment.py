"""Finds the text tables in printed output, and checks that their columns line up."""

import re
from itertools import takewhile

from rich.cells import cell_len

from irnet.results.documents import WIDEST_PADDING

_RULE = re.compile(r"-+(  -+)+")


def assert_aligned(output):
    """Assert that every cell lies under its column's dashes. Return the number of tables."""
    lines = output.splitlines()
    rule_indices = [index for index, line in enumerate(lines) if _RULE.fullmatch(line)]
    for index in rule_indices:
        rule = lines[index]
        if "-" * WIDEST_PADDING in rule:
            continue  # Wider cells overflow by design.
        rows = takewhile(lambda line: line and not line.startswith("... "), lines[index + 1 :])
        for row in [lines[index - 1], *rows]:
            columns = "".join(character * cell_len(character) for character in row)
            gaps = "".join(columns[gap.start() : gap.end()] for gap in re.finditer(" +", rule))
            assert len(columns) <= len(rule) and not gaps.strip(), f"misaligned:\n{rule}\n{row}"
    return len(rule_indices)
