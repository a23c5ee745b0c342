"""Run the notebooks, and every shell and Python example in the manual: `make docs-test`.

A page's blocks run in order in an empty directory. One that opens with ```sh long or
```python long runs only under `-m long`, which `make bench` passes.

A ```text block that follows an example, with only blank lines between, is its output. Its lines
must be consecutive lines of what the example prints, on standard output and standard error
together. ``...`` matches any text, within a line or over several.
"""

import os
import re
import subprocess
import sys
from doctest import ELLIPSIS, OutputChecker
from pathlib import Path
from typing import NamedTuple

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(
    r"^```(sh|python)( long)?\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL
)
DELIMITER = "<end of example>"


class Example(NamedTuple):
    language: str
    is_long: str
    code: str
    expected_output: str


def parse_examples(markdown):
    return list(map(Example._make, EXAMPLE.findall(markdown)))


PAGES = {
    path.name: examples
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (examples := parse_examples(path.read_text(encoding="utf-8")))
}
CASES = [(name, False) for name in PAGES] + [
    pytest.param(name, True, marks=pytest.mark.long)
    for name, examples in PAGES.items()
    if any(example.is_long for example in examples)
]


def run_examples(examples, directory):
    """Run the examples as one program, and return what each printed."""
    program = ["import subprocess"]
    for language, _, code, _ in examples:
        shell_call = f"subprocess.run(['bash', '-ec', {code!r}], check=True)"
        program += [code if language == "python" else shell_call, f"print(end={DELIMITER!r})"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    process = subprocess.run(
        [sys.executable, "-c", "\n".join(program)],
        cwd=directory,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    *outputs, remainder = process.stdout.split(DELIMITER)
    assert process.returncode == 0, remainder
    return outputs


def check_examples(examples, directory):
    for example, output in zip(examples, run_examples(examples, directory), strict=True):
        pattern = f"...\n{example.expected_output}..."
        assert OutputChecker().check_output(pattern, f"\n{output}", ELLIPSIS), (
            f"{example.code}\nis documented as\n{example.expected_output}\nbut prints\n{output}"
        )


@pytest.mark.parametrize(("page", "with_long"), CASES)
def test_page(page, with_long, tmp_path):
    examples = [example for example in PAGES[page] if with_long or not example.is_long]
    check_examples(examples, tmp_path)


@pytest.mark.parametrize("wrong_output", ["13", "2", "12\n56", "34\n12", "78"])
def test_check_examples_rejects_wrong_output(wrong_output, tmp_path):
    page = "```python\nprint(78)\n```\n\n```sh\nprintf '12\\n34\\n56\\n'\n```\n\n```text\n{}\n```\n"
    check_examples(parse_examples(page.format("12\n...\n56")), tmp_path)
    with pytest.raises(AssertionError, match="is documented as"):
        check_examples(parse_examples(page.format(wrong_output)), tmp_path)


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_notebook(path, tmp_path):
    notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=tmp_path, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("text/markdown" in output.get("data", {}) for output in outputs)
