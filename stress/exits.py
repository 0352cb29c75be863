"""A program returns from main while other threads register and callbacks run."""

import shutil

from bench.rig import Rig
from stress.checks import execute, report_of, require

PER_RECORDING = 25
REPEAT = 'n=$1; shift; while [ "$n" -gt 0 ]; do "$@" || exit; n=$((n - 1)); done'


def run(rig: Rig, count: int) -> str:
    program = rig.build / "tests/apps/callbacks"
    fired = dropped = 0
    for done in range(0, count, PER_RECORDING):
        batch = min(PER_RECORDING, count - done)
        shutil.rmtree(rig.trace, ignore_errors=True)
        execute(
            rig, rig.recorded(["sh", "-c", REPEAT, "sh", str(batch), program, "exit-in-flight"])
        )
        report = report_of(rig, rig.trace)
        endings = [process["ended"] for process in report["processes"]]
        require(endings == ["exited"] * batch, f"{batch} exits were reported as {endings}")
        for finding in report["findings"]:
            require(finding.get("cause") == "pending-at-exit", f"a false finding: {finding}")
            dropped += finding["count"]
        fired += report["totals"]["fired"]
    return f"{count:,} exits; {fired:,} callbacks fired and {dropped:,} were pending at an exit"
