import json
import subprocess
import sys

import pytest

import irnet

RULES = """
lazy from math import gcd
print("loaded")

def two_steps(net):
    return net.neighbour(net.neighbour(net.node()))

def lazily(net):
    return net.neighbour(net.node()) if gcd(2, 3) == 1 else net.node()

def upwards(net):
    return net.parent(net.parent(net.node())) if net.redirects() else net.node()

def broken(net):
    return net.neighbour(0)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "typo.py").write_text("import os\nos.nothing\n")
    (tmp_path / "tree.txt").write_text("b a\nc b\n")


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("own", "named", "others"),
    [
        ("two_steps", "walk:2", []),
        ("lazily", "a", []),
        ("upwards", "ancestor:2", ["--redirect", "1/3", "--start", "tree.txt"]),
    ],
)
def test_a_rule_from_a_file_is_followed_and_recorded(command, own, named, others):
    words = ["law", 7, "nucleus", "--format", "json", *others, "--rule"]
    ours, theirs = (json.loads(command(*words, rule).out) for rule in (f"rules.py:{own}", named))
    assert (ours.pop("model")["rule"], theirs.pop("model")["rule"]) == (f"user:{own}", named)
    assert ours == theirs


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rule rules.py", "rules.py:NAME"),
        ("--rule missing.py:rule", "no such file"),
        ("--rule typo.py:rule", "typo.py, line 2: AttributeError"),
        ("--rule preferential --redirect 1/2", "does not use --redirect"),
        ("--redirect 1/2 --redirect 1/3", "--redirect is given 2 times"),
        ("--format csv --format json", "--format is given 2 times"),
        ("--directed --root a", "--root describes a graph file"),
        ("--header", "--header describes a graph file"),
        ("--start tree.txt --root a", "is not directed"),
    ],
)
def test_an_option_is_used_or_refused(command, words, cause):
    assert command("enumerate", 5, *words.split()).is_refusal(cause)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("name", "cause"), [("broken", "line 15 of rules.py"), ("two_step", "mean 'two_steps'")]
)
def test_a_faulty_rule_in_a_file_is_named(command, name, cause):
    status, out, err = command("enumerate", 5, "--rule", f"rules.py:{name}")
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]


@pytest.mark.parametrize("fault", [KeyError, irnet.ExactnessError])
def test_only_a_failed_check_has_status_one(command, monkeypatch, fault):
    def fail(*_, **__):
        raise fault("planted")

    monkeypatch.setattr(irnet, "law", fail)
    assert command("law", 5, "nucleus").status == 3


def test_the_names_in_the_manual_need_only_import_irnet():
    names = "modules.phi plot.network verify.Claim io.reading.read_network families.parse_family"
    code = "import irnet\n" + "\n".join(f"irnet.{name}" for name in names.split())
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""
