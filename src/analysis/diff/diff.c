#include "analysis/diff/diff.h"

#include "analysis/diff/finding_change.h"
#include "analysis/result/finding_kinds.h"
#include "base/compare.h"

#include <math.h>

/* Smaller changes are noise from scheduling and caches, even between runs of one program. */
#define MIN_LATENCY_NS 100000
#define MIN_RUN_NS 10000
#define MIN_GIL_WAIT_NS 1000000
/* How long a busy machine may keep the callback thread from a CPU. */
#define STALL_NS 50000000

/* A change in more parts than this is told for their row. */
#define MAX_CHANGED_PARTS 8
#define PLAINLY_SLOW_NS 5000000

const struct origin *change_origin(const struct change *change) {
    if (change->finding && !finding_has_callback(change->finding))
        return change->finding->origin;
    return row_origin(change->rows.new ? change->rows.new : change->rows.old);
}

static struct change compare_durations(const struct diff *diff, const char *measure,
                                       const struct histogram *old, const struct histogram *new,
                                       uint64_t min_ns) {
    struct min_effect effect = {diff->threshold_percent, min_ns};
    return (struct change){.measure = measure,
                           .shift = shift_between(old, new, effect),
                           .old.count = old->count,
                           .new.count = new->count};
}

static void add_duration_change(struct diff *diff, struct change change) {
    static const enum change_kind kinds[] = {[TREND_TOO_FEW] = CHANGE_TOO_FEW,
                                             [TREND_SLOWER] = CHANGE_SLOWER,
                                             [TREND_FASTER] = CHANGE_FASTER};
    enum trend trend = change.shift.trend;
    if (trend != TREND_UNMEASURED && trend != TREND_SAME)
        g_array_append_val(diff->changes[change.reason ? CHANGE_NOT_JUDGED : kinds[trend]], change);
}

static bool is_one_burst(const struct stats *stats) {
    return stats->burst.largest * MIN_SAMPLES > stats->latency.count;
}

static struct change compare_latencies(const struct diff *diff, const struct stats *old,
                                       const struct stats *new) {
    struct change change =
        compare_durations(diff, "latency", &old->latency, &new->latency, MIN_LATENCY_NS);
    if (!is_one_burst(old) && !is_one_burst(new))
        return change;
    struct change beyond_stall =
        compare_durations(diff, "latency", &old->latency, &new->latency, STALL_NS);
    if (beyond_stall.shift.trend != TREND_SAME)
        return beyond_stall;
    change.reason = "many waited together, so one stall of the machine could explain it";
    return change;
}

static struct change compare_runs(const struct diff *diff, const struct stats *old,
                                  const struct stats *new) {
    return compare_durations(diff, "run", &old->run, &new->run, MIN_RUN_NS);
}

/* That there are too few runs to compare is told once, for the run time. */
static struct change compare_gil_waits(const struct diff *diff, const struct stats *old,
                                       const struct stats *new) {
    struct change change =
        compare_durations(diff, "gil_wait", &old->gil_wait, &new->gil_wait, MIN_GIL_WAIT_NS);
    if (change.shift.trend == TREND_TOO_FEW)
        change.shift.trend = TREND_UNMEASURED;
    return change;
}

typedef struct change comparison(const struct diff *diff, const struct stats *old,
                                 const struct stats *new);

static bool is_shown(const struct change *change) {
    return !change->reason &&
           (change->shift.trend == TREND_SLOWER || change->shift.trend == TREND_FASTER);
}

/* Tells of the parts that changed, or else of the row: if none did, or if they changed together. */
static void compare_times(struct diff *diff, struct row_pair rows, const GArray *parts,
                          comparison *compare) {
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(struct change));
    guint matched = 0;
    for (guint i = 0; i < parts->len; i++) {
        struct row_pair pair = g_array_index(parts, struct row_pair, i);
        if (!pair.old || !pair.new)
            continue;
        matched++;
        struct change change = compare(diff, &pair.old->stats, &pair.new->stats);
        change.rows = pair;
        if (is_shown(&change))
            g_array_append_val(changed, change);
    }
    struct change whole = compare(diff, &rows.old->stats, &rows.new->stats);
    whole.rows = rows;
    bool together =
        changed->len > MAX_CHANGED_PARTS || (changed->len > 1 && changed->len == matched);
    if (!changed->len || (together && is_shown(&whole))) {
        add_duration_change(diff, whole);
        return;
    }
    for (guint i = 0; i < changed->len; i++)
        add_duration_change(diff, g_array_index(changed, struct change, i));
}

