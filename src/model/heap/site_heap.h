/* What the user_data of one site's registrations was, and how its blocks were freed. The struct
 * starts zeroed, and owns nothing. One thread at a time. */
#pragma once

#include "trace/event.h"
#include <stdbool.h>

/* Why a leak of some user_data would have gone unseen. */
enum leak_gap {
    GAP_SUMMARY,
    GAP_WATCH_OFF,
    GAP_OTHER_ALLOCATOR,
    GAP_PYTHON,
    GAP_NOT_SEEN,
    GAP_WATCH_FULL,
    GAP_PAUSED,
    /* The rest are about watched blocks, and are known only at the end. */
    GAP_MISSING_EVENTS,
    GAP_NO_EXIT,
    GAP_NO_SCAN,
    LEAK_GAPS,
};

#define RECENT_FREES 4
#define MANY_ADDRESSES 16

struct site_heap {
    uint64_t watched;         /* registrations whose user_data lay in a watched block */
    uint64_t gaps[LEAK_GAPS]; /* registrations whose user_data may own memory, and did not */
    uint64_t last_unwatched;  /* the user_data of the latest that had no watched block */
    uint64_t from_pause;      /* user_data missed in a pause; repeats in a row count once */

    /* Of the user_data that had a gap: the latest, and the first few that differ. */
    struct {
        uint64_t last, distinct[MANY_ADDRESSES];
        unsigned count;
    } addresses;

    bool frees;               /* some block that was registered here has been freed */
    uint64_t slowest_free_ns; /* from the end of a registration to the free of its block */
    uint64_t single_frees;    /* of blocks that had one accepted registration */
    uint64_t freed_serials[RECENT_FREES]; /* of the latest of those blocks */

    /* Counts of its user_data below 4 GiB, by which site_heap_is_integer() decides. */
    struct {
        uint64_t regular, irregular, strays;
        uint64_t last_offset;
    } low;
};

/* Counts a `register` event. `revision` is that of the tracer that wrote it. */
void site_heap_count(struct site_heap *heap, const struct event *event, uint32_t revision);

/* Returns whether this user_data of the site is an integer, though it may lie in a block. */
bool site_heap_is_integer(const struct site_heap *heap, uint64_t user_data);

/* Returns why most of its user_data that may own memory is not watched, or LEAK_GAPS if it is. */
enum leak_gap site_heap_gap(const struct site_heap *heap);

/* Returns whether its gaps lie at too many addresses to be those of a few long-lived objects. */
bool site_heap_could_pile_up(const struct site_heap *heap);

/* As site_heap_gap(), for any counts of gaps, beside `judged` registrations that had none. */
enum leak_gap main_leak_gap(const uint64_t gaps[LEAK_GAPS], uint64_t judged);
