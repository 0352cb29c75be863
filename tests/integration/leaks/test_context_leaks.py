"""A lost context is found, with its bytes and its line, however it was allocated."""

import signal

import pytest
from harness import APPS, also_on_gpu, simulator_only, unsanitized
from marks import FEW_LOST, by_mark, judged, lost, marks_of, needs_libc_heap, runtimes, verdicts

pytestmark = also_on_gpu


@runtimes("leaks")
def test_every_allocation_function(record, build):
    sizes = {
        "malloc": 24,
        "calloc": 40,
        "realloc-null": 56,
        "realloc": 3000,
        "aligned_alloc": 192,
        "memalign": 88,
        "posix_memalign": 104,
        "valloc": 120,
        "pvalloc": 4096,
    }
    recording = record(build, "functions")
    assert verdicts(recording) == {mark: lost(10, size) for mark, size in sizes.items()}
    assert {found["function"] for found in recording.report["findings"]} == {"on_ignore"}
    assert judged(recording) == (190, 0)


@needs_libc_heap
def test_reallocarray(record):
    assert verdicts(record("leaks", "array")) == {"reallocarray": lost(10, 72)}


@needs_libc_heap
def test_every_form_of_new_and_delete(record):
    sizes = {
        "new": 40,
        "array": 120,
        "counted-array": 8 + 48,
        "aligned": 128,
        "aligned-array": 256,
        "nothrow": 40,
        "nothrow-array": 80,
        "nothrow-aligned": 128,
        "nothrow-aligned-array": 384,
        "operator": 72,
    }
    recording = record("owners", "forms")
    assert verdicts(recording) == {mark: lost(10, size) for mark, size in sizes.items()}
    assert judged(recording) == (200, 0)


@runtimes("leaks")
def test_every_way_from_an_allocation_to_a_callback(record, build):
    recording = record(build, "routes")
    assert verdicts(recording) == {
        "first": lost(1, 136),
        "inside-small": lost(1, 400),
        "inside-medium": lost(1, 10000),
        "inside-large": lost(1, 300000),
        "inside-huge": lost(1, 8 << 20),
        "other-thread": lost(1, 72),
        "buried": lost(3, 64),
        "one-in-ten": lost(30, 48),
        "eight": lost(8, 32),
        "seven": lost(7, 32),
        "adapted": lost(9, 80),
        "unreadable": lost(1, 4096),
    }
    assert judged(recording) == (recording.totals[0], 0)
    found = by_mark(recording)
    assert (found["seven"]["severity"], found["eight"]["severity"]) == (FEW_LOST, "error")
    assert found["adapted"]["function"] == "on_ignore_status"
    assert found["one-in-ten"]["bytes_per_second"] > 0
    assert marks_of(found["seven"]["stack"])[0] == "seven"
    samples = found["seven"]["sample_pointers"]
    assert samples and set(samples) <= set(recording.stdout.split())
    assert "not-freed" in recording.stderr


@needs_libc_heap
def test_addresses_that_are_reused_or_kept_by_realloc(record):
    assert verdicts(record("leaks", "same-address")) == {
        "reused": lost(10, 424),
        "shrunk": lost(1, 200),
    }


def test_a_refused_context_that_is_not_taken_back(record):
    recording = record("leaks", "rejected")
    assert verdicts(recording) == {"refused": ("rejected-not-freed", 12, 480)}
    assert by_mark(recording)["refused"]["severity"] == "error"


@runtimes("leaks")
def test_contexts_behind_a_fault_are_counted_once_with_their_bytes(record, build):
    assert verdicts(record(build, "fault")) == {"behind-fault": ("never-fired", 5, 480)}


def test_a_forked_child_neither_clears_nor_accuses_its_parent(record):
    assert verdicts(record("leaks", "forks")) == {
        "freed-by-child": lost(1, 56),
        "after-fork": lost(1, 16),
    }


@simulator_only  # what the real driver leaves on its stacks may hide a lone leak
def test_a_synchronization_leaves_no_pointer_to_the_next_block(record):
    assert verdicts(record("leaks", "after-wait")) == {"after-wait": lost(1, 16)}


def test_a_service_that_is_killed_shows_what_grows(record):
    found = by_mark(record("leaks", "service", status=128 + signal.SIGKILL))
    assert set(found) == {"leaking", "dripping"}
    for mark, leaked, size in ("leaking", 800, 100), ("dripping", 80, 48):
        assert (found[mark]["kind"], found[mark]["severity"]) == ("growing", "warning")
        assert leaked / 2 <= found[mark]["count"] <= leaked  # the youngest may yet be freed
        assert found[mark]["bytes"] == found[mark]["count"] * size
        assert found[mark]["bytes_per_second"] > 0


def test_no_heap_turns_the_watch_off(record):
    recording = record("leaks", "functions", flags=["--no-heap"])
    assert recording.totals == (190, 0, 190)
    assert recording.findings() == []
    assert judged(recording) == (0, 190)


def rust(name):
    if not (APPS / name).exists():
        pytest.skip("rustc was not found when the tests were built")
    return name


@unsanitized
def test_a_rust_closure_that_is_not_reclaimed_and_an_arc(record):
    recording = record(rust("closure-rust"))
    assert recording.totals == (40, 12, 40)
    assert verdicts(recording) == {
        "closure": ("rejected-not-freed", 12, 12 * 48),
        "arc": lost(10, 16 + 32),  # two counters come before the value
    }


@unsanitized
def test_a_rust_sender_that_is_reclaimed_but_lost_to_a_fault(record):
    recording = record(rust("sender-rust"))
    assert recording.totals == (25, 12, 20)
    assert verdicts(recording) == {"sender": ("never-fired", 5, 5 * int(recording.stdout))}
    assert ("sender::wake", "context-error") in recording.findings("function", "cause")
