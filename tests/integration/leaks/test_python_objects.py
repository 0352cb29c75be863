"""Python objects that pile up, or are collected too soon, among healthy look-alikes."""

import shutil
import signal

import pytest
from harness import APPS, CBTRACE, Recording, finish, start, unsanitized
from pythons import PROGRAMS, QUIET, each_python, mark_at, one_python

pytestmark = unsanitized
PROGRAM = PROGRAMS / "objects.py"
PAUSE = 0.008  # so that the steps outlast the 2 s that a pile needs without an exit
PASSED_OVER = {"table": ["Request"], "local-table": ["Request"], "tuple": ["Request", "bytearray"]}


def by_mark(recording, kind):
    found = [each for each in recording.report["findings"] if each["kind"] == kind]
    return {mark_at(PROGRAM, each["site"]): each for each in found}


def retained_types(recording):
    found = by_mark(recording, "retained")
    return {mark: [each["type"] for each in found[mark]["types"]] for mark in found}


@each_python
def test_to_the_exit(record, python):
    recording = record(python, PROGRAM, "exit", env=QUIET)
    assert int(recording.stdout) > 30, "too few addresses were reused"
    assert retained_types(recording) == PASSED_OVER | {"no-decref": ["Slotted"]}
    for mark, found in by_mark(recording, "retained").items():
        least, most = (300, 300) if mark == "no-decref" else (25, 30)
        assert least <= found["count"] == found["types"][0]["count"] <= most
        assert found["count_per_minute"] > 0 and found["owned_bytes"] is None
    freed = by_mark(recording, "freed-before-firing")
    assert {mark: (each["cause"], each["type"], each["count"]) for mark, each in freed.items()} == {
        "temporary": (None, "Slotted", 1),
        **dict.fromkeys(("object", "in-tuple"), (None, "Request", 1)),
        **dict.fromkeys(("thunk", "node"), ("callable", "_ctypes.CThunkObject", 1)),
    }
    assert recording.report["unchecked"] == []


@one_python
def test_behind_each_binding(record, python, tmp_path):
    folders = [tmp_path / name for name in ("cupy_backends", "cuda/core", "cuda/bindings")]
    for folder in folders:
        folder.mkdir(parents=True)
    copies = [shutil.copy(APPS / "python-library.so", folder) for folder in folders]
    recording = record(python, PROGRAM, "bindings", *copies, env=QUIET)
    marks = "cupy", "cuda-core", "cuda-bindings"
    assert retained_types(recording) == dict.fromkeys(marks, ["Request"])


@one_python
def test_under_a_kill(python, tmp_path):
    trace = tmp_path / "trace"
    child = start(CBTRACE, "record", "-o", trace, "--", python, PROGRAM, "serve", env=QUIET)
    child.stdin.write(f"{PAUSE}\n")
    child.stdin.flush()
    assert child.stdout.readline()
    child.terminate()
    child.wait()
    assert finish(child).returncode == 128 + signal.SIGTERM
    assert retained_types(Recording(trace, 0, "", "")) == PASSED_OVER


@one_python
def test_through_start_and_stop(host, python):
    service = host.service(python, PROGRAM, "serve", env=QUIET)
    service.order(0)
    host.cbtrace("start")
    service.order(PAUSE)
    assert retained_types(host.take("stop")) == PASSED_OVER


@one_python
@pytest.mark.parametrize(
    ("options", "given", "unchecked"),
    [([], "integer", []), ([], "dict", ["leaks"]), (["-X", "tracemalloc"], "object", ["leaks"])],
)
def test_what_is_not_followed_is_unchecked(record, python, options, given, unchecked):
    recording = record(python, *options, PROGRAM, given, env=QUIET)
    assert recording.report["unchecked"] == unchecked and recording.findings() == []


@one_python
@pytest.mark.parametrize(
    ("scenario", "unchecked"),
    [("restored", ["leaks"]), ("own_free", ["leaks"]), ("traced_later", [])],
)
def test_a_free_that_is_not_seen_is_no_finding(record, python, scenario, unchecked):
    recording = record(python, PROGRAMS / "allocators.py", scenario, env=QUIET)
    assert recording.findings() == [] and recording.report["unchecked"] == unchecked


@one_python
def test_a_record_does_not_pass_for_an_object(record, python):
    recording = record(python, PROGRAMS / "allocators.py", "record", env=QUIET)
    files = [path for path in recording.trace.rglob("*") if path.is_file()]
    assert files and not any(b"program's secret" in path.read_bytes() for path in files)
    assert recording.findings() == [] and recording.report["totals"]["fired"] == 2
