"""Fixtures for the tests that run the built command. CBTRACE_BUILD names the build folder."""

import pytest
from harness import Recorder


@pytest.fixture
def record(tmp_path):
    """record(program, arg...) runs `cbtrace record` and gives a harness.Recording."""
    return Recorder(tmp_path)
