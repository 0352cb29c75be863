"""Names the places in a report by the @ marks on those lines of tests/apps."""

import ctypes.util
import functools
import os
import platform
import re

import pytest
from harness import APP_SOURCES, SANITIZER, static_runtime

needs_libc_heap = pytest.mark.skipif(
    bool(SANITIZER), reason="needs libc's allocator and operator new, which a sanitizer replaces"
)

PAUSES = [int(part) for part in platform.libc_ver()[1].split(".")[:2]] >= [2, 35]
needs_pause = pytest.mark.skipif(not PAUSES, reason="the heap watch pauses from glibc 2.35 on")

# The severity of under eight lost blocks. Under a sanitizer no scan proves that they are lost.
FEW_LOST = "warning" if SANITIZER else "error"

ALLOCATORS = {"jemalloc": "jemalloc", "tcmalloc": "tcmalloc_minimal", "mimalloc": "mimalloc"}


def under(allocator, *values):
    """Parameters for pytest that start with an allocator's name."""
    return pytest.param(allocator, *values, marks=() if allocator == "glibc" else needs_libc_heap)


@functools.cache
def library(allocator):
    """What LD_PRELOAD needs for an allocator."""
    if allocator == "glibc":
        return ""
    return ctypes.util.find_library(ALLOCATORS[allocator]) or pytest.skip(f"no {allocator} here")


def preloading(allocator):
    return {"LD_PRELOAD": library(allocator)} if library(allocator) else {}


def seeds(default):
    """Pairs of allocator and seed: `default` seeds for glibc and one for each other allocator, or
    CBTRACE_SEEDS for all."""
    count = int(os.environ.get("CBTRACE_SEEDS", "0"))
    pairs = [("glibc", seed) for seed in range(count or default)]
    for index, allocator in enumerate(ALLOCATORS):
        pairs += [(allocator, seed) for seed in range(count) or [index]]
    return pairs


def runtimes(name):
    return pytest.mark.parametrize("build", [name, static_runtime(name)])


def mark_of(place):
    """The mark at 'function (file:line)', or else the place itself."""
    at = re.search(r"([\w.]+):(\d+)\)$", place)
    if not at or not (path := APP_SOURCES.get(at[1])):
        return place
    mark = re.search(r"@([\w-]+)", path.read_text().splitlines()[int(at[2]) - 1])
    return mark[1] if mark else place


def marks_of(stack):
    return [mark_of(f"({frame.get('file')}:{frame.get('line')})") for frame in stack]


def by_mark(recording):
    """{mark: finding}, where no line has two. `rejected` is left out: a leak may come with it."""
    assert recording.report["events_lost"] == 0
    findings = [each for each in recording.report["findings"] if each["kind"] != "rejected"]
    found = {mark_of(finding["site"]): finding for finding in findings}
    assert len(found) == len(findings), recording.findings("site", "kind")
    return found


def verdicts(recording):
    """{mark: (kind, count, bytes)}"""
    return {m: (f["kind"], f["count"], f.get("bytes")) for m, f in by_mark(recording).items()}


def lost(count, size):
    return "not-freed", count, count * size


def judged(recording):
    """How many contexts were judged, and how many were not."""
    contexts = recording.report["contexts"]
    assert all(entry["reason"] for entry in contexts["not_judged"])
    return contexts["judged"], sum(entry["count"] for entry in contexts["not_judged"])
