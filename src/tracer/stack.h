/* The program's call stack at a CUDA call. Walking it is slow, so each thread remembers where the
 * return addresses of its earlier walks lay, and only checks that they are still there.
 * A `struct stack` is never freed; a cache belongs to one thread. */
#pragma once

#include "tracer/interface.h"
#include "tracer/runtime.h"

/* Equal stacks are one object. */
struct stack {
    uint64_t offsets[SITE_MAX_DEPTH]; /* as in the `site` event */
    uint16_t modules[SITE_MAX_DEPTH];
    char api[API_NAME_SIZE]; /* what the program called */
    uint32_t python_lines[SITE_MAX_PYTHON_DEPTH];
    uint8_t depth, python_depth;
    bool from_binding;    /* the caller is one of Python's ways to call C */
    bool through_runtime; /* the runtime's frames lay between the program's and the hook */
};

#define STACK_CACHE_BUCKETS 64

struct stack_cache {
    struct trail *buckets[STACK_CACHE_BUCKETS];
    unsigned count, unloads;
};

/* NULL when out of memory. */
const struct stack *stack_of(struct stack_cache *cache, const struct call *call);

/* `native` itself if there is no room for another. */
const struct stack *stack_with_python(const struct stack *native, const uint32_t *lines, int depth);

void stack_cache_clear(struct stack_cache *cache);
