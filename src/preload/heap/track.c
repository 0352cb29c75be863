#include "preload/heap/track.h"

#include "inproc/elf_module.h"
#include <time.h>

#define STARTUP_ALLOCATIONS 100000
#define ALLOCATIONS_BEFORE_PAUSE 1000000
#define MILLISECONDS_BEFORE_PAUSE 2000
#define BATCH 64 /* or the threads would take the count's cache line from each other */

/* libc's own. Another library's, such as libfaketime's, may have called malloc under its lock. */
static __typeof__(clock_gettime) *_Atomic read_clock;

bool track_find_clock(void) {
    struct elf_module libc;
    if (elf_module_named("libc.so", &libc))
        read_clock = elf_module_symbol(&libc, "clock_gettime");
    return read_clock;
}

/* A short program has little to gain from a pause, and keeps its exact sizes without one. */
static bool is_pause_due(uint64_t allocations) {
    static _Atomic uint64_t began;
    struct timespec time = {0};
    read_clock(CLOCK_MONOTONIC_COARSE, &time);
    uint64_t now = (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
    if (!LOAD(began))
        STORE(began, now);
    return allocations >= ALLOCATIONS_BEFORE_PAUSE &&
           now >= LOAD(began) + MILLISECONDS_BEFORE_PAUSE;
}

void track_startup_allocation(void) {
    static _Atomic uint64_t count;
    static _Thread_local uint8_t own_count;
    if (++own_count % BATCH)
        return;
    uint64_t allocations = count += BATCH;
    int startup = HEAP_STARTUP;
    if (preload.heap.expects_recording ? is_pause_due(allocations)
                                       : allocations >= STARTUP_ALLOCATIONS)
        atomic_compare_exchange_strong(&preload.heap.mode, &startup, HEAP_OFF);
}

void track_freed_unseen(void *block) {
    if (!block)
        preload.heap.foreign = true;
    if (preload.heap.watched)
        preload.heap.freed_unseen(block);
}

void track_adopt(uintptr_t start, size_t size) {
    heap_adopt(&preload.heap, start, size);
}

void *track_resize(struct resize *resize, const struct caller *caller) {
    void *block = resize->block;
    uint64_t held = forget(block);
    bool watched = may_be_watched(block, held);
    uint32_t flags = (held & HEAP_UNSAMPLED) | (watched ? HEAP_WATCHED : 0);
    void *moved = watched ? preload.heap.reallocate(resize, caller) : resize->run(resize);
    if (moved != block && moved)
        return note(moved, resize->size);
    if (moved || (resize->size && held)) /* it stayed in place, or failed and lives on */
        heap_note(&preload.heap, (uintptr_t)block, moved ? resize->size : held >> 32, flags);
    return moved;
}

static void free_slot(_Atomic uint64_t *slot, uintptr_t span, const struct caller *caller) {
    uint64_t held = LOAD(*slot);
    uintptr_t block = span | (held & 0x18);
    if (!caller && held && !(held & HEAP_LIVE))
        atomic_compare_exchange_strong(slot, &held, 0);
    else if (caller && heap_slot_has(held, heap_tag(block)) &&
             may_be_watched((void *)block, forget((void *)block)))
        preload.heap.freeing((void *)block, caller);
}

void track_free_range(uintptr_t start, size_t size, const struct caller *caller) {
    const uintptr_t part_span = (uintptr_t)HEAP_PART_WORDS * HEAP_SLOT_SPAN;
    for (uintptr_t offset = 0; offset < HEAP_SLOT_SPAN; offset += sizeof offset)
        for (uintptr_t at = start & -(uintptr_t)HEAP_SLOT_SPAN; at < start + size;) {
            _Atomic uint64_t *slot = heap_word(&preload.heap.tables, heap_tiny_slot(at + offset));
            if (slot)
                free_slot(slot, at, caller);
            at = slot ? at + HEAP_SLOT_SPAN : (at | (part_span - 1)) + 1;
        }
}
