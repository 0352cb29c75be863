"""What the simulator claims of the driver holds on the real one."""

import pytest
from harness import BUILD, run

PROGRAM = BUILD / "tests/conformance/conformance"
SKIPPED = 77


@pytest.mark.parametrize("scenario", run(PROGRAM, "--list").stdout.split())
def test_the_driver_behaves_as_simulated(scenario):
    ran = run(PROGRAM, scenario)
    if ran.returncode == SKIPPED:
        pytest.skip(ran.stdout + ran.stderr)
    assert ran.returncode == 0, ran.stderr
