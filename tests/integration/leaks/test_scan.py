"""What is left at exit is judged by whether anything still points to it."""

from pathlib import Path

import pytest
from harness import APPS, also_on_gpu, events_of, run, simulator_only
from marks import by_mark, judged, needs_libc_heap
from rigs import unwrapped

pytestmark = also_on_gpu


@needs_libc_heap
def test_stale_pointers_hide_no_leak(record):
    found = by_mark(record("hideouts", "stale"))
    assert set(found) == {
        *("freed-vector", "freed-list", "other-arena"),
        *("dead-frame", "ended-thread", "idle-thread"),
        *("lost-list", "lost-cycle", "lost-owner"),
    }
    for mark, finding in found.items():
        assert (finding["kind"], finding["severity"], finding["count"]) == (
            "not-freed",
            "error",
            20,
        )
        assert finding["lost"] > 10, mark


@needs_libc_heap
def test_a_pointer_anywhere_prevents_an_accusation(record):
    recording = record("hideouts", "kept")
    assert recording.findings() == []
    assert judged(recording) == (260, 0)
    assert recording.report["unchecked"] == []


@needs_libc_heap
@pytest.mark.parametrize("scenario", ["burst", "register"])
def test_a_free_list_after_a_burst_and_a_queue_in_a_register(record, scenario):
    assert record("hideouts", scenario).findings() == []


@needs_libc_heap
def test_the_scan_does_not_let_a_later_exit_win(record):
    assert events_of(record("hideouts", "exit-timer", status=0).trace, "scan")


@needs_libc_heap
def test_a_pool_is_not_counted_with_the_leak_beside_it(record):
    (finding,) = record("hideouts", "pool-and-leak").report["findings"]
    assert finding["severity"] == "error"
    assert 18 <= finding["count"] == finding["lost"] <= 20


@needs_libc_heap
def test_a_table_that_grows_through_the_run_is_a_warning(record):
    recording = record("hideouts", "table")
    assert recording.findings("kind", "severity", "count", "lost") == [
        ("not-freed", "warning", 400, 0)
    ]
    assert "the program still had pointers to all of them" in unwrapped(recording.stderr)


def test_a_program_that_frees_everything_is_not_scanned(record):
    assert not events_of(record("habits", "return", 50, 0, "prompt", 0, 0).trace, "scan")


@simulator_only  # the real driver needs /proc
@needs_libc_heap
def test_without_proc_nothing_is_accused_and_nothing_cleared(record):
    hide = 'mount -t tmpfs none /proc && exec "$@"'
    if run("unshare", "--mount", "sh", "-c", hide, "sh", "true").returncode != 0:
        pytest.skip("NOT TESTED: needs root with the right to make mount namespaces")
    recording = record(
        *(Path("/usr/bin/unshare"), "--mount", "sh", "-c", hide, "sh"),
        *(APPS / "hideouts", "pool-and-leak"),
    )
    assert recording.findings() == []
    assert recording.report["unchecked"] == ["leaks"]


@pytest.mark.parametrize("way", ["quick-exit", "daemon"])
def test_other_ways_out_are_exits_and_not_kills(record, way):
    recording = record("hideouts", way)
    assert recording.findings("kind", "cause", "count") == [("never-fired", "pending-at-exit", 3)]
    assert [each["ended"] for each in recording.report["processes"]] == ["exited-immediately"]