/* Returns the shift that may explain a finding. A few runs show one if all were quick and now all
 * are slow. */
static struct shift run_shift(const struct diff *diff, struct row_pair rows) {
    if (!rows.old || !rows.new)
        return (struct shift){0};
    const struct stats *old = &rows.old->stats, *new = &rows.new->stats;
    struct shift shift = compare_runs(diff, old, new).shift;
    if (shift.trend == TREND_TOO_FEW && old->run.count && old->run.max < SLOW_NS &&
        new->run.count > 1 && new->run.min >= PLAINLY_SLOW_NS)
        shift.trend = TREND_SLOWER;
    return shift.trend == TREND_SAME ? compare_gil_waits(diff, old, new).shift : shift;
}

struct runs {
    const struct result *old, *new;
};

static struct share share_of(const struct result *result, const struct row *row, const char *kind) {
    return (struct share){result_found_at(result, row, kind, NULL), row ? row_calls(row) : 0};
}

/* Returns the most severe finding of that kind at a row or a part, or NULL. */
static const struct finding *finding_at(const struct result *result, const struct row *row,
                                        const char *kind) {
    const GPtrArray *findings = result_findings_at(result, row);
    for (guint i = 0; row && i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (g_str_equal(finding->type->kind, kind) &&
            (!row->origin || row->origin == finding->origin))
            return finding;
    }
    return NULL;
}

static void compare_finding(struct diff *diff, struct runs runs, struct row_pair rows,
                            const char *kind) {
    const struct finding *finding = finding_at(runs.new, rows.new, kind);
    if (!finding)
        finding = finding_at(runs.old, rows.old, kind);
    if (!finding)
        return;
    struct change change = {rows, .shift = run_shift(diff, rows), .finding = finding,
                            .old = share_of(runs.old, rows.old, kind),
                            .new = share_of(runs.new, rows.new, kind)};
    change.old_owned = result_owned_at(runs.old, rows.old, kind, NULL);
    change.new_owned = result_owned_at(runs.new, rows.new, kind, NULL);
    enum change_kind outcome = classify_finding_change(&change, runs.new, diff->threshold_percent);
    g_array_append_val(diff->changes[outcome], change);
}

static bool is_of_whole_row(const struct result *result, const struct row *row, const char *kind) {
    const GPtrArray *findings = result_findings_at(result, row);
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (g_str_equal(finding->type->kind, kind) && origin_is_whole(finding->origin))
            return true;
    }
    return false;
}

static void compare_findings(struct diff *diff, struct runs runs, struct row_pair rows,
                             const GArray *parts) {
    for (size_t k = 0; kind_at(k); k++) {
        const char *kind = kind_at(k);
        if (!parts->len || is_of_whole_row(runs.old, rows.old, kind) ||
            is_of_whole_row(runs.new, rows.new, kind)) {
            compare_finding(diff, runs, rows, kind);
            continue;
        }
        for (guint i = 0; i < parts->len; i++)
            compare_finding(diff, runs, g_array_index(parts, struct row_pair, i), kind);
    }
}

/* Returns whether only one run has it. */
static bool add_if_unmatched(struct diff *diff, struct row_pair rows) {
    if (rows.old && rows.new)
        return false;
    struct change change = {.rows = rows};
    g_array_append_val(diff->changes[rows.new ? CHANGE_CAME : CHANGE_WENT], change);
    return true;
}

static bool has_parts(const struct row *row) {
    return row && row->parts->len > 1;
}

static void compare_rows(struct diff *diff, struct runs runs, struct row_pair rows) {
    g_autoptr(GArray) parts = has_parts(rows.old) || has_parts(rows.new)
                                  ? match_parts(rows)
                                  : g_array_new(FALSE, FALSE, sizeof(struct row_pair));
    compare_findings(diff, runs, rows, parts);
    if (add_if_unmatched(diff, rows))
        return;
    diff->matched++;
    for (guint i = 0; i < parts->len; i++)
        add_if_unmatched(diff, g_array_index(parts, struct row_pair, i));
    compare_times(diff, rows, parts, compare_latencies);
    compare_times(diff, rows, parts, compare_runs);
    compare_times(diff, rows, parts, compare_gil_waits);
}

