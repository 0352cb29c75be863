/* Finds the live blocks that the heap watch does not know: they are older than the recording, or
 * have lost their slots. It calls no malloc. One thread at a time. */
#pragma once

#include "tracer/heap/scan/chunks.h"

#define MAX_OLD_BLOCKS (1U << 21)

/* It starts zeroed. */
struct old_blocks {
    uintptr_t listed_below; /* UINTPTR_MAX unless time or room ran out */
    bool has_headers;       /* malloc is glibc's; another's blocks cannot be listed */
    size_t count;
    struct chunk_walk chunks;
    struct extent all[MAX_OLD_BLOCKS];
};

/* Lists those in the allocator's heaps, up to a deadline by clock_coarse, and while `go_on`. */
void old_blocks_list(struct old_blocks *blocks, struct memory *memory, uint64_t deadline,
                     bool (*go_on)(void));

/* Returns the listed block that the pointer leads into. */
struct extent old_blocks_find(const struct old_blocks *blocks, uintptr_t pointer);

/* Whether the pointer may be to a block that could not be listed. */
bool old_blocks_may_lack(const struct old_blocks *blocks, struct memory *memory, uintptr_t pointer);
