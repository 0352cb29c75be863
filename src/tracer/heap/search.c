#include "tracer/heap/search.h"

#define NEAR (1 << HEAP_HINT_SHIFT(0))
#define HINT_STEPS 32

enum wanted {
    LIVE,
    LIVE_AND_NOT_ADOPTED,
    FREED,
};

static inline struct block block_at(const struct heap_tables *tables, uintptr_t start,
                                    enum wanted state) {
    uint64_t slot;
    uint32_t tag = heap_tag(start) & ~(state == FREED ? HEAP_LIVE : 0);
    if (!heap_find_slot(tables, start, tag, &slot) || !slot)
        return (struct block){0};
    bool adopted = (slot & HEAP_STAMP) == HEAP_ADOPTED;
    return adopted && state == LIVE_AND_NOT_ADOPTED
               ? (struct block){0}
               : (struct block){start, slot >> 32, slot & HEAP_UNSAMPLED, adopted};
}

struct block heap_block_at(const struct heap_tables *tables, uintptr_t start) {
    return block_at(tables, start, LIVE);
}

static struct block if_it_contains(struct block block, uintptr_t pointer) {
    return pointer == block.start || pointer - block.start < block.size ? block : (struct block){0};
}

/* Whether the table is empty at `last` and for `count` words before: a quick test for pointers that
 * are far from the heap. The compiler may read the words in any order, and several at once. */
__attribute__((no_sanitize("thread"))) static inline bool is_empty(const struct heap_tables *tables,
                                                                   size_t last, size_t count) {
    if (last % HEAP_PART_WORDS < count)
        return false; /* the words are not next to each other */
    const uint64_t *words = (const uint64_t *)heap_word(tables, last - count);
    if (!words)
        return true;
    uint64_t any = words[count];
    for (size_t i = 0; i < count; i++)
        any |= words[i];
    return !any;
}

static struct block search_hints(const struct heap_tables *tables, uintptr_t pointer, int level,
                                 enum wanted state) {
    uintptr_t stride = (uintptr_t)1 << HEAP_HINT_SHIFT(level), at = pointer;
    if (is_empty(tables, heap_hint(pointer, level), HINT_STEPS))
        return (struct block){0};
    for (int step = 0; step <= HINT_STEPS; step++, at -= stride) {
        uintptr_t start = -heap_read(tables, heap_hint(at, level));
        if ((start ^ at) >= stride || start > pointer)
            continue;
        struct block block = if_it_contains(block_at(tables, start, state), pointer);
        if (block.start)
            return block;
    }
    return (struct block){0};
}

static inline struct block search(const struct heap_tables *tables, uintptr_t pointer,
                                  enum wanted state) {
    /* Live blocks do not overlap, so the nearest one below the pointer is the only candidate. */
    uintptr_t tiny = tables->tiny_limit, alignment = tiny ? 8 : 16, start = pointer & -alignment;
    struct block block = block_at(tables, start, state);
    if (!block.start) {
        uintptr_t reach = is_empty(tables, heap_slot(pointer), NEAR / HEAP_SLOT_SPAN) ? tiny : NEAR;
        for (; !block.start && reach >= alignment; reach -= alignment)
            block = block_at(tables, start -= alignment, state);
    }
    if (block.start && state != FREED)
        return if_it_contains(block, pointer);
    block = if_it_contains(block, pointer);
    for (int level = 0; !block.start && level < HEAP_HINT_LEVELS; level++)
        block = search_hints(tables, pointer, level, state);
    return block;
}

struct block heap_search(const struct heap_tables *tables, uintptr_t pointer) {
    struct block block = search(tables, pointer, LIVE);
    if (block.start ? !block.adopted : !tables->has_adopted)
        return block;
    struct block newer = search(tables, pointer, LIVE_AND_NOT_ADOPTED);
    return newer.start ? newer : block;
}

struct block heap_search_freed(const struct heap_tables *tables, uintptr_t pointer) {
    return search(tables, pointer, FREED);
}
