#include "tracer/thread/callback_pool.h"

#include "tracer/core/compiler.h"
#include "tracer/core/lock.h"
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define BATCH 64
#define CACHE_LINE 64

_Static_assert(offsetof(struct callback_record, registration.stream) <= CACHE_LINE,
               "see struct pending");

/* From malloc and reachable from here, so that a leak checker in the program still sees the
 * user_data of pending callbacks, and sees no leak of ours. */
struct slab {
    struct {
        _Alignas(2 * CACHE_LINE) struct callback_record record; /* fetched as a pair */
    } slots[BATCH];
    struct slab *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slab *_Atomic slabs;
static struct callback_record *batches;

COLD static void share(struct callback_record *batch) {
    if (!batch || !lock_take(&lock))
        return;
    batch->next_batch = batches;
    batches = batch;
    pthread_mutex_unlock(&lock);
}

static struct callback_record *new_batch(void) {
    struct slab *slab = aligned_alloc(_Alignof(struct slab), sizeof *slab);
    if (!slab)
        return NULL;
    memset(slab, 0, sizeof *slab);
    for (int i = 0; i + 1 < BATCH; i++)
        slab->slots[i].record.next = &slab->slots[i + 1].record;
    while (!atomic_compare_exchange_weak(&slabs, &slab->next, slab))
        continue;
    return &slab->slots[0].record;
}

COLD static struct callback_record *fetch_batch(void) {
    if (!lock_take(&lock))
        return NULL;
    struct callback_record *batch = batches;
    if (batch)
        batches = batch->next_batch;
    pthread_mutex_unlock(&lock);
    return batch ? batch : new_batch();
}

struct callback_record *callback_pool_take(struct callback_pool_cache *cache) {
    struct callback_record *record = cache->to_take ? cache->to_take : fetch_batch();
    if (UNLIKELY(!record))
        return NULL;
    cache->to_take = record->next;
    callback_record_prefetch(record->next); /* the callback thread had it last */
    return record;
}

static void share_given(struct callback_pool_cache *cache) {
    share(cache->given_back);
    cache->given_back = NULL;
    cache->given_count = 0;
}

void callback_pool_give_back(struct callback_pool_cache *cache, struct callback_record *record) {
    atomic_store_explicit(&record->pending_id, 0, memory_order_relaxed);
    /* A stale pointer would hide the program's leak from a leak checker, and from our scan. The
     * memory of a launch may become a block of the program's. */
    record->launch = NULL;
    record->argument = record->registration.user_data = NULL;
    record->next = cache ? cache->given_back : NULL;
    if (!cache) {
        share(record);
        return;
    }
    cache->given_back = record;
    if (++cache->given_count == BATCH)
        share_given(cache);
}

void callback_pool_each(void (*visit)(const struct callback_record *)) {
    for (const struct slab *slab = slabs; slab; slab = slab->next)
        for (int i = 0; i < BATCH; i++)
            visit(&slab->slots[i].record);
}
