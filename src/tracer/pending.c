#include "tracer/pending.h"

#include <pthread.h>
#include <stdlib.h>

#define BATCH 64

/* From malloc and reachable from here, so that a leak checker in the program still sees the
 * user_data of pending callbacks, and sees no leak of ours. */
struct slab {
    struct slab *next;
    struct pending records[BATCH];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slab *slabs;
static struct pending *batches;

static void share(struct pending *batch) {
    if (!batch)
        return;
    pthread_mutex_lock(&lock);
    batch->next_batch = batches;
    batches = batch;
    pthread_mutex_unlock(&lock);
}

static struct pending *new_batch(void) {
    struct slab *slab = calloc(1, sizeof *slab);
    if (!slab)
        return NULL;
    for (int i = 0; i + 1 < BATCH; i++)
        slab->records[i].next = &slab->records[i + 1];
    pthread_mutex_lock(&lock);
    slab->next = slabs;
    slabs = slab;
    pthread_mutex_unlock(&lock);
    return slab->records;
}

static struct pending *fetch_batch(void) {
    pthread_mutex_lock(&lock);
    struct pending *batch = batches;
    if (batch)
        batches = batch->next_batch;
    pthread_mutex_unlock(&lock);
    return batch ? batch : new_batch();
}

struct pending *pending_take(struct pending_cache *cache) {
    struct pending *pending = cache->to_take ? cache->to_take : fetch_batch();
    if (pending)
        cache->to_take = pending->next;
    return pending;
}

static void share_given(struct pending_cache *cache) {
    share(cache->given_back);
    cache->given_back = NULL;
    cache->given_count = 0;
}

void pending_give_back(struct pending_cache *cache, struct pending *pending) {
    atomic_store_explicit(&pending->waiting_id, 0, memory_order_relaxed);
    /* A stale pointer would hide the program's leak from its own leak checker. */
    pending->argument = pending->facts.user_data = NULL;
    pending->next = cache ? cache->given_back : NULL;
    if (!cache) {
        share(pending);
        return;
    }
    cache->given_back = pending;
    if (++cache->given_count == BATCH)
        share_given(cache);
}

void pending_cache_release(struct pending_cache *cache) {
    share_given(cache);
    share(cache->to_take);
    cache->to_take = NULL;
}

void pending_each(void (*visit)(const struct pending *)) {
    pthread_mutex_lock(&lock);
    const struct slab *slab = slabs;
    pthread_mutex_unlock(&lock);
    for (; slab; slab = slab->next)
        for (int i = 0; i < BATCH; i++)
            visit(&slab->records[i]);
}
