#include "tracer/heap/search.h"

#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)

/* Empty unless a known block starts there. */
static struct block block_at(const struct heap_tables *tables, uintptr_t start) {
    uint64_t slot = LOAD(tables->slots[heap_slot(start)]);
    return (uint32_t)slot == heap_tag(start) ? (struct block){start, slot >> 32}
                                             : (struct block){0};
}

static struct block if_it_holds(struct block block, uintptr_t pointer) {
    return pointer == block.start || pointer - block.start < block.size ? block : (struct block){0};
}

struct block heap_search(const struct heap_tables *tables, uintptr_t pointer) {
    /* Blocks do not overlap, so the nearest one below the pointer is the only candidate. */
    uintptr_t start = pointer & ~(uintptr_t)15;
    for (int step = 0; step <= (1 << HEAP_HINT_SHIFT(0)) / 16; step++, start -= 16) {
        struct block block = block_at(tables, start);
        if (block.start)
            return if_it_holds(block, pointer);
    }
    for (int level = 0; level < HEAP_HINT_LEVELS; level++) {
        uintptr_t stride = (uintptr_t)1 << HEAP_HINT_SHIFT(level), at = pointer;
        for (int step = 0; step <= 32; step++, at -= stride) {
            start = LOAD(tables->hints[level][heap_hint(at, level)]);
            if ((start ^ at) >= stride || start > pointer)
                continue;
            struct block block = if_it_holds(block_at(tables, start), pointer);
            if (block.start)
                return block;
        }
    }
    return (struct block){0};
}
