/* All that a report says, whatever its format. The caller owns a result, and the result owns all it
 * points to. Strings from the traced program may hold any bytes. Built by one thread; once
 * finished, any may read it. */
#pragma once

#include "analysis/result/filter.h"
#include "analysis/result/finding.h"
#include "analysis/result/parts/latency_summary.h"
#include "analysis/result/threads/named_threads.h"
#include "model/model.h"

/* Why a user_data was not judged, as far as that matters to other conclusions. */
enum unjudged_reason {
    UNJUDGED_NO_BLOCK,  /* there was nothing to judge */
    UNJUDGED_UNWATCHED, /* a leak would have gone unseen */
    UNJUDGED_UNCLEAR,   /* it was watched, and that proves nothing */
    UNJUDGED_REASONS,
};

/* GROUPING_ASKED is that of --by. The other two are always kept, to find outliers, and each process
 * is in exactly one of them. */
enum {
    GROUPING_ASKED,
    GROUPING_RANKS,
    GROUPING_UNRANKED,
    GROUPINGS,
};

struct counted_reason {
    char *reason;
    uint64_t count;
};

struct process_summary {
    int pid;              /* 0 if unknown */
    int rank;             /* negative if it has none */
    char *program, *host; /* NULL if unknown */
    enum ending ending;
    int signal;
    uint64_t registered, rejected, fired;
    uint32_t sample;
    uint64_t estimated; /* registrations, with those that sampling left out */
    GHashTable
        *thread_names; /* by thread id; every name of a thread in the result is one of these */
};

enum outlier_measure {
    OUTLIER_LATENCY, /* the median of a row, as is the next */
    OUTLIER_RUN,
    OUTLIER_FINDING, /* the count of one */
};

/* A rank, or a process among those of one program, that is unlike its peers. */
struct outlier {
    const struct group *group;
    const struct origin *origin;
    enum outlier_measure measure;
    const char *kind; /* of the finding; else NULL */
    uint64_t value, median;
    guint peers; /* itself included */
};

/* What one line of a suppression file hid. */
struct suppression {
    const struct rule *rule; /* borrowed */
    uint64_t findings, count;
};

/* A site whose own user_data mostly went unwatched. What others passed cannot vouch for it. */
struct unwatched_site {
    const struct origin *origin; /* NULL if there is none */
    enum leak_gap gap;
    uint64_t count; /* registrations with that gap */
};

struct result {
    struct filter filter;
    struct totals totals; /* of the rows */
    struct {
        uint64_t judged;
        uint64_t gaps[LEAK_GAPS]; /* those not judged that may have leaked */
        struct unwatched_site worst_site;
        uint64_t unjudged[UNJUDGED_REASONS];
        GArray *not_judged; /* the same as struct counted_reason, most frequent first */
    } user_data;            /* one for each registration, accepted or not */
    struct latency_summary latency_summary;
    struct losses losses;
    bool incomplete;       /* events may be missing that nothing counted */
    bool is_summary;       /* of some process, only the tracer's summary was recorded */
    bool loss_explained;   /* a note from the recording says why */
    int64_t whole_from_ns; /* earlier events may be overwritten; NEVER if none were */
    struct grouping groupings[GROUPINGS];
    GArray *outliers;     /* struct outlier */
    uint64_t duration_ns; /* from the first event to the last */
    GPtrArray *rows;      /* struct row, the busiest first */
    GPtrArray *findings;  /* struct finding, the most severe first */
    GPtrArray *advice; /* struct finding; until the result is finished, these are in `findings` */
    GHashTable *findings_by_row; /* for result_findings_at() */
    GArray *processes;           /* struct process_summary */
    GArray *threads; /* struct named_thread: of the processes that still ran, at their last dump */
    GArray *not_judged;            /* struct counted_reason */
    GArray *untraced;              /* struct counted_reason; a count of 0 means unknown */
    GArray *suppressed;            /* struct suppression */
    GPtrArray *commands;           /* char *: what was recorded */
    GPtrArray *notes;              /* char *: sentences */
    GHashTable *noted;             /* the set of those that result_add_note() added */
    int64_t first_ns, last_ns;     /* reports give times since the first */
    struct symbolizer *symbolizer; /* owns every struct named_site */
    struct origins *origins;       /* of every site that registered a callback */
};

/* Why a trace lacks events. */
enum missing_events {
    MISSING_DISCARDED = 1,   /* the buffers were full, and LTTng counted the loss */
    MISSING_UNCOUNTED = 2,   /* the same, but it did not count all of it */
    MISSING_INCOMPLETE = 4,  /* the recording was cut short, paused or damaged */
    MISSING_OVERWRITTEN = 8, /* a flight recorder or a ring of files has wrapped */
};

/* What a report cannot vouch for. */
enum unchecked {
    UNCHECKED_LEAKS = 1, /* the watch was off, or most user_data, or most of a site's, not judged */
    UNCHECKED_EVENTS = 2,    /* some were lost or overwritten, or calls went untraced */
    UNCHECKED_CALLBACKS = 4, /* none was recorded */
    UNCHECKED_ALL = 7,
};

/* `wrappers` are the patterns of wrappers_new(). */
struct result *result_new(const char *const *wrappers);
void result_free(struct result *result);

/* Copies the sentence, unless it is NULL or there already. */
void result_add_note(struct result *result, const char *sentence);

/* The one definition of "lacks events": returns each enum missing_events that holds, or 0. */
unsigned result_lacks_events(const struct result *result);

/* Returns how many of the findings have that severity, without the consequences of hangs. */
uint64_t result_problems(const struct result *result, enum severity severity);

/* Returns each enum unchecked that holds, or 0. */
unsigned result_unchecked(const struct result *result);

/* Returns the name that JSON and the metrics give one of them. */
const char *unchecked_name(enum unchecked what);

/* Returns the main reason why most user_data went unchecked, or LEAK_GAPS if most was checked. */
enum leak_gap result_leak_gap(const struct result *result);

/* Returns why leaks went unchecked and what to do about it, in whole sentences. */
const char *explain_leak_gap(enum leak_gap gap);

/* The same for a result with UNCHECKED_LEAKS. The caller frees it. */
char *result_explain_leak_gap(const struct result *result);

/* Removes the findings that `goes` is true of, and lists the rest, in their order, by row, by
 * group and by hang. Until the first call those lists are empty. The consequences of a hang that
 * goes stand by themselves from then on. */
void result_sift_findings(struct result *result,
                          bool (*goes)(struct result *result, struct finding *finding));

/* Returns the struct finding of a row, the most severe first; none if `row` is NULL. For a part it
 * returns those of its row. */
const GPtrArray *result_findings_at(const struct result *result, const struct row *row);

/* Returns the count of one kind of finding at a row or a part, over all its causes. For a row
 * it counts within `group`, unless that is NULL. Returns 0 if `row` is NULL. */
uint64_t result_found_at(const struct result *result, const struct row *row, const char *kind,
                         const struct group *group);

/* Returns the memory that those findings own. A NULL `kind` stands for all. */
struct owned_memory result_owned_at(const struct result *result, const struct row *row,
                                    const char *kind, const struct group *group);

/* Says how to give every callback a GPU marker, in a sentence without its full stop. */
const char *cure_for_unmarked(const struct result *result);

/* Says how to lose fewer events, in a whole sentence. */
const char *cure_for_losses(const struct result *result);
