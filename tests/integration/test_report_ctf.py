"""Traces that this tracer does not write: other versions, chunks and lost packets."""

import shutil
import struct
import uuid

from harness import CBTRACE, report_of, run

HEAD = """/* CTF 1.8 */
typealias integer { size = 64; align = 8; signed = false; } := u64;
trace { major = 1; minor = 8; uuid = "%s"; byte_order = le;
        packet.header := struct { u64 stream_id; u64 stream_instance_id; }; };
clock { name = monotonic; freq = 1000000000; absolute = true; };
typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time;
stream { id = 0; event.header := struct { u64 id; time timestamp; };
         packet.context := struct { time timestamp_begin; time timestamp_end; u64 content_size;
                                    u64 packet_size; u64 packet_seq_num; }; };
"""

PROCESS = ("process", {"format": 1, "pid": 7, "program": "/app", "host": "here"})
REGISTER = ("register", {"id": 1, "site": 1})
FIRE = ("fire", {"id": 1})
EXIT = ("exit", {})


def encode(value):
    return value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value)


def write_trace(*packets):
    """A packet is (folder, sequence number, events). Its events are a microsecond apart."""
    metadata, names, now = HEAD % uuid.uuid4(), [], 0
    for folder, number, events in packets:
        begin, body = now, b""
        for name, own_fields in events:
            fields = {"process": 99} | own_fields
            if name not in names:
                members = "".join(
                    f"{'string' if isinstance(value, str) else 'u64'} _{key}; "
                    for key, value in fields.items()
                )
                metadata += f'event {{ name = "cbtrace:{name}"; id = {len(names)}; stream_id = 0;'
                metadata += f" fields := struct {{ {members}}}; }};\n"
                names.append(name)
            now += 1000
            body += b"".join(map(encode, [names.index(name), now, *fields.values()]))
        bits = (7 * 8 + len(body)) * 8
        folder.mkdir(parents=True, exist_ok=True)
        with open(folder / "stream", "ab") as stream:
            stream.write(struct.pack("<7Q", 0, 0, begin, now, bits, bits, number) + body)
    for folder, _, _ in packets:
        (folder / "metadata").write_text(metadata)


def test_unknown_events_and_odd_fields_are_passed_over(tmp_path):
    register = ("register", {"novelty": "x", "site": 1, "context": "not a number", "id": 1})
    site = ("site", {"site": 1, "api": "cuFuture", "function_offset": 0xAB, "frame_offsets": 3})
    write_trace((tmp_path, 0, [PROCESS, register, ("novelty", {"id": 1}), FIRE, site]))
    (row,) = report_of(tmp_path)["callbacks"]
    assert (row["function"], row["api"], row["latency_ns"]["max"]) == ("0xab", "cuFuture", 2000)


def test_a_newer_format_is_refused(tmp_path):
    write_trace((tmp_path, 0, [("process", {"format": 2})]))
    shown = run(CBTRACE, "report", tmp_path)
    assert shown.returncode == 2 and "has format 2" in shown.stderr


def test_a_callback_is_followed_from_chunk_to_chunk(tmp_path):
    write_trace((tmp_path / "b", 0, [PROCESS, REGISTER]), (tmp_path / "a", 1, [FIRE, EXIT]))
    for report in report_of(tmp_path), report_of(tmp_path / "a", tmp_path / "b"):
        (row,) = report["callbacks"]
        assert (row["latency_ns"]["max"], report["findings"]) == (1000, [])


def test_a_lost_packet_is_shown_and_accuses_nobody(tmp_path):
    write_trace((tmp_path, 0, [PROCESS, REGISTER]), (tmp_path, 3, [EXIT]))
    report = report_of(tmp_path)
    assert (report["packets_lost"], report["incomplete"], report["findings"]) == (2, True, [])
    assert report["events_lost"] > 0 and report["totals"]["not_judged"] == 1


def test_untraced_calls_are_shown_in_every_format(tmp_path):
    write_trace((tmp_path, 0, [PROCESS, ("untraced", {"reason": "odd\033[2J", "count": 3})]))
    assert report_of(tmp_path)["untraced"] == [{"reason": "odd\\x1b[2J", "count": 3}]
    assert "untraced: 3 calls: odd\\x1b[2J" in run(CBTRACE, "report", tmp_path).stdout


def test_a_trace_without_streams_or_metadata_is_empty(tmp_path):
    write_trace((tmp_path, 0, [PROCESS]))
    (tmp_path / "stream").unlink()
    assert "no cbtrace events" in report_of(tmp_path)["notes"][0]
    (tmp_path / "metadata").write_text("")
    assert "has no metadata" in report_of(tmp_path)["notes"][0]


def test_metadata_that_is_not_ctf_is_an_error(tmp_path):
    (tmp_path / "metadata").write_text("Name: something else\n")
    shown = run(CBTRACE, "report", tmp_path)
    assert shown.returncode == 2 and f"cannot read the trace in {tmp_path}" in shown.stderr


def test_a_bundle_uses_only_its_own_plugins(tmp_path):
    write_trace((tmp_path / "trace", 0, [PROCESS]))
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib/cbtrace/plugins").mkdir(parents=True)
    shown = run(shutil.copy(CBTRACE, tmp_path / "bin"), "report", tmp_path / "trace")
    assert shown.returncode == 2
    assert f"{tmp_path}/lib/cbtrace/plugins/babeltrace-plugin-ctf.so" in shown.stderr


def test_a_list_without_end_costs_only_its_stream(tmp_path):
    write_trace((tmp_path / "sound", 0, [PROCESS, REGISTER, FIRE]))
    write_trace((tmp_path / "damaged", 0, [PROCESS, ("novelty", {"id": 2**31, "list": 0})]))
    metadata = tmp_path / "damaged/metadata"
    metadata.write_text(metadata.read_text().replace("u64 _list;", "u64 _list[_id];"))
    report = report_of(tmp_path)
    assert (report["totals"]["fired"], report["incomplete"]) == (1, True)
    assert any(f"{tmp_path}/damaged/stream is cut or damaged" in note for note in report["notes"])


def test_a_text_longer_than_any_path_is_shortened(tmp_path):
    write_trace((tmp_path, 0, [PROCESS, ("remark", {"text": "x" * 100_000})]))
    assert "x" * 4095 in report_of(tmp_path)["notes"]


def test_a_decoder_that_loops_is_given_up(tmp_path):
    """Cut metadata of the other byte order reaches Babeltrace2 as it is, and 2.0 loops on it."""
    header = struct.pack(">I16sIII5B", 0x75D11D57, bytes(16), 0, 32768, 32768, 0, 0, 0, 1, 8)
    (tmp_path / "metadata").write_bytes(header + b"/* CTF 1.8 */\n")
    shown = run(CBTRACE, "report", tmp_path)
    assert shown.returncode == 2 and f"cannot read the trace in {tmp_path}" in shown.stderr
