"""What is no leak is never accused. One block, at @control, is a leak, and must be found."""

import signal

import pytest
from harness import APPS, also_on_gpu
from marks import judged, lost, needs_libc_heap, runtimes, verdicts

pytestmark = also_on_gpu

CONTROL = {"control": lost(1, 8)}


def test_null_integers_stack_static_and_mapped_data(record):
    recording = record("innocents", "not-heap")
    assert verdicts(recording) == CONTROL
    assert judged(recording) == (1, 70)


@runtimes("innocents")
def test_shared_blocks_and_pools(record, build):
    assert verdicts(record(build, "shared")) == CONTROL


@runtimes("innocents")
def test_blocks_that_exit_handlers_free(record, build):
    recording = record(build, "at-exit")
    assert verdicts(recording) == CONTROL
    assert judged(recording) == (31, 0)


@needs_libc_heap
def test_a_free_is_seen_after_realloc_and_among_millions_of_blocks(record):
    recording = record("innocents", "crowded")
    assert verdicts(recording) == CONTROL
    assert judged(recording) == (61, 0)


def test_blocks_that_a_forked_child_frees_in_its_fork_handler(record):
    assert verdicts(record("innocents", "forks")) == CONTROL


def test_static_destructors_also_of_a_library_opened_after_cuda(record):
    recording = record("owners", "statics", APPS / "owners-library.so")
    assert verdicts(recording) == CONTROL
    assert judged(recording) == (21, 0)


@pytest.mark.parametrize(("scenario", "status"), [("killed", 128 + signal.SIGKILL), ("_exit", 0)])
def test_a_process_that_ends_before_its_clean_up(record, scenario, status):
    recording = record("innocents", scenario, status=status)
    assert recording.totals == (31, 0, 31)
    assert recording.findings() == []
    assert judged(recording) == (0, 31)
