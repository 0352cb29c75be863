/* Tracks the heap blocks that a process passed as user_data, from their first registration to their
 * free. A block is forgotten once it is freed and its callbacks are over, unless one of them ran
 * after the free. struct heap_blocks owns the blocks and their uses. One thread at a time. */
#pragma once

#include "model/process.h"
#include "protocol/format.h"

/* Counts every enum heap_class that only a newer cbtrace knows. */
#define HEAP_UNKNOWN_CLASS (HEAP_MISSED + 1)

/* One registration's use of a block. */
struct block_use {
    struct block *block;
    struct site *site;
    struct stream_stats *per_stream; /* may be NULL */
    uint64_t pointer;                /* its user_data */
    int64_t registered_ns;
    int64_t over_ns;  /* when its last user ended; NEVER until then */
    uint64_t replays; /* runs after the first that began after the free */
    uint32_t users;   /* counts the open callback, or the host node and its open runs */
    bool of_node, rejected, ran;
    bool misused; /* some run began after the free */
};

/* What a block alone leads to. */
struct owned {
    uint64_t bytes[OWNED_KINDS];
    unsigned flags; /* enum owned_flag */
};

struct block {
    uint64_t id;
    uint64_t start, size;
    uint64_t uses;                /* registrations so far */
    uint64_t kept;                /* uses that are not over, or are misused */
    const struct site *free_site; /* NULL if no stack was taken */
    uint64_t serial;              /* how many registrations the process had made before its first */
    bool freed, shared;
    uint8_t reach;          /* enum block_reach, by the latest scan that had it */
    struct owned *owned;    /* the same; NULL if none had it, or it is freed */
    struct block_use first; /* inline, as most blocks have only one use */
    GList link;
};

struct heap_blocks {
    GQueue blocks;          /* struct block: all that are not forgotten, the oldest first */
    GHashTable *by_id;      /* the set of those not freed */
    GTree *by_address;      /* the same, but of two that overlap only the later */
    GHashTable *extra_uses; /* the set of struct block_use that are not their block's first */
    GPtrArray *misused;     /* struct block_use */
    uint64_t freed_uses;    /* registrations of forgotten blocks that were not shared */
    uint64_t shared_uses;   /* registrations of forgotten shared blocks */
    uint64_t stray_frees;   /* of blocks whose registration is not in the trace */
    uint64_t unreleased_bytes;
    uint64_t registrations;
    enum scan_outcome scan;                     /* of the latest; SCAN_DONE if there was none */
    uint64_t unwatched[HEAP_UNKNOWN_CLASS + 1]; /* registrations without a block, by class */
};

enum block_state {
    BLOCK_SHARED, /* several registrations used it, so none of them owns it */
    BLOCK_FREED,
    BLOCK_INTEGER,  /* the user_data was an integer that fell into it by chance */
    BLOCK_IN_DOUBT, /* missing events could explain whatever it looks like */
    BLOCK_IN_USE,
    BLOCK_NOT_FREED, /* although its one registration is over */
};

static inline bool block_use_is_integer(const struct block_use *use) {
    return site_heap_is_integer(&use->site->heap, use->pointer);
}

/* Returns whether a misused use is known to be a first run, and no replay. Where events are
 * missing, the run that was seen may not have been the node's first. */
static inline bool block_use_is_first_run(const struct process *process,
                                          const struct block_use *use) {
    return !use->replays && !(use->of_node && use->registered_ns <= process->missing_until_ns);
}

/* Older tracers make no scan for pointers, and none is made under a sanitizer. */
static inline bool process_can_scan(const struct process *process) {
    return process->revision && process->heap->scan != SCAN_SANITIZED;
}

/* The one definition of "not freed", for reports and the live view. */
enum block_state block_state(const struct process *process, const struct block *block);

struct heap_blocks *heap_blocks_new(void);
void heap_blocks_free(struct heap_blocks *heap);

/* Starts a use for a `register` event, with one user. Returns NULL if user_data is not in a watched
 * block. */
struct block_use *block_use_begin(struct process *process, struct site *site,
                                  const struct event *event);

/* Records that a run begins, which is a misuse if the block is freed. Here and below, `use` may be
 * NULL. */
void block_use_run(struct heap_blocks *heap, struct block_use *use);

/* Records a run whose `fire` is missing. That is no misuse, as it may have begun before the
 * free. */
void block_use_ran_unseen(struct block_use *use);

/* Drops one user. The caller must not touch `use` again, as it may be freed. */
void block_use_end(struct heap_blocks *heap, struct block_use *use, int64_t now_ns);

/* These bound the memory of a live view. The first forgets a block whose `kept` is 0. The second
 * forgets the misused uses that are over. */
void heap_blocks_drop(struct heap_blocks *heap, struct block *block);
void heap_blocks_drop_misused(struct heap_blocks *heap);
