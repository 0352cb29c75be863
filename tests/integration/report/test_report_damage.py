"""Damaged copies of a real trace: the sound part is read, the rest named, nobody accused."""

import shutil
import signal
import struct

import pytest
from harness import CBTRACE, Recorder, report_of, run

CALLBACKS = 30_000
END_AT, PACKET_BITS_AT, EVENTS_AT = 40, 56, 84


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    recording = Recorder(tmp_path_factory.mktemp("sound"))("callbacks", "flood", CALLBACKS)
    assert (recording.totals, recording.findings()) == ((CALLBACKS, 0, CALLBACKS), [])
    return recording.trace


class Copy:
    """`stream` is the longest, and `packets` has its offsets."""

    def __init__(self, sound, trace):
        self.trace = shutil.copytree(sound, trace)
        self.metadata = next(trace.rglob("metadata"))
        self.stream = max(self.metadata.parent.glob("*_*"), key=lambda path: path.stat().st_size)
        self.data, self.packets, at = self.stream.read_bytes(), [], 0
        while at < len(self.data):
            self.packets.append(at)
            at += struct.unpack_from("<Q", self.data, at + PACKET_BITS_AT)[0] // 8
        if len(self.packets) < 2:
            pytest.skip("the events were spread over so many CPUs that no stream has two packets")

    def overwrite(self, at, data):
        self.stream.write_bytes(self.data[:at] + data + self.data[at + len(data) :])

    def contents(self):
        return {path: path.read_bytes() for path in self.trace.rglob("*") if path.is_file()}

    def report(self):
        before = self.contents()
        report = report_of(self.trace)
        assert report["findings"] == [] and self.contents() == before
        return report


@pytest.fixture
def copy(sound, tmp_path, monkeypatch):
    views = tmp_path / "views"
    views.mkdir()
    monkeypatch.setenv("TMPDIR", str(views))
    yield Copy(sound, tmp_path / "trace")
    assert not list(views.iterdir())


def counts(report):
    return report["totals"]["registered"], report["totals"]["fired"]


def names(report, path):
    return any(str(path) in note for note in report["notes"])


def test_every_whole_packet_of_a_cut_stream_is_read(copy):
    reports = []
    for size in 0, copy.packets[-1], copy.packets[-1] + 100:
        copy.stream.write_bytes(copy.data[:size])
        reports.append(copy.report())
        assert reports[-1]["incomplete"] and names(reports[-1], copy.stream)
    none, between, within = map(counts, reports)
    assert sum(none) < sum(between) and between == within
    assert any(f"100 of its {size} bytes" in note for note in reports[-1]["notes"])


def test_many_damaged_streams_are_counted_and_not_all_named(copy):
    for cpu in range(1000, 1100):
        (copy.stream.parent / f"callbacks_{cpu}").write_bytes(b"junk")
    notes = copy.report()["notes"]
    assert sum("4 of its 4 bytes" in note for note in notes) == 4
    assert f"In all, 100 streams in {copy.stream.parent} are cut or damaged." in notes


def test_a_missing_stream_is_named(copy):
    copy.stream.unlink()
    report = copy.report()
    assert report["incomplete"] and names(report, copy.stream)


@pytest.mark.parametrize(
    "at, data",
    [(0, b"junk"), (PACKET_BITS_AT, bytes(8)), (END_AT + 7, b"\x7f"), (EVENTS_AT, b"\xfe" * 64)],
    ids=["magic", "size", "time", "events"],
)
def test_a_damaged_packet_costs_no_other(copy, at, data):
    copy.stream.write_bytes(copy.data[copy.packets[1] :])
    without = counts(copy.report())
    copy.overwrite(at, data)
    report = copy.report()
    assert counts(report) == without and report["incomplete"]
    assert any(f"{copy.packets[1]} of its" in note for note in report["notes"])


def test_stray_files_and_a_bad_index_cost_nothing(copy):
    stray = shutil.copy(copy.stream, f"{copy.stream}.bak")
    (copy.stream.parent / f"index/{copy.stream.name}.idx").write_bytes(b"junk" * 30)
    report = copy.report()
    assert (counts(report), report["incomplete"]) == ((CALLBACKS, CALLBACKS), False)
    assert names(report, stray)


def test_metadata_is_read_up_to_its_cut(copy):
    whole = copy.metadata.read_bytes()
    copy.metadata.write_bytes(whole + whole[:20])
    report = copy.report()
    assert counts(report) == (CALLBACKS, CALLBACKS) and names(report, copy.metadata)
    copy.metadata.write_bytes(whole[: len(whole) // 2])
    report = copy.report()
    assert report["incomplete"] and names(report, copy.metadata)


def test_an_unreadable_trace_is_an_error_alone_and_a_note_among_others(copy, sound):
    copy.metadata.write_bytes(copy.metadata.read_bytes()[:100])
    shown = run(CBTRACE, "report", copy.trace)
    assert shown.returncode == 2 and f"cannot read the trace in {copy.trace}" in shown.stderr
    report = report_of(copy.trace, sound)
    assert counts(report) == (CALLBACKS, CALLBACKS)
    assert report["incomplete"] and names(report, copy.metadata.parent)


def test_another_providers_trace_is_said_to_be_one(copy):
    copy.metadata.write_bytes(copy.metadata.read_bytes().replace(b'"cbtrace:', b'"another:'))
    (copy.trace / "recording.ini").unlink()
    assert "no cbtrace events" in copy.report()["notes"][0]


def test_a_caller_may_ignore_sigchld(sound):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    shown = run(CBTRACE, "report", sound, preexec_fn=ignore)
    assert shown.returncode == 0 and "on_host" in shown.stdout
