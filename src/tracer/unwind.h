/* Walks the calling thread's stack, with the compiler's own unwinder: it opens no descriptor and is
 * in most processes already. */
#pragma once

#include "tracepoints/facts.h"
#include <stdbool.h>
#include <stddef.h>

#define MAX_RUNTIME_FRAMES 10
#define WALK_MAX_DEPTH (SITE_MAX_DEPTH + MAX_RUNTIME_FRAMES)
#define WALK_MAX_MARKS (2 * WALK_MAX_DEPTH)

/* A place on the stack that held a return address. */
struct mark {
    const uintptr_t *slot;
    uintptr_t value;
};

struct walk {
    int depth;
    void *frames[WALK_MAX_DEPTH]; /* return addresses, innermost first */
    /* While the marks hold their values, the same frame has the same callers. */
    bool marked;
    int mark_count;
    struct mark marks[WALK_MAX_MARKS];
};

/* Starts at the caller of the function that has this frame and return address. */
void unwind_from(void *frame, void *return_address, struct walk *walk);

/* The code of the function that a return address lies in; false if it has no unwind entry. */
bool unwind_function(const void *return_address, const unsigned char **start, size_t *size);
