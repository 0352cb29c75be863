"""jemalloc, tcmalloc and mimalloc are judged like glibc, and an unseen free accuses nobody."""

import mmap
from pathlib import Path

import pytest
from harness import APPS, PRELOAD, also_on_gpu
from marks import ALLOCATORS, judged, library, lost, needs_libc_heap, preloading, verdicts

pytestmark = [also_on_gpu, needs_libc_heap]

BEFORE, AFTER = "{theirs}:{ours}", "{ours}:{theirs}"
ALIGNED, NOTHROW = "St11align_val_t", "RKSt9nothrow_t"

# Calls for allocators.cpp: one that allocates 64 bytes, and then those that end the block.
COMMON = [
    "p=malloc 64; p=realloc p 90000; free p",
    "p=calloc 8 8; free p",
    "p=aligned_alloc 64 64; free p",
    "posix_memalign &p 64 64; free p",
    "p=_Znwm 64; _ZdlPvm p 64",
    f"p=_Znam{NOTHROW} 64; _ZdaPv{NOTHROW} p",
    f"p=_Znwm{ALIGNED} 64 64; _ZdlPvm{ALIGNED} p 64 64",
    f"p=_Znam{ALIGNED}{NOTHROW} 64 64; _ZdaPv{ALIGNED} p 64",
]
OWN = {
    "jemalloc": [
        "p=mallocx 64; dallocx p",
        "p=malloc 64; xallocx p 64; sdallocx p 64",
        "p=mallocx 64; p=rallocx p 90000; free p",
    ],
    "tcmalloc": [
        "p=tc_malloc 64; tc_free_sized p 64",
        "p=tc_calloc 8 8; p=tc_realloc p 90000; tc_cfree p",
        "p=tc_newarray 64; tc_deletearray p",
        "tc_posix_memalign &p 64 64; tc_free p",
        "p=__libc_memalign 64 64; __libc_free p",
    ],
    "mimalloc": [
        "p=mi_zalloc_small 64; mi_free_size p 64",
        "p=mi_new_n 8 8; mi_expand p 60; mi_cfree p",
        "p=mi_calloc_aligned 8 8 64; p=mi_recalloc p 300 300; mi_free p",
        "p=mi_malloc 64; mi_reallocarr &p 300 300; __libc_free p",
        "p=__libc_malloc 64; p=reallocf p 90000; free p",
        "h=mi_heap_new; p=mi_heap_mallocn h 8 8; p=mi_heap_reallocn h p 300 300; mi_free p",
        "h=mi_heap_new; p=mi_heap_malloc h 64; mi_heap_destroy h",
    ],
}


def script(calls):
    return "\n".join(call.strip() for call in calls.split(";")) + "\n"


def in_order(order, allocator):
    """The start of a command that runs allocators.cpp."""
    setting = "LD_PRELOAD=" + order.format(theirs=library(allocator), ours=PRELOAD)
    return Path("/usr/bin/env"), setting, APPS / "allocators"


@pytest.mark.parametrize("order", [BEFORE, AFTER], ids=["before", "after"])
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_each_family_of_entry_points(record, allocator, order):
    """Each block is made twice: the first is freed, and the second is not."""
    calls = []
    for row in COMMON + OWN[allocator]:
        steps = row.split(";")
        made = 2 if row.startswith("h=") else 1
        calls += [*steps[:made], "submit", *steps[made:], *steps[:made], "submit"]
    recording = record(*in_order(order, allocator), "script", stdin=script(";".join(calls)))
    rows = len(COMMON + OWN[allocator])
    assert verdicts(recording) == {"script": lost(rows, 64)}
    assert judged(recording) == (2 * rows, 0)


def linked(allocator):
    if not (APPS / f"owners-{allocator}").exists():
        pytest.skip(f"{allocator} was not found when the tests were built")
    library(allocator.removesuffix("-static"))
    return f"owners-{allocator}"


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_every_form_of_new_and_delete_in_a_linked_library(record, allocator):
    recording = record(linked(allocator), "forms")
    found = verdicts(recording).values()
    assert [kind for kind, _, _ in found] == ["not-freed"] * 10
    # mimalloc leaves its link in a new block, where it can make the next block look reachable.
    assert allocator == "mimalloc" or [count for _, count, _ in found] == [10] * 10
    assert judged(recording) == (200, 0)


def test_a_static_allocator_is_named_and_not_judged(record):
    recording = record(linked("jemalloc-static"), "tidy")
    assert recording.findings() == []
    assert judged(recording) == (0, 80)
    assert "allocator" in recording.report["contexts"]["not_judged"][0]["reason"]
    assert "leaks" in str(recording.report["unchecked"])


@pytest.mark.parametrize(
    ("allocator", "output"),
    [
        ("glibc", "2"),
        ("jemalloc", "jemalloc 2"),
        ("tcmalloc", "tcmalloc 2"),
        ("mimalloc", "mimalloc "),
    ],
)
def test_weak_symbols_new_handlers_and_pointers_in_data(record, allocator, output):
    recording = record(*in_order(BEFORE, allocator), "manners")
    assert recording.stdout == output
    assert (recording.findings(), judged(recording)) == ([], (30, 1))  # the gate is static


@pytest.mark.parametrize(
    ("rights", "counts"),
    [(mmap.PROT_READ | mmap.PROT_WRITE, (10, 0)), (mmap.PROT_READ, (0, 10)), (0, (0, 10))],
    ids=["writable", "read-only", "unreadable"],
)
def test_all_copies_of_an_address_are_redirected_or_none(record, rights, counts):
    """A library's constructor gives these rights to a page that holds one."""
    recording = record("allocators", "addresses", env=preloading("jemalloc") | {"RIGHTS": rights})
    assert (recording.findings(), judged(recording)) == ([], counts)


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_a_freed_block_holds_nothing_and_a_live_one_does(record, allocator):
    recording = record("allocators", "holders", env=preloading(allocator))
    assert verdicts(recording) == {"lost": lost(20, 48)}


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_a_pointer_anywhere_prevents_an_accusation(record, allocator):
    recording = record("hideouts", "kept", env=preloading(allocator))
    assert (recording.findings(), judged(recording)) == ([], (260, 0))


def test_a_copy_of_an_address_on_the_heap_ends_the_judging(record):
    recording = record("allocators", "unseen-frees", env=preloading("jemalloc") | {"HEAP_COPY": 1})
    assert (recording.findings(), judged(recording)) == ([], (0, 21))


def test_an_arena_reset_ends_the_judging(record):
    recording = record("allocators", "arena-reset", env=preloading("jemalloc"))
    assert (recording.findings(), judged(recording)) == ([], (0, 20))


def test_a_block_that_is_handed_out_again_ends_the_judging(record):
    """The preload does not see glibc's __libc_free."""
    recording = record(
        "allocators", "script", stdin=script("p=malloc 900;submit;__libc_free p") * 20
    )
    assert (recording.findings(), judged(recording)) == ([], (0, 20))
    assert "leaks" in str(recording.report["unchecked"])
