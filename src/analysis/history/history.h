/* How a trace went over time, in bounded memory, for the formats that draw it. A process owns its
 * chronicle, and the result its history, whose origins are the namer's. One thread at a time. */
#pragma once

#include "analysis/delay/lateness.h"
#include "analysis/history/series.h"

struct scene_run {
    const struct origin *origin; /* NULL if the report has no row for it */
    uint64_t thread;
    int64_t start_ns, end_ns;
};

/* What the threads of a process ran around one of its slowest firings. */
struct scene {
    struct late_firing firing;
    GArray *runs;                    /* struct scene_run */
    int64_t known_from, known_until; /* runs outside these times may be missing */
};

struct history {
    struct series series;
    GArray *scenes; /* struct scene, the slowest first */
};

struct chronicle *chronicle_new(void);
void chronicle_free(struct chronicle *chronicle);

/* Just before the process, which has a chronicle, is fed that event. */
void chronicle_observe(struct process *process, const struct event *event);

/* While that process is being added to the result. Does nothing if it has no chronicle. */
void history_add(struct result *result, const struct process *process);
void history_free(struct history *history);