/* Counts the crashes that are in no row, and gives one of their findings if there is any. */
static struct share rowless_crashes(const struct result *result, const struct finding **example) {
    struct share share = {.of = result->processes->len};
    for (guint i = result->findings->len; i-- > 0;) {
        const struct finding *finding = result->findings->pdata[i];
        if (!finding_has_callback(finding)) {
            share.count += finding->count;
            *example = finding;
        }
    }
    return share;
}

static void compare_rowless_crashes(struct diff *diff, struct runs runs) {
    struct change change = {0};
    change.old = rowless_crashes(runs.old, &change.finding);
    change.new = rowless_crashes(runs.new, &change.finding);
    if (!change.finding)
        return;
    enum change_kind outcome = change.old.count ? CHANGE_PERSISTS : CHANGE_NEW_FINDING;
    if (!change.new.count) {
        change.reason = result_lacks_events(runs.new) ? "the new trace lacks events" : NULL;
        outcome = change.reason ? CHANGE_NOT_JUDGED : CHANGE_CURED;
    }
    g_array_append_val(diff->changes[outcome], change);
}

static double size_of(const struct change *change) {
    if (change->finding)
        return (double)MAX(change->old.count, change->new.count);
    return fabs((double)change->shift.new_ns - (double)change->shift.old_ns);
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    int order = a->finding && b->finding ? (int)a->finding->severity - (int)b->finding->severity
                                         : !a->finding - !b->finding;
    if (!order)
        order = DESCENDING(size_of(a), size_of(b));
    if (!order)
        order = compare_named_sites(change_origin(a)->named, change_origin(b)->named);
    return order ? order : origin_compare(change_origin(a), change_origin(b));
}

static void note(struct diff *diff, bool holds, const char *sentence) {
    if (holds)
        g_ptr_array_add(diff->notes, g_strdup(sentence));
}

static void note_leak_gaps(struct diff *diff, const struct result *old, const struct result *new) {
    note(diff, result_unchecked(old) & UNCHECKED_LEAKS && !(diff->unchecked & UNCHECKED_LEAKS),
         "The old run did not check leaks: a new one may have been there.");
    if (diff->unchecked & UNCHECKED_LEAKS) {
        g_autofree char *why = result_explain_leak_gap(new);
        g_ptr_array_add(diff->notes,
                        g_strconcat("A leak in the new run could have gone unseen. ", why, NULL));
    }
}

struct diff *diff_new(const struct result *old, const struct result *new,
                      double threshold_percent) {
    struct diff *diff = g_new(struct diff, 1);
    *diff = (struct diff){threshold_percent, .unchecked = result_unchecked(new),
                          .notes = g_ptr_array_new_with_free_func(g_free)};
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        diff->changes[kind] = g_array_new(FALSE, FALSE, sizeof(struct change));
    g_autoptr(GArray) pairs = match_rows(old->rows, new->rows);
    bool has_nameless = false;
    for (guint i = 0; i < pairs->len; i++) {
        struct row_pair rows = g_array_index(pairs, struct row_pair, i);
        compare_rows(diff, (struct runs){old, new}, rows);
        if (!rows.old || !rows.new)
            has_nameless |= row_is_nameless(rows.old ? rows.old : rows.new);
    }
    compare_rowless_crashes(diff, (struct runs){old, new});
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        g_array_sort(diff->changes[kind], compare_changes);
    note(diff, !diff->matched, "No row is in both traces, so no duration was compared.");
    note(diff, result_lacks_events(old),
         "The old trace lacks events: a new finding may have been there.");
    note(diff, result_lacks_events(new), "The new trace lacks events, so nothing is called cured.");
    note(diff, new->untraced->len, "Some calls of the new run went untraced; its report says why.");
    note_leak_gaps(diff, old, new);
    note(diff, has_nameless,
         "Stripped code matches only the same build id. Give its debug files with --symbols.");
    return diff;
}

void diff_free(struct diff *diff) {
    for (int kind = 0; kind < CHANGE_KINDS; kind++)
        g_array_unref(diff->changes[kind]);
    g_ptr_array_unref(diff->notes);
    g_free(diff);
}
