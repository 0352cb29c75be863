/* All that a report says, whatever its format. The caller owns a result, and the result owns all it
 * points to. Strings from the traced program may hold any bytes. Built by one thread; once
 * finished, any may read it. */
#pragma once

#include "analysis/delay/lateness.h"
#include "analysis/evidence.h"
#include "analysis/holders.h"
#include "analysis/model.h"
#include "analysis/recording.h"

/* The user objects of one row, in processes that were not seen to end. */
struct live_objects {
    struct commonest from;
    uint64_t count;
    GPtrArray *holders; /* struct holder_summary; NULL while the count is 0 */
};

struct row {
    struct commonest from;
    unsigned kinds; /* a bit for each enum callback_kind */
    struct tally tally;
    /* Of those registered or launched, and not seen to fire, each is in one of these. */
    uint64_t never_fired, pending, not_judged;
    GArray *devices; /* int, ascending */
    struct live_objects live;
};

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
};

struct finding_type {
    const char *kind;
    const char *cause; /* NULL where the kind has none */
    enum severity severity;
    const char *noun;    /* what it counts */
    const char *meaning; /* completes "3 callbacks ..." */
    const char *cure;
};

struct finding {
    const struct finding_type *type;
    struct commonest from;
    uint64_t count;
    int status;         /* the CUDA error behind it; 0 if none */
    GPtrArray *holders; /* struct holder_summary; NULL unless it is about user objects */
    struct evidence evidence;
    GArray *victims;     /* struct victim, the worst first; NULL unless it is blocks-others */
    struct stuck *stuck; /* NULL for any other kind */
    GPtrArray *calls; /* struct cuda_call; NULL unless it is about the calls that callbacks made */
};

struct counted_reason {
    char *reason;
    uint64_t count;
};

struct process_summary {
    int pid;              /* 0 if unknown */
    char *program, *host; /* NULL if unknown */
    enum ending ending;
    int signal;
    uint64_t registered, rejected, fired;
};

/* What one line of a suppression file hid. */
struct suppression {
    const struct rule *rule; /* borrowed */
    uint64_t findings, count;
};

struct result {
    struct {
        uint64_t registered, rejected, fired, never_fired, pending, not_judged;
    } totals; /* of the rows */
    struct {
        uint64_t judged;
        GArray *not_judged; /* struct counted_reason, the commonest first */
    } contexts;             /* one for each registration, accepted or not */
    struct lateness lateness;
    struct losses losses;
    bool incomplete;      /* events may be missing that nothing counted */
    uint64_t duration_ns; /* from the first event to the last */
    GPtrArray *rows;      /* struct row, the busiest first */
    GPtrArray *findings;  /* struct finding, the gravest first */
    GArray *processes;    /* struct process_summary */
    GArray *not_judged;   /* struct counted_reason */
    GArray *untraced;     /* struct counted_reason; a count of 0 means unknown */
    GArray *suppressed;   /* struct suppression */
    GPtrArray *commands;  /* char *: what was recorded */
    GPtrArray *notes;     /* char *: sentences */

    /* For building only. */
    struct namer *namer;
    GHashTable *rows_by_key, *findings_by_key;
    GHashTable *origins;                /* by struct site, of the process being added */
    GHashTable *cited, *cited_by_block; /* its loans in findings, and how many each block has */
    int64_t first_ns, last_ns;          /* reports give times since the first */
};

struct result *result_new(void);
void result_free(struct result *result);

/* Neither keeps its argument. A model must have been through ending_settle(). */
void result_add_recording(struct result *result, const struct recording *recording);
void result_add_model(struct result *result, const struct model *model);

/* Copies the sentence, unless it is there already. */
void result_note(struct result *result, const char *sentence);

/* Adds up, sorts, and explains an empty report. Call it once, last. */
void result_finish(struct result *result);

/* For findings, about a site of the process that is being added. */
const struct origin *result_origin(struct result *result, const struct site *site);
struct row *result_row(struct result *result, const struct site *site);
struct finding *result_accuse(struct result *result, const struct site *site,
                              const struct finding_type *type, uint64_t count);
void result_withhold(struct result *result, const struct site *site, const char *reason);
/* Like result_withhold(), for a callback that its row already counts as fired. */
void result_doubt(struct result *result, const char *reason);
/* The caller owns it. `callback` made the call, and is NULL if a thread of the program did. */
struct cuda_call *result_call(struct result *result, const struct process *process,
                              const struct site *call, const struct site *callback);
void result_pass_over(struct result *result, const char *reason, uint64_t contexts);

const char *severity_name(enum severity severity);

/* As reports spell it; NULL if it is unknown. */
const char *row_kind_name(const struct row *row);
