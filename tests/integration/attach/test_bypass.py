"""While nothing records, calls pass the preload by; a later recording still checks them all."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import APPS, PRELOAD, also_on_gpu, events_of, finish, wait_until
from marks import ALLOCATORS, library, lost, needs_libc_heap, needs_pause, under, verdicts

PROGRAM = APPS / "between"


def listed(tool, name):
    """The first number on the line of a listing that has this symbol."""
    lines = subprocess.run([*tool, PROGRAM], capture_output=True, text=True, check=True).stdout
    (line,) = [each for each in lines.splitlines() if name in each.replace("@", " ").split()]
    return int(line.split()[0], 16)


class Slot:
    """Where a process keeps the address that its calls of free go to."""

    def __init__(self, pid):
        self.process = Path(f"/proc/{pid}")
        self.base = next(start for start, _, file in self.maps() if file == str(PROGRAM))
        self.address = self.base + listed(["readelf", "-rW"], "free")

    def maps(self):
        for line in (self.process / "maps").read_text().splitlines():
            words = line.split()
            yield *(int(end, 16) for end in words[0].split("-")), words[-1]

    def leads_to_the_preload(self):
        with open(self.process / "mem", "rb", buffering=0) as memory:
            value = int.from_bytes(os.pread(memory.fileno(), 8, self.address), sys.byteorder)
        (file,) = [file for start, end, file in self.maps() if start <= value < end]
        return Path(file).name == PRELOAD.name

    def set(self, function):
        value = self.base + listed(["nm"], function)
        with open(self.process / "mem", "wb", buffering=0) as memory:
            os.pwrite(memory.fileno(), value.to_bytes(8, sys.byteorder), self.address)


def bypassed(host, preloads=PRELOAD, has_submitted=True):
    service = host.service(PROGRAM, env={"LD_PRELOAD": preloads})
    service.order("allocate", *["submit"] * has_submitted, "free")
    slot = Slot(service.pid)
    wait_until(lambda: not slot.leads_to_the_preload(), "the bypass")
    return service, slot


def start_recording(host):
    host.cbtrace("start")
    wait_until(lambda: events_of(host.take("snapshot").trace, "heartbeat"), "the recording")


@also_on_gpu
@needs_libc_heap
@pytest.mark.parametrize(
    "allocator, is_first", [under("glibc", False), *(under(name, True) for name in ALLOCATORS)]
)
def test_frees_are_seen_again_by_each_recording(host, allocator, is_first):
    preloads = [library(allocator), str(PRELOAD)]
    service, slot = bypassed(host, " ".join(preloads if is_first else preloads[::-1]).strip())
    start_recording(host)
    assert slot.leads_to_the_preload()
    host.take("stop")
    wait_until(lambda: not slot.leads_to_the_preload(), "the bypass")
    start_recording(host)
    service.order("allocate", "submit", "free", "control")
    assert finish(service.child).returncode == 0
    taken = host.take("stop")
    assert set(verdicts(taken)) <= {"control"} and len(events_of(taken.trace, "free")) == 10
    assert allocator != "glibc" or verdicts(taken) == {"control": lost(10, 6000)}


@also_on_gpu
@needs_libc_heap
@needs_pause
def test_a_recording_leaves_the_bypass_until_a_callback_has_a_pointer(host):
    service, slot = bypassed(host, has_submitted=False)
    start_recording(host)
    service.order("allocate", "query")
    time.sleep(0.3)  # some rounds of the monitor
    assert not slot.leads_to_the_preload()
    service.order("submit")
    assert slot.leads_to_the_preload()
    service.order("free")
    assert len(events_of(host.take("stop").trace, "free")) == 10


@needs_libc_heap
def test_a_tool_that_took_over_the_bypass_leaves_leaks_unchecked(host):
    service, slot = bypassed(host)
    service.order("tool")
    slot.set("free_by_a_tool")
    start_recording(host)
    service.order("allocate", "submit", "free")
    assert finish(service.child).returncode == 0
    report = host.take("stop").report
    assert (report["findings"], report["unchecked"]) == ([], ["leaks"])


@needs_libc_heap
def test_a_module_in_the_place_of_an_unloaded_one_is_left_alone(host):
    service = host.service(APPS / "swapped", APPS / "swapped-malloc.so", APPS / "swapped-other.so")
    place = service.order("load").split()[0]
    time.sleep(2.5)  # a round of the monitor
    assert service.order("load").split() == [place, "0"]
    start_recording(host)
    assert service.order("").split() == [place, "0"]
    assert host.take("stop").report["unchecked"] == []


@also_on_gpu
def test_a_later_recording_arms_the_guards(host):
    service = host.service(PROGRAM)
    service.order("query")
    for _ in range(2):
        start_recording(host)
        service.order("query")
        assert host.take("stop").findings() == [("cuda-call-in-callback", "on_query", 1)]
