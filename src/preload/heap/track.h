/* What every entry point of an allocator does with its block: it keeps the heap's tables, and tells
 * the tracer of a watched one. No lock is taken. Any thread may call it. */
#pragma once

#include "preload/heap/note_block.h"
#include "preload/state.h"

#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* Must have succeeded before `expects_recording` is set. */
bool track_find_clock(void);

__attribute__((cold)) void track_startup_allocation(void);

/* Reports a watched block that was handed out again; or with NULL, that any block may be gone. */
__attribute__((cold)) void track_freed_unseen(void *block);

void track_adopt(uintptr_t start, size_t size);

/* Runs the call, and returns the new block. */
void *track_resize(struct resize *resize, const struct caller *caller);

/* Frees the blocks that start in a range. Without a caller, it only erases the freed ones. */
void track_free_range(uintptr_t start, size_t size, const struct caller *caller);

static inline bool is_off(void) {
    return LOAD(preload.heap.mode) == HEAP_OFF;
}

static inline void *note(void *block, size_t size) {
    if (!block)
        return NULL;
    if (__builtin_expect(heap_note(&preload.heap, (uintptr_t)block, size, 0), false))
        track_freed_unseen(block);
    if (LOAD(preload.heap.mode) == HEAP_STARTUP)
        track_startup_allocation();
    return block;
}

static inline uint64_t forget(const void *block) {
    return heap_forget(&preload.heap, (uintptr_t)block);
}

/* `held` is what forget returned. The filter is seldom in the cache, so the slot is tested
 * first. */
static inline bool may_be_watched(const void *block, uint64_t held) {
    if (__builtin_expect(held && !(held & HEAP_WATCHED), true))
        return false;
    _Atomic uint8_t *filter = atomic_load_explicit(&preload.heap.watched, memory_order_acquire);
    return filter && block &&
           atomic_load_explicit(&filter[heap_bucket((uintptr_t)block)], memory_order_acquire);
}

/* The driver allocates for each callback, and frees on another CPU. Noting those blocks would only
 * make the two CPUs take the table's cache lines from each other. */
static inline bool is_unnoted(void) {
    return is_off() || thread_slot.in_driver;
}
