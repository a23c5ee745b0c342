import importlib
from pathlib import Path

import pytest

RULE_DIRECTORY = Path(__file__).parent / "rule_files"


@pytest.fixture
def rule_cases(monkeypatch):
    """The module of rules as users write them. It imports `rule_helpers` from its directory."""
    monkeypatch.syspath_prepend(RULE_DIRECTORY)
    return importlib.import_module("rule_cases")
