"""Not checked is not clean: what the first line, each format and the exit status say."""

import json
import re
import signal

import pytest
from ctf_writer import EXIT, FIRE, PROCESS, write_killed, write_trace
from harness import CBTRACE, report_of, run
from marks import judged, needs_libc_heap
from rigs import unwrapped

WATCH_OFF, BLOCK, NO_POINTER, NOT_SEEN, OTHER_ALLOCATOR, PYTHON, STATIC = 0, 1, 3, 5, 6, 8, 9
MISSED = 12
TRACER = ("process", PROCESS[1] | {"revision": 1})


def report(*words):
    return run(CBTRACE, "report", *words)


def first_line(*words):
    return report(*words).stdout.splitlines()[0]


def callback(number, heap, address):
    yield "register", {"id": number, "site": 1, "heap": heap, "user_data": address}
    yield "fire", {"id": number}
    yield "spent", {"id": number}


def callbacks(heap, step=64):
    """Five that run, each with a user_data of that class, `step` bytes after the last."""
    for number in range(1, 6):
        yield from callback(number, heap, (1 << 40) + number * step)


@needs_libc_heap
def test_a_leak_without_the_heap_watch_is_no_all_clear(record):
    recording = record("leaks", "functions", flags=["--no-heap"])
    assert (recording.findings(), recording.report["unchecked"]) == ([], ["leaks"])
    for text in recording.stderr, report(recording.trace).stdout:
        assert "leaks were not checked" in text.splitlines()[0].lower()
        assert "No problems found" not in text and text.count("--no-heap") == 1
    for name in "csv", "perfetto":
        told = report("--format", name, recording.trace).stderr
        assert "unchecked: leaks were not checked. The heap watch was off." in told
    gated = report("--fail-on", "unchecked", recording.trace)
    assert gated.returncode == 1 and "holds: leaks were not checked" in gated.stderr
    assert "leak" not in first_line("--only", "latency", recording.trace).lower()
    assert report_of("--only", "latency", recording.trace)["unchecked"] == ["leaks"]


@pytest.mark.parametrize(
    ("heap", "why"),
    [
        (WATCH_OFF, "The heap watch was off."),
        (OTHER_ALLOCATOR, "The program's allocator can free blocks unseen."),
        (PYTHON, "Most user_data is Python's"),
        (NOT_SEEN, "Most user_data was not seen allocated."),
    ],
)
def test_the_reason_is_given_once(tmp_path, heap, why):
    write_trace((tmp_path, 0, [TRACER, *callbacks(heap), EXIT]))
    text = report(tmp_path).stdout
    assert text.startswith("Leaks were not checked; no problems in the rest: 5 callbacks")
    assert unwrapped(text).count(why) == 1


@pytest.mark.parametrize(("heap", "step"), [(NO_POINTER, 64), (STATIC, 64), (NOT_SEEN, 0)])
def test_user_data_that_cannot_leak_needs_no_check(tmp_path, heap, step):
    write_trace((tmp_path, 0, [TRACER, *callbacks(heap, step), EXIT]))
    gated = report("--fail-on", "unchecked", tmp_path)
    assert gated.returncode == 0 and gated.stdout.startswith("No problems found: ")
    assert report_of(tmp_path)["unchecked"] == []
    assert "unchecked" not in gated.stdout + report("--format", "csv", tmp_path).stderr


@needs_libc_heap
def test_a_busy_caller_does_not_vouch_for_an_unwatched_one(record):
    recording = record("private-pool", "drained")
    assert (recording.findings(), recording.report["unchecked"]) == ([], ["leaks"])
    assert judged(recording) == (300, 100)
    for text in recording.stderr, report(recording.trace).stdout:
        assert "leaks were not checked in full" in text.splitlines()[0].lower()
        named = r"For on_ignore at \w+ \(private_pool.c:\d+\), most user_data was not seen"
        assert re.search(named, unwrapped(text)), text
    assert report_of("--function", "on_free", recording.trace)["unchecked"] == []


@needs_libc_heap
def test_a_few_reused_slots_beside_judged_blocks_need_no_check(record):
    recording = record("private-pool", "reused")
    assert judged(recording) == (300, 100)
    assert first_line(recording.trace).startswith("No problems found: ")


@pytest.mark.parametrize("between", [NO_POINTER, STATIC])
@pytest.mark.parametrize("heap", [NOT_SEEN, MISSED])
@pytest.mark.parametrize(("step", "unchecked"), [(0, []), (64, ["leaks"])])
def test_other_user_data_in_between_changes_nothing(tmp_path, between, heap, step, unchecked):
    events = []
    for turn in range(5):
        other = 0 if between == NO_POINTER else 1 << 41
        events += callback(2 * turn + 1, heap, (1 << 40) + turn * step)
        events += callback(2 * turn + 2, between, other)
    write_trace((tmp_path, 0, [TRACER, *events, EXIT]))
    assert report_of(tmp_path)["unchecked"] == unchecked


