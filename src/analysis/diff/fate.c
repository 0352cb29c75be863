#include "analysis/diff/fate.h"

#include <math.h>

#define STANDARD_ERRORS 3

bool lacks_events(const struct result *result) {
    return result->losses.events || result->incomplete || result->whole_from_ns != NEVER;
}

/* At an unchanged rate, the two counts would split as the registrations do. */
static bool grew(struct share old, struct share new, double threshold_percent) {
    double all = (double)old.count + (double)new.count;
    double weight = (double)new.of *(1 + threshold_percent / 100);
    double part = weight / (weight + (double)old.of);
    return new.count != old.count &&
           (double)new.count - all *part > STANDARD_ERRORS *sqrt(all * part * (1 - part));
}

static bool is_about_heap(const char *kind) {
    return strstr(kind, "free") || g_str_equal(kind, "growing");
}

static bool heap_went_unjudged(const struct result *result) {
    static const char *const blind[] = {"heap watch off", "heap watch full",
                                        "from another allocator",
                                        "not yet freed, with no normal exit", NULL};
    const GArray *reasons = result->contexts.not_judged;
    for (guint i = 0; i < reasons->len; i++)
        if (g_strv_contains(blind, g_array_index(reasons, struct counted_reason, i).reason))
            return true;
    return false;
}

/* Why a finding's absence from the new run proves nothing; NULL if it is cured. */
static const char *doubt_of_cure(const struct change *change, const struct result *new) {
    const struct row *row = change->rows.new;
    const char *kind = change->finding->kind;
    if (lacks_events(new))
        return "the new trace lacks events";
    if (!row)
        return row_is_nameless(change->rows.old) ? "stripped code matches only its own build"
                                                 : "the new run did not use this site";
    if (is_about_heap(kind) && heap_went_unjudged(new))
        return "the new run's heap was not watched to a normal exit";
    if (g_str_has_prefix(kind, "never-") && (row->pending || row->not_judged || row->live.count))
        return "the new trace does not show how its callbacks ended";
    if ((double)change->old.count * (double)change->new.of * 2 < (double)change->old.of)
        return "the new run is too short to show it";
    return NULL;
}

enum change_kind fate_of(struct change *change, const struct result *new,
                         double threshold_percent) {
    bool in_both = change->old.count && change->new.count;
    enum change_kind fate = change->new.count ? CHANGE_NEW_FINDING : CHANGE_CURED;
    if (in_both)
        fate = grew(change->old, change->new, threshold_percent) ? CHANGE_GREW : CHANGE_PERSISTS;
    if (fate == CHANGE_CURED)
        change->doubt = doubt_of_cure(change, new);
    /* Whether two streams meet on the callback thread is the scheduler's luck. */
    if (!change->doubt && g_str_equal(change->finding->kind, "blocks-others") &&
        change->shift.trend != (fate == CHANGE_CURED ? TREND_FASTER : TREND_SLOWER)) {
        if (in_both)
            return CHANGE_PERSISTS;
        if (change->rows.old)
            change->doubt = "it depends on timing, and the run time shows no such change";
    }
    return change->doubt ? CHANGE_NOT_JUDGED : fate;
}
