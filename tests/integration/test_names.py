"""Addresses become the names that the program's author knows, or say plainly that they cannot."""

import re
import shutil

import pytest
from harness import APPS, also_on_gpu, line_of, report_of, stripped, unsanitized

pytestmark = also_on_gpu


def test_cpp_names_and_inlined_sites(record):
    (row,) = record("names-cpp").report["callbacks"]
    assert row["function"] == "serving::Batch<long>::on_done(void*)"
    assert row["site"] == f"serving::Batch<long>::submit ({line_of('names.cpp', '@submit')})"


@unsanitized
def test_rust_names(record):
    if not (APPS / "names-rust").exists():
        pytest.skip("rustc was not found when the tests were built")
    (row,) = record("names-rust").report["callbacks"]
    assert row["function"] == "names::queue::on_done"
    assert row["site"] == f"names::main ({line_of('names.rs', '@submit')})"


def test_libraries_that_took_turns_at_one_address_opened_by_relative_path(record):
    recording = record("plugin-host", "--unload", "./plugin-13.so", "./plugin-again.so", cwd=APPS)
    fired = {(r["function"], r["site"]) for r in recording.report["callbacks"] if r["fired"]}
    site = f"plugin_run ({line_of('plugin.c', '@plugin')})"
    assert fired == {("from_13", site), ("from_again", site)}


def test_a_stripped_program_gets_offsets(record, tmp_path):
    (row,) = record(stripped("callbacks", tmp_path), "flood").report["callbacks"]
    assert re.fullmatch(r"stripped-callbacks\+0x[0-9a-f]+", row["function"])
    assert re.fullmatch(r"stripped-callbacks\+0x[0-9a-f]+", row["site"])


def test_a_rebuilt_program_gets_offsets_and_no_wrong_names(record, tmp_path):
    program = shutil.copy(APPS / "callbacks", tmp_path / "service")
    recording = record(program, "flood")
    assert recording.row("on_host")["fired"] == 1000
    shutil.copy(APPS / "callbacks-O0", program)
    (row,) = report_of(recording.trace)["callbacks"]
    assert re.fullmatch(r"service\+0x[0-9a-f]+", row["function"])
    assert re.fullmatch(r"service\+0x[0-9a-f]+", row["site"])