def test_a_watch_that_came_on_a_moment_late_was_not_off(tmp_path):
    late, off = tmp_path / "late", tmp_path / "off"
    first = list(callbacks(WATCH_OFF))[:3]
    write_trace((late, 0, [TRACER, *first, *list(callbacks(STATIC))[3:], EXIT]))
    assert first_line(late).startswith("No problems found: ")
    write_trace((off, 0, [TRACER, *first, EXIT]))
    assert report_of(late, off)["unchecked"] == ["leaks"]


def test_one_long_lived_block_needs_no_check(tmp_path):
    events = [
        (name, fields | {"block": 1, "block_size": 64} if name == "register" else fields)
        for name, fields in callbacks(BLOCK, step=0)
    ]
    write_trace((tmp_path, 0, [TRACER, *events, EXIT]))
    assert first_line(tmp_path).startswith("No problems found: ")
    assert report_of(tmp_path)["contexts"]["not_judged"][0]["reason"].startswith("shared")


def test_null_user_data_needs_no_heap_watch(record):
    recording = record("ledger", "cured", flags=["--no-heap"])
    assert first_line(recording.trace).startswith("No problems found: ")


def test_the_first_line_holds_all_of_a_long_verdict(tmp_path):
    left = ("register", {"id": 9, "site": 1, "heap": WATCH_OFF, "user_data": 1 << 40})
    write_trace((tmp_path, 0, [TRACER]), (tmp_path, 3, [*callbacks(WATCH_OFF), left, EXIT]))
    text = report(tmp_path).stdout
    assert text.splitlines()[:2] == [
        "1 error; leaks were not checked and events are missing:",
        "6 callbacks registered, 5 fired, 1 never fired.",
    ]
    assert text.count("did not fit the trace buffers") == 1
    assert report_of(tmp_path)["unchecked"] == ["leaks", "events"]
    assert first_line("--only", "latency", tmp_path).startswith("Events are missing: 6 callbacks")


def test_a_suppression_or_a_filter_does_not_hide_what_was_not_checked(tmp_path):
    left = ("register", {"id": 9, "site": 1, "heap": WATCH_OFF, "user_data": 1 << 40})
    write_trace((trace := tmp_path / "trace", 0, [TRACER, left, EXIT]))
    (rules := tmp_path / "rules").write_text("*:*")
    hidden = first_line("--suppress", rules, trace)
    assert hidden.startswith("Leaks were not checked; no problems but those suppressed")
    assert first_line("--pid", 7, trace).startswith("1 error; leaks were not checked")


def test_untraced_calls_are_missing_events(tmp_path):
    untraced = ("untraced", {"reason": "out of memory", "count": 2})
    write_trace((tmp_path, 0, [TRACER, FIRE, ("spent", {"id": 1}), untraced, EXIT]))
    assert first_line(tmp_path).startswith("Events are missing; no problems in what was recorded")
    assert report("--fail-on", "unchecked", tmp_path).returncode == 1


def test_nothing_recorded_is_no_all_clear(record):
    recording = record("callbacks", "none")
    assert recording.stderr.startswith("No callbacks were recorded.\n")
    assert recording.report["unchecked"] == ["callbacks"]
    gated = report("--format", "csv", "--fail-on", "unchecked", recording.trace)
    assert gated.returncode == 1 and "unchecked: no callbacks were recorded" in gated.stderr


@pytest.mark.parametrize(
    ("ending", "verdict", "words"),
    [
        (
            signal.SIGSEGV,
            "1 process crashed; no callbacks were recorded.",
            "crashed with signal 11",
        ),
        (signal.SIGKILL, "No callbacks were recorded.", "was killed by signal 9"),
    ],
)
def test_a_crash_is_no_kill_even_with_no_callback(tmp_path, ending, verdict, words):
    write_killed(tmp_path, [TRACER], ending)
    text = report(tmp_path).stdout
    assert text.splitlines()[0] == verdict and f"pid 7 on here) {words} (" in text


def test_an_immediate_exit_names_its_three_ways(record):
    text = unwrapped(record("callbacks", "pending-then-_exit").stderr)
    assert "called _exit, quick_exit or daemon;" in text


def test_diff_is_no_all_clear_for_a_run_that_was_not_checked(tmp_path):
    checked, unchecked = tmp_path / "checked", tmp_path / "unchecked"
    write_trace((checked, 0, [TRACER, *callbacks(STATIC), EXIT]))
    write_trace((unchecked, 0, [TRACER, *callbacks(PYTHON), EXIT]))
    ran = run(CBTRACE, "diff", "--fail-on=unchecked", checked, unchecked)
    assert ran.stdout.startswith("No change shown, but the new run did not check leaks:")
    assert ran.returncode == 1 and "Most user_data is Python's" in unwrapped(ran.stdout)
    ran = run(CBTRACE, "diff", "--fail-on=any", "--format=json", checked, unchecked)
    assert (ran.returncode, json.loads(ran.stdout)["unchecked"]) == (0, ["leaks"])
    ran = run(CBTRACE, "diff", "--fail-on=unchecked", unchecked, checked)
    assert ran.returncode == 0 and ran.stdout.startswith("No change shown: ")
    assert "The old run did not check leaks" in ran.stdout
