/* The memory of the summary, which the tracer keeps whether or not a session records. It is one
 * mapping, made at the first registration and never freed, and only the parts in use are touched.
 *
 * The program's threads add to it with no lock. The heartbeat thread takes each figure out by an
 * atomic exchange or as a difference when a slice ends, so every callback is counted in exactly one
 * slice. */
#pragma once

#include "protocol/summary.h"
#include "tracepoints/fields.h"
#include "tracer/core/intern.h"
#include <stdatomic.h>

#define MAX_COUNTERS 2048
#define MAX_OCTAVES 24576
#define MAX_OCCURRENCES 1024
#define MAX_CALLBACK_THREADS 128
#define HISTORY_BYTES (9 << 19)

#define KNOWN_STREAMS 64 /* each has a bit in a slow_run */
#define KEPT_SLOW_RUNS 16
#define SLOWEST_FIRINGS 3

/* A sum to which one thread, its owner, adds without a locked instruction. So it
 * only grows, and the heartbeat thread keeps how much of it earlier slices have had. */
struct tally {
    _Atomic uint64_t of_owner, of_others;
    uint64_t taken;
};

struct extremes {
    struct tally sum;
    _Atomic uint64_t max;
    _Atomic uint64_t inverted_min; /* so that it starts as 0 */
};

/* The figures of one site in one context. Registrations and firings have their own cache lines. */
struct counters {
    _Alignas(64) _Atomic uint32_t site;
    _Atomic uint16_t context;
    _Atomic uint16_t next; /* of the same site; 0 if there is none */
    _Atomic uint8_t kinds;
    _Atomic uint32_t launched;
    struct tally registered;
    const struct thread *_Atomic registrant; /* the first, which owns that */
    uint64_t last_written;                   /* a fingerprint, for the heartbeat thread alone */

    _Alignas(64) struct tally fired;
    const struct thread *_Atomic owner; /* the first that ran one of its callbacks */
    _Atomic int32_t thread;
    struct extremes extremes[MEASURES];
    _Atomic uint16_t octaves[MEASURES][OCTAVES]; /* 0 until it has had a value */
};

struct octave {
    _Alignas(64) _Atomic uint32_t counts[OCTAVE_BUCKETS];
};

/* What is counted. See the `occurrence` event. */
struct occurrence_key {
    const struct counters *of;
    uint32_t kind, other_site;
    int32_t status;
    char type[68];
};

enum occurrence_state {
    OCCURRENCE_FREE,
    OCCURRENCE_BEING_FILLED,
    OCCURRENCE_IN_USE,
};

struct occurrence {
    _Atomic int state;
    struct occurrence_key key;
    _Atomic uint64_t count, ns;
};

/* What a thread that runs the callbacks of streams has run lately. Only that thread writes it. */
struct callback_thread {
    _Alignas(64) uint64_t last_end;
    uint64_t busy_since; /* the end of its last long pause */
    uint64_t passed;     /* no callback that is still waiting was likely ready before this */
    uint64_t last_slow_end;
    uint32_t last_site;
    unsigned slow_run_count;
    /* `version` is odd while `slowest` changes. The heartbeat thread sets `taken` to the version
     * that it has put in a closed slice, and the list then starts again. */
    _Atomic uint32_t version, taken;
    struct known_stream_end {
        uintptr_t stream;
        uint64_t end; /* of its latest run */
    } streams[KNOWN_STREAMS];
    struct slow_run {
        uint64_t from, to;
        uint64_t stopped; /* a bit for each of `streams` that it made stand still */
        uintptr_t stream;
        uint32_t site;
    } slow_runs[KEPT_SLOW_RUNS];
    struct slow_firing_fields slowest[SLOWEST_FIRINGS + 1]; /* the last has the longest run */
};

struct summary_tables {
    _Atomic unsigned last_counters, last_octave, held_up_count, callback_thread_count;
    _Atomic uint16_t by_site[INTERN_LIMIT + 1]; /* the first of its counters; 0 if it has none */
    struct counters counters[MAX_COUNTERS];     /* the first has all that lack their own */
    struct octave octaves[MAX_OCTAVES];         /* the first is unused */
    struct occurrence occurrences[MAX_OCCURRENCES];
    struct callback_thread callback_threads[MAX_CALLBACK_THREADS];

    /* The rest is the heartbeat thread's alone. */
    struct backlog_fields backlog[MAX_COUNTERS][2]; /* the second is of the stalled */
    char history[HISTORY_BYTES];
};

_Static_assert(sizeof(struct summary_tables) <= 8 << 20, "the manual promises 8 MiB");

/* See the `slice` event. */
extern _Atomic unsigned summary_lacks;

/* Notes that there was no room for something, which is an enum summary_lack. */
static inline void summary_note_lack(unsigned lack) {
    if (!(atomic_load_explicit(&summary_lacks, memory_order_relaxed) & lack))
        summary_lacks |= lack;
}

/* NULL until the first registration, and for good if there was no memory then. */
extern struct summary_tables *_Atomic summary_tables;

/* Tries once to map them, and returns them or NULL. Not for the heartbeat thread. */
struct summary_tables *summary_tables_map(void);

/* Adds one to a count that must stay below `limit`, and returns the new one; 0 if it is there. */
unsigned summary_tables_claim(_Atomic unsigned *count, unsigned limit);
