"""Calls at moments when cbtrace must take no lock, allocate nothing, or believe no pointer."""

from harness import APPS, also_on_gpu
from unharmed import not_under_sanitizers, unharmed

pytestmark = also_on_gpu


def test_new_stacks_beside_a_thread_that_holds_the_loaders_lock(record):
    recording = unharmed(record, "inconvenient", "beside-the-loaders-lock")
    assert recording.totals == (5, 0, 5)


@not_under_sanitizers("has an allocator of its own")
def test_exit_from_a_handler_that_interrupted_malloc(record):
    again = 'for i in $(seq 8); do "$0" exit-inside-malloc || exit; done'
    recording = record("/bin/sh", "-c", again, APPS / "inconvenient")
    assert [each["ended"] for each in recording.report["processes"]] == ["exited-immediately"] * 8


def test_a_helper_that_looks_like_the_runtime_has_its_user_data_left_alone(record):
    recording = unharmed(record, "inconvenient", "like-a-runtime")
    assert recording.row("on_token")["fired"] == 3


def test_a_sanitizer_does_not_misread_the_tracers_thread_local_block(record):
    recording = unharmed(record, "odd-tls", "fork")
    assert recording.totals == (1, 0, 1)
