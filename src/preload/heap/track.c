#include "preload/heap/track.h"

void track_startup_allocation(void) {
    static _Atomic unsigned count;
    unsigned before = LOAD(count);
    STORE(count, before + 1);
    int startup = HEAP_STARTUP;
    if (before >= LOAD(preload.heap.startup_allocations))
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
