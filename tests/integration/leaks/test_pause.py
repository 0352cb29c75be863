"""The heap watch pauses until it is needed, and then knows the blocks that it has missed."""

import sys
from pathlib import Path

import pytest
from harness import APPS, ON_GPU, also_on_gpu
from marks import PAUSES, by_mark, judged, lost, needs_libc_heap, needs_pause, preloading, verdicts

pytestmark = [also_on_gpu, needs_libc_heap]

OLD = {"before": 100, "during": 100, "elsewhere": 100, "mapped": 200 << 10, "aligned": 200 << 10}


@pytest.mark.parametrize("arguments", [(), ("before-cuda",)])
def test_blocks_from_before_the_first_callback_are_judged(record, arguments):
    recording = record("paused", "leaks", *arguments)
    found = verdicts(recording)
    assert found.pop("after") == lost(10, 300)
    assert {mark: kind for mark, (kind, _, _) in found.items()} == dict.fromkeys(OLD, "not-freed")
    for mark, (_, count, size) in found.items():
        # With or without a pause, the real driver has left pointers where the large blocks lie.
        assert count == 10 or (ON_GPU and OLD[mark] > 100 and count < 10)
        assert size >= count * OLD[mark]
    assert judged(recording) == (120, 0)
    # An adopted block has the size that glibc gave it, which shows that there was a pause.
    assert found["during"] == lost(10, 104 if PAUSES else 100)


def test_another_allocator_is_watched_throughout(record):
    recording = record("paused", "leaks", env=preloading("jemalloc"))
    assert judged(recording) == (120, 0)
    assert verdicts(recording)["during"] == lost(10, 100)


def test_the_first_context_can_be_freed_too_soon(record):
    found = by_mark(record("paused", "early"))
    assert {mark: finding["kind"] for mark, finding in found.items()} == dict.fromkeys(
        ["in-mapped", "in-small"], "freed-before-firing"
    )


def test_a_block_that_only_looked_in_use_gives_way_to_a_newer_one(record):
    recording = record("paused", "merged")
    assert (recording.findings(), judged(recording)) == ([], (101, 1))


def test_threads_that_allocate_meanwhile_are_not_accused(record):
    recording = record("paused", "crowd")
    assert recording.findings() == []
    assert sum(judged(recording)) == 1500 and judged(recording)[0] > 1400


def test_a_registration_that_sampling_leaves_out_ends_the_pause_too(record):
    assert record("paused", "reused", flags=["--sample", "100"]).findings() == []


def test_a_context_whose_memory_is_gone_is_not_read(record):
    assert record("paused", "trimmed").report["totals"]["fired"] == 3


@pytest.mark.parametrize("scenario", ["looked-up", "deeply-bound"])
def test_blocks_that_are_freed_past_the_preload_are_not_accused(record, scenario):
    recording = record("paused", scenario, env={"LIBRARY": APPS / "paused-library.so"})
    assert (recording.findings(), judged(recording)) == ([], (0, 20))
    assert recording.report["unchecked"] == ["leaks"]


@needs_pause
def test_a_pool_whose_first_use_was_missed_is_not_accused(record):
    recording = record("paused", "overdue")
    assert (recording.findings(), judged(recording)) == ([], (0, 40))
    assert recording.report["unchecked"] == ["leaks"]


@needs_pause
@pytest.mark.parametrize("scenario, missed", [("looked-up", 20), ("overdue", 40)])
def test_static_data_does_not_make_up_for_missed_blocks(record, scenario, missed):
    report = record("paused", f"{scenario}-then-static").report
    reasons = {each["reason"]: each["count"] for each in report["contexts"]["not_judged"]}
    assert reasons["missed while the heap watch paused"] == missed
    assert report["unchecked"] == ["leaks"]


@pytest.mark.parametrize("scenario", ["overdue-without-contexts", "filtered-integers"])
def test_what_cannot_pile_up_needs_no_check(record, scenario):
    report = record("paused-no-pie", scenario).report
    assert (report["findings"], report["unchecked"]) == ([], [])


@needs_pause
def test_blocks_in_doubt_do_not_make_integers_of_the_later_ones(record):
    assert verdicts(record("paused-no-pie", "doubted-then-new")) == {"mixed": lost(10, 5000)}


@needs_pause
@pytest.mark.parametrize("build", ["paused", "paused-no-pie"])
def test_a_heap_that_cannot_be_listed_leaves_leaks_unchecked(record, build):
    report = record(build, "filtered").report
    missed = {"reason": "missed while the heap watch paused", "count": 40}
    assert (report["contexts"]["not_judged"], report["unchecked"]) == ([missed], ["leaks"])


def test_malloc_does_not_enter_another_librarys_clock(record):
    script = "import time; print(len([time.monotonic() for _ in range(1000)]))"
    env = {"LD_PRELOAD": APPS / "allocating-clock.so"}
    assert record(Path(sys.executable), "-c", script, env=env).stdout == "1000\n"


def test_a_doubt_that_comes_late_does_not_hide_a_second_use(record):
    recording = record("paused", "looked-up-later")
    assert (recording.findings(), judged(recording)) == ([], (0, 40))
