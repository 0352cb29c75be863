/* The record that the driver holds, in place of user_data, for a callback that is yet to run. One
 * thread takes it and another gives it back, so spare ones travel in batches. Their memory is never
 * freed: it stays at the size of the deepest backlog. Any thread may call it, with a cache of its
 * own. */
#pragma once

#include "tracer/thread/registration.h"
#include <stdatomic.h>
#include <stddef.h>

/* All that it takes to start the callback is in the first cache line. */
struct callback_record {
    /* The next spare one, or the next run of a host node. Once taken, the likely next to fire. */
    struct callback_record *next;
    void *function, *argument;   /* what the driver was given: the program's, or an adapter's */
    struct context *context;     /* may be NULL */
    _Atomic uint64_t pending_id; /* the id until it fires, for other threads to see; else 0 */
    struct registration registration;
    uint64_t since;            /* when it was registered or launched; 0 if that was not seen */
    struct counters *counters; /* in the summary; may be NULL */
    union {
        struct callback_record *next_batch; /* while spare */
        struct launch *launch;              /* for the run of a host node */
    };
};

/* Fetches both of its cache lines for writing. Takes NULL. */
static inline void callback_record_prefetch(const struct callback_record *record) {
    __builtin_prefetch(record, 1);
    __builtin_prefetch((const void *)((uintptr_t)record + offsetof(struct callback_record, since)),
                       1);
}

/* One thread's spare records. */
struct callback_pool_cache {
    struct callback_record *to_take, *given_back;
    unsigned given_count;
};

/* Returns a spare record, or NULL when out of memory. */
struct callback_record *callback_pool_take(struct callback_pool_cache *cache);

/* Makes a record spare again. `cache` may be NULL. */
void callback_pool_give_back(struct callback_pool_cache *cache, struct callback_record *record);

/* Visits every record there is, spare ones too, while other threads use them. */
void callback_pool_each(void (*visit)(const struct callback_record *record));
