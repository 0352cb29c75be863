#include "analysis/diff/finding_change.h"

#include "analysis/result/finding_kinds.h"
#include <math.h>

#define STANDARD_ERRORS 3

/* A binomial test: at an unchanged rate, the findings would be divided between the two runs in the
 * same proportion as the calls. */
static bool grew(struct share old, struct share new, double threshold_percent) {
    double all = (double)old.count + (double)new.count;
    double weight = (double)new.of * (1 + threshold_percent / 100);
    double part = weight / (weight + (double)old.of);
    return new.count != old.count &&
           (double)new.count - all *part > STANDARD_ERRORS *sqrt(all * part * (1 - part));
}

/* Returns why a finding's absence from the new run proves nothing, or NULL if it is cured. */
static const char *why_not_cured(const struct change *change, const struct result *new) {
    const struct row *row = change->rows.new;
    const char *kind = change->finding->type->kind;
    if (result_lacks_events(new))
        return "the new trace lacks events";
    if (!row)
        return row_is_nameless(change->rows.old) ? "stripped code matches only its own build"
                                                 : "the new run did not use this site";
    if (kind_has(kind, TRAIT_HEAP) && (row->unwatched || result_leak_gap(new) != LEAK_GAPS))
        return "the new run did not check its user_data";
    if (kind_has(kind, TRAIT_HEAP) && new->user_data.unjudged[UNJUDGED_UNWATCHED])
        return "the new run's heap was not watched to a normal exit";
    if (kind_has(kind, TRAIT_UNFIRED) && (row->pending || row->not_judged || row->live.count))
        return "the new trace does not show how its callbacks ended";
    if ((double)change->old.count * (double)change->new.of * 2 < (double)change->old.of)
        return "the new run is too short to show it";
    return NULL;
}

enum change_kind classify_finding_change(struct change *change, const struct result *new,
                                         double threshold_percent) {
    bool in_both = change->old.count && change->new.count;
    enum change_kind outcome = change->new.count ? CHANGE_NEW_FINDING : CHANGE_CURED;
    if (in_both)
        outcome = grew(change->old, change->new, threshold_percent) ? CHANGE_GREW : CHANGE_PERSISTS;
    if (outcome == CHANGE_CURED)
        change->reason = why_not_cured(change, new);
    if (!change->reason && kind_has(change->finding->type->kind, TRAIT_TIMING) &&
        change->shift.trend != (outcome == CHANGE_CURED ? TREND_FASTER : TREND_SLOWER)) {
        if (in_both)
            return CHANGE_PERSISTS;
        if (change->rows.old)
            change->reason = "it depends on timing, and the run time shows no such change";
    }
    return change->reason ? CHANGE_NOT_JUDGED : outcome;
}
