/* The preload's side of abi/heap_tables.h: notes blocks, and forgets them. No lock is taken.
 * Any thread may call it. */
#pragma once

#include "abi/heap_tables.h"
#include "preload/map_once.h"

static inline void *heap_map_part(struct heap *heap, void *_Atomic *part) {
    if (!*part && heap->parts_left > 0) {
        heap->parts_left--;
        if (!map_once(part, HEAP_PART_SIZE))
            heap->parts_left = 0; /* or every malloc would ask again */
    }
    return *part;
}

/* Gives an index a part, and returns its word; or NULL. */
__attribute__((noinline, cold, unused)) static _Atomic uint64_t *heap_new_word(struct heap *heap,
                                                                               size_t index) {
    struct heap_tables *tables = &heap->tables;
    void *_Atomic *parts = heap_map_part(heap, &tables->directories[heap_directory(index)]);
    size_t number = index / HEAP_PART_WORDS;
    if (parts && !heap->limited && heap->own_parts < HEAP_OWN_PARTS &&
        heap_map_part(heap, &parts[number % HEAP_PART_WORDS])) {
        heap->own_parts++;
        return heap_word(tables, index);
    }
    tables->incomplete = true;
    /* The parts of one tag all differ, and arenas that are aligned alike start far apart. */
    size_t shared = (number + number / HEAP_SHARED_PARTS * 317) % HEAP_SHARED_PARTS;
    if (parts)
        atomic_compare_exchange_strong(&parts[number % HEAP_PART_WORDS], &(void *){NULL},
                                       heap_map_part(heap, &tables->shared[shared]));
    return heap_word(tables, index);
}

/* Returns what the word held. */
static inline uint64_t heap_write(struct heap *heap, size_t index, uint64_t value) {
    _Atomic uint64_t *word = heap_word(&heap->tables, index);
    if (!word && !(word = heap_new_word(heap, index)))
        return 0;
    uint64_t held = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, value, memory_order_relaxed);
    return held;
}

static inline uint32_t heap_stamp(const struct heap *heap) {
    return atomic_load_explicit(&heap->tables.stamp, memory_order_relaxed);
}

static inline size_t heap_hint_for_size(uintptr_t address, size_t size) {
    return heap_hint(address, (63 - __builtin_clzl(size - 1) - HEAP_HINT_SHIFT(0)) / 5);
}

/* Notes a new block. One for which no part can be mapped stays unknown. Returns whether a watched
 * block was still noted there, which must have been freed unseen. */
static inline bool heap_note(struct heap *heap, uintptr_t address, size_t size, uint32_t flags) {
    if (size > 1U << HEAP_HINT_SHIFT(0)) {
        if (size > UINT32_MAX) {
            size = UINT32_MAX;
            heap->tables.incomplete = true;
        }
        heap_write(heap, heap_hint_for_size(address, size), -address);
    }
    bool tiny = size < atomic_load_explicit(&heap->tables.tiny_limit, memory_order_relaxed);
    uint64_t held = heap_write(heap, tiny ? heap_tiny_slot(address) : heap_slot(address),
                               (uint64_t)size << 32 | heap_tag(address) | flags | heap_stamp(heap));
    return held & HEAP_WATCHED && heap_slot_has(held, heap_tag(address));
}

static inline bool heap_write_if_empty(struct heap *heap, size_t index, uint64_t value) {
    _Atomic uint64_t *word = heap_word(&heap->tables, index);
    return (word || (word = heap_new_word(heap, index))) &&
           atomic_compare_exchange_strong(word, &(uint64_t){0}, value);
}

/* Notes a block of glibc's that is older than the watch. What malloc and free have written since is
 * newer, and stays. */
static inline void heap_adopt(struct heap *heap, uintptr_t address, size_t size) {
    if (size > UINT32_MAX) {
        size = UINT32_MAX;
        heap->tables.incomplete = true;
    }
    uint64_t slot = (uint64_t)size << 32 | heap_tag(address) | HEAP_ADOPTED;
    if (heap_write_if_empty(heap, heap_slot(address), slot) && size > 1U << HEAP_HINT_SHIFT(0))
        heap_write_if_empty(heap, heap_hint_for_size(address, size), -address);
}

/* Forgets a block, and returns what its slot held, or 0. Call it before the allocator has the block
 * back, as another thread may be given it at once. */
static inline uint64_t heap_forget(struct heap *heap, uintptr_t address) {
    uint64_t held;
    _Atomic uint64_t *slot = heap_find_slot(&heap->tables, address, heap_tag(address), &held);
    if (!slot)
        return 0;
    atomic_store_explicit(slot,
                          held >> 32 << 32 | (heap_tag(address) & ~HEAP_LIVE) | heap_stamp(heap),
                          memory_order_relaxed);
    return held;
}
