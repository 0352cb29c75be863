"""Fixtures for the tests that run the built command. CBTRACE_BUILD names the build folder."""

import pytest
from harness import Recorder
from services import new_host


@pytest.fixture
def record(tmp_path):
    """record(program, arg...) runs `cbtrace record` and gives a harness.Recording."""
    return Recorder(tmp_path)


@pytest.fixture
def host():
    """A services.Host: an LTTNG_HOME for `cbtrace start`, cleared of processes afterwards."""
    with new_host() as made:
        yield made
