"""Leak findings say how much memory their blocks alone lead to."""

import csv
import io
import json
import re
import time

from harness import APPS, CBTRACE, also_on_gpu, events_of, run, simulator_only, wait_until
from marks import mark_of, needs_libc_heap
from rigs import unwrapped

pytestmark = [also_on_gpu, needs_libc_heap]

KIB = 1024
LEAKS = "not-freed", "never-destroyed"
KEYS = "owned_bytes", "owned_pinned_bytes", "owned_device_bytes"


def owned(finding):
    return tuple(finding[key] for key in KEYS)


def leaks(recording):
    return {mark_of(f["site"]): f for f in recording.report["findings"] if f["kind"] in LEAKS}


def is_about(figure, count, each):
    """A stale pointer, as in a register that a thread saved, may hide what two contexts own."""
    return (count - 2) * each <= figure <= count * each * 1.05


def test_what_is_owned_at_exit_and_what_is_shared(record):
    recording = record("holdings", "exit")
    found = leaks(recording)
    each = {
        "cuda": (0, 64 * KIB, 1024 * KIB),
        "buffers": (1000 + 200 * KIB, 0, 0),
        "containers": (12 * 10 * KIB + 2400, 0, 0),
        "chain": (6400, 0, 0),
        "viewed": (2000, 0, 0),
        "model": (1000, 0, 0),
        "objects": (300, 0, 0),
        "slices": (0, 0, 0),
        "kept": (0, 0, 0),
    }
    assert set(found) == set(each)
    sizes = [sum(owned(finding)) for finding in found.values() if finding["severity"] == "error"]
    assert len(sizes) > 5 and sizes == sorted(sizes, reverse=True)
    for mark, finding in found.items():
        assert all(map(is_about, owned(finding), [10] * 3, each[mark])), (mark, owned(finding))
        assert not finding["owned_at_least"] and not finding["owned_estimated"]

    sentence = r"240 B, which alone hold \S+ KiB of pinned memory and \S+ MiB of device memory"
    assert re.search(sentence, unwrapped(recording.stderr))
    assert re.search(sentence, run(CBTRACE, "report", "--format", "html", recording.trace).stdout)
    table = run(CBTRACE, "report", "--format", "csv", recording.trace).stdout
    figures = {finding["site"]: owned(finding) for finding in found.values()}
    rows = csv.DictReader(io.StringIO(table))
    assert {row["site"]: tuple(map(int, owned(row))) for row in rows} == figures
    both = recording.trace, recording.trace
    changes = json.loads(run(CBTRACE, "diff", "--format", "json", *both).stdout)["persisting"]
    compared = {each["site"]: owned(each["new"]) for each in changes if each["kind"] in LEAKS}
    assert compared == figures
    assert "they alone hold" in run(CBTRACE, "diff", *both).stdout


def test_a_figure_from_a_sample_says_so(record):
    recording = record("holdings", "many")
    (finding,) = leaks(recording).values()
    assert finding["owned_estimated"] and 495_000 <= finding["owned_bytes"] <= 500_000
    assert "alone hold an estimated" in unwrapped(recording.stderr)


@simulator_only  # a kernel still runs at the exit
def test_callbacks_that_never_ran_own_memory_too(record):
    found = {f["kind"]: f["owned_bytes"] for f in record("holdings", "unfired").report["findings"]}
    assert is_about(found["never-fired"], 10, 1000)


def started_service(host):
    service = host.service(APPS / "holdings", "service")
    service.order(0)
    host.cbtrace("start")
    return service


def test_a_snapshot_measures_a_table_whose_buffers_are_older_than_the_recording(host):
    service = started_service(host)
    print(4000, file=service.child.stdin, flush=True)
    (finding,) = wait_until(
        lambda: [f for f in host.take("snapshot").report["findings"] if f["owned_bytes"]],
        "the table to grow",
    )
    assert finding["kind"] == "growing"
    each = [figure / finding["count"] for figure in owned(finding)]
    assert 120 * KIB < each[0] < 150 * KIB and 3 * KIB < each[1] <= 4 * KIB and not each[2]


def test_stop_measures_and_gives_up_on_a_look_that_never_ends(host):
    started_service(host).order(60, "look")
    began = time.monotonic()
    trace = host.take("stop").trace
    assert time.monotonic() - began >= 5
    assert events_of(trace, "owned")[-1].count("= 4096") >= 8
