#include "analysis/result/parts/watch_state.h"

#include "model/heap/heap_blocks.h"
#include "protocol/format.h"

bool watch_state_was_on(const struct process *process) {
    const uint64_t *unwatched = process->heap->unwatched;
    uint64_t off = 0, on = unwatched[HEAP_ON_STACK] + unwatched[HEAP_STATIC] +
                           unwatched[HEAP_NOT_SEEN] + unwatched[HEAP_WATCH_FULL] +
                           unwatched[HEAP_DOUBTED] + unwatched[HEAP_MISSED];
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, process->sites);
    for (void *value; g_hash_table_iter_next(&sites, NULL, &value);) {
        const struct site *site = value;
        on += site->heap.watched;
        off += site->heap.gaps[GAP_WATCH_OFF];
    }
    return on > off;
}

enum leak_gap watch_state_gap(const struct site *site, bool was_on) {
    struct site_heap heap = site->heap;
    if (was_on)
        heap.gaps[GAP_WATCH_OFF] = 0;
    return site_heap_gap(&heap);
}
