/* Reads memory that may not be there. The kernel is asked about each page once.
 * A peeker belongs to one thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PEEKER_PAGES 64

struct peeker {
    uintptr_t pages[PEEKER_PAGES]; /* that were readable; 0 for none */
};

/* NULL if the base is, or the word cannot be read. */
const void *peek(struct peeker *peeker, const void *base, ptrdiff_t offset);

/* Copies what can be read of a C string. */
void peek_text(struct peeker *peeker, const char *from, char *text, size_t size);
