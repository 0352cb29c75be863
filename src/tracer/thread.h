/* What the tracer keeps for each thread that calls CUDA or runs callbacks. Only that thread uses
 * it, and it is released when the thread ends. */
#pragma once

#include "tracer/handlers.h"
#include "tracer/pending.h"
#include "tracer/process.h"
#include "tracer/site.h"
#include "tracer/stack.h"

/* The innermost handler that is running. */
struct wrapping {
    handler *handler;
    void *frame;
};

struct thread {
    int32_t tid;
    unsigned shard; /* spreads threads over shared counters */
    struct wrapping wrapping;
    struct runtime_call *runtime_call; /* the shared runtime's function that we are inside */
    uint64_t next_id;
    struct context *context; /* the last one used */
    struct pending_cache spare;
    struct stack_cache stacks;
    struct site_cache sites;
};

static inline struct thread_slot *thread_slot(void) {
    return (struct thread_slot *)((char *)__builtin_thread_pointer() + the_preload->thread_slot);
}

struct thread *thread_create(void);

/* NULL when out of memory. */
static inline struct thread *thread_self(void) {
    struct thread *thread = thread_slot()->thread;
    return thread ? thread : thread_create();
}

static inline void thread_give_back(struct pending *pending) {
    struct thread *thread = thread_slot()->thread;
    pending_give_back(thread ? &thread->spare : NULL, pending);
}

/* Unique in the process, and never 0. */
uint64_t thread_new_id(struct thread *thread);
