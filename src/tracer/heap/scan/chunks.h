/* Tells what malloc uses an address for. For glibc's, it walks the headers of its chunks. Other
 * threads may change those meanwhile: from one that makes no sense, the rest of that heap is
 * unknown. One thread at a time. */
#pragma once

#include "tracer/heap/scan/memory.h"

struct extent {
    uintptr_t start; /* 0 if there is none */
    size_t size;
};

enum chunk_use {
    CHUNK_UNKNOWN, /* or no part of a heap */
    CHUNK_FREE,    /* or malloc's own */
    CHUNK_IN_USE,  /* or in a fast bin, which cannot be told from that */
};

/* Starts zeroed for each pass over the memory. */
struct chunk_walk {
    uintptr_t heap, heap_end, first; /* `heap_end` is 0 if there is no heap at `heap` */
    uintptr_t chunk, size;           /* `size` is 0 once the walk has lost its way */
    bool judged;
    enum chunk_use use;
    struct window window;
};

/* Call it once, while the tracer starts, unless malloc is foreign or a sanitizer's. */
void chunks_start(void);

/* Call it with rising addresses. For a chunk in use, sets the start and size of its block. */
enum chunk_use chunk_at(struct chunk_walk *walk, struct memory *memory,
                        const struct mapping *mapping, uintptr_t address, uintptr_t *start,
                        size_t *size);

/* Goes through a mapping's heaps: sets `block` if the address lies in one that is in use, and
 * returns where the next may be. */
uintptr_t chunk_step(struct chunk_walk *walk, struct memory *memory, const struct mapping *mapping,
                     uintptr_t address, struct extent *block);

/* Whether the walk has met a header that makes no sense before the end of its heap. */
bool chunk_walk_is_lost(const struct chunk_walk *walk);

/* Returns the block that starts there, if glibc has given it a mapping of its own. */
struct extent chunk_mapped_at(struct memory *memory, uintptr_t start);
