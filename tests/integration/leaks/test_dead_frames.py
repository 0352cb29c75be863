"""A local variable as user_data is a finding once its function has returned, and not before."""

import pytest
from harness import CBTRACE, also_on_gpu, run, static_runtime, unsanitized
from marks import by_mark, judged, mark_of

pytestmark = [also_on_gpu, unsanitized]
builds = pytest.mark.parametrize("build", ["frames", "frames-O0", static_runtime("frames")])


@builds
def test_frames_that_have_returned(record, build):
    recording = record(build, "dead")
    found = by_mark(recording)
    assert {mark: finding["count"] for mark, finding in found.items()} == {
        "returns": 3,
        "large": 1,
        "passed-on": 1,
        "far-down": 1,
        "thread-ends": 1,
        "stack-is-gone": 1,
        "captured": 2,
    }
    assert {(each["kind"], each["cause"], each["severity"]) for each in found.values()} == {
        ("freed-before-firing", "stack-frame", "error")
    }
    assert mark_of(found["returns"]["local_of"]) == "returns"
    assert mark_of(found["passed-on"]["local_of"]) == "owner"
    assert "graph" in found["captured"]["cure"] and "graph" not in found["returns"]["cure"]
    shown = run(CBTRACE, "report", "--fail-on", "freed-before-firing/stack-frame", recording.trace)
    assert shown.returncode == 1


@builds
@pytest.mark.parametrize("scenario", ["alive", "fibers"])
def test_frames_that_live_are_not_accused(record, build, scenario):
    recording = record(build, scenario)
    assert recording.findings() == []
    assert sum(judged(recording)) == recording.report["totals"]["fired"] > 10
