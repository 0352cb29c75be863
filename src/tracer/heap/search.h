/* Finds the live block that a pointer leads into. Any thread may call it. */
#pragma once

#include "abi/heap_tables.h"

struct block {
    uintptr_t start; /* 0 if none is known */
    uint32_t size;
    bool unsampled, adopted;
};

struct block heap_search(const struct heap_tables *tables, uintptr_t pointer);

/* Returns a freed block that held the pointer. Its memory may have been handed out again since. */
struct block heap_search_freed(const struct heap_tables *tables, uintptr_t pointer);

/* Returns the known block that starts there, or an empty one. */
struct block heap_block_at(const struct heap_tables *tables, uintptr_t start);
