import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from irnet.cli.app import run
from tests.alignment import assert_aligned

# The default run is repeatable. The thorough one draws afresh, and prints how to replay a failure.
COMMON = {"deadline": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("repeatable", max_examples=30, derandomize=True, **COMMON)
settings.register_profile(
    "thorough", max_examples=500, derandomize=False, print_blob=True, **COMMON
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "repeatable"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def is_refusal(self, cause):
        """Whether the command gave status 2 and one line that names the cause."""
        return (self.status, self.out, self.err.count("\n")) == (2, "", 1) and cause in self.err


@pytest.fixture
def command(capsys):
    """Run ``irnet`` with the given arguments, in this process, and check its tables' alignment."""

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        outcome = Outcome(status, *capsys.readouterr())
        assert_aligned(outcome.out)
        return outcome

    return invoke
