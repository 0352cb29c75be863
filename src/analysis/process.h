/* What the events of one process add up to. A callback is forgotten once it has returned, so memory
 * follows the sites and the callbacks still open. Nothing is named or judged here, as definitions
 * may come late. A process owns all it points to. One thread at a time. */
#pragma once

#include "analysis/event.h"
#include "analysis/histogram.h"
#include <glib.h>
#include <stdbool.h>

#define NEVER INT64_MIN

struct module {
    char *path;
    char *build_id;
};

struct address {
    uint32_t module;
    uint64_t offset;
};

struct tally {
    uint64_t registered, rejected, fired;
    struct histogram latency, run;
};

struct site {
    char *api; /* NULL until it is defined */
    struct address function;
    GArray *frames;       /* struct address */
    GHashTable *contexts; /* the set of ids that it registered in */
    struct tally tally;
    uint64_t fired_with_error;
    int error_status; /* the latest */
};

struct context {
    int device; /* -1 if unknown */
    bool failed;
    int status; /* that it failed with */
};

/* Accepted or running, and not yet returned. */
struct open_callback {
    uint64_t id;
    struct site *site;
    int64_t registered_ns, fired_ns; /* NEVER if not seen */
    uint32_t context;
    uint8_t kind;
};

enum ending {
    ENDING_UNKNOWN,
    ENDING_RUNNING,
    ENDING_EXITED,
    ENDING_EXITED_IMMEDIATELY,
    ENDING_KILLED,
};

struct process {
    uint32_t tag;
    int pid;
    char *program, *host;                   /* NULL until it is defined */
    GHashTable *modules, *sites, *contexts; /* by id */
    GHashTable *open;                       /* the set of struct open_callback */
    GHashTable *untraced;                   /* reason -> uint64_t * */
    int64_t first_ns, last_ns;
    bool has_heartbeat;
    uint32_t beat;
    bool skipped_beats;
    int64_t blind_until_ns; /* its events up to this time may be missing; NEVER if none are */
    enum ending ending;     /* from its own events, until ending_settle() */
    int signal;             /* 0 if none, or unknown */
};

struct process *process_new(uint32_t tag);
void process_free(struct process *process);

/* Events must come in the order of their times. */
void process_feed(struct process *process, const struct event *event);

/* NULL if the trace says nothing about that id. */
const struct module *process_module(const struct process *process, uint32_t id);
const struct context *process_context(const struct process *process, uint32_t id);

void tally_merge(struct tally *into, const struct tally *from);
void tally_clear(struct tally *tally);
