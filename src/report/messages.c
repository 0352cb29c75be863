#include "report/messages.h"

#include "base/format.h"

#define MAX_OUTLIERS 5

unsigned unchecked_in(const struct result *result, enum report_part parts) {
    return result_unchecked(result) & ~(parts & PART_LEAKS ? 0U : UNCHECKED_LEAKS);
}

char *describe_unchecked(const struct result *result, enum report_part parts) {
    unsigned unchecked = unchecked_in(result, parts);
    const char *first = "";
    if (unchecked & UNCHECKED_CALLBACKS)
        first = filter_narrows(&result->filter) ? "no callback matches the filter"
                                                : "no callbacks were recorded";
    else if (unchecked & UNCHECKED_LEAKS)
        first =
            result->user_data.judged ? "leaks were not checked in full" : "leaks were not checked";
    if (!(unchecked & UNCHECKED_EVENTS))
        return g_strdup(first);
    return g_strconcat(first, *first ? " and " : "", "events are missing", NULL);
}

static void gap_clear(void *gap) {
    g_free(((struct gap *)gap)->text);
}

G_GNUC_PRINTF(3, 4)
static void add_gap(GArray *gaps, const char *label, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct gap gap = {label, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(gaps, gap);
}

GArray *gaps_of(const struct result *result, enum report_part parts) {
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    g_array_set_clear_func(gaps, gap_clear);
    if (result->losses.events)
        add_gap(gaps, "lost",
                "%s%s event%s did not fit the trace buffers, so counts are too low. %s",
                result->losses.uncounted ? "At least " : "", COUNT(result->losses.events),
                PLURAL(result->losses.events, "s"), cure_for_losses(result));
    if (result->incomplete)
        add_gap(gaps, "lost", "The recording is incomplete: events may be missing.");
    for (guint i = 0; i < result->untraced->len; i++) {
        const struct counted_reason *calls =
            &g_array_index(result->untraced, struct counted_reason, i);
        add_gap(gaps, "untraced", "%s call%s: %s.", calls->count ? COUNT(calls->count) : "Some",
                PLURAL(calls->count, "s"), calls->reason);
    }
    for (guint i = 0; i < result->not_judged->len; i++) {
        const struct counted_reason *callbacks =
            &g_array_index(result->not_judged, struct counted_reason, i);
        add_gap(gaps, "not judged", "%s callback%s: %s.", COUNT(callbacks->count),
                PLURAL(callbacks->count, "s"), callbacks->reason);
    }
    if (unchecked_in(result, parts) & UNCHECKED_LEAKS) {
        g_autofree char *why = result_explain_leak_gap(result);
        add_gap(gaps, "unchecked", "A leak could have gone unseen. %s", why);
    }
    return gaps;
}

static char *outlier_note(const struct outlier *outlier) {
    const struct origin *origin = outlier->origin;
    const char *peers = outlier->group->pid ? "processes" : "ranks";
    if (outlier->measure == OUTLIER_FINDING)
        return g_strdup_printf(
            "Outlier: %s counts %s for %s of %s at %s, where the median of %u %s is %s.",
            outlier->group->name, format_count(outlier->value).text, outlier->kind, origin->title,
            origin->caller, outlier->peers, peers, format_count(outlier->median).text);
    return g_strdup_printf(
        "Outlier: %s has a p50 %s of %s for %s at %s, where the median of %u %s is %s.",
        outlier->group->name, outlier->measure == OUTLIER_RUN ? "run time" : "latency",
        format_duration(outlier->value).text, origin->title, origin->caller, outlier->peers, peers,
        format_duration(outlier->median).text);
}

GPtrArray *notes_of(const struct result *result) {
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    if (result->whole_from_ns != NEVER)
        g_ptr_array_add(
            notes,
            g_strdup_printf("The trace is whole from %s, which is its last %s. Older events were "
                            "partly overwritten or removed, so counts need not add up.",
                            format_time(result->whole_from_ns).text,
                            format_duration(elapsed(result->whole_from_ns, result->last_ns)).text));
    for (guint i = 0; i < result->notes->len; i++)
        g_ptr_array_add(notes, g_strdup(result->notes->pdata[i]));
    const GArray *outliers = result->outliers;
    for (guint i = 0; i < MIN(outliers->len, MAX_OUTLIERS); i++)
        g_ptr_array_add(notes, outlier_note(&g_array_index(outliers, struct outlier, i)));
    if (outliers->len > MAX_OUTLIERS)
        g_ptr_array_add(notes, g_strdup_printf("Outliers: %u more, which --format json lists.",
                                               outliers->len - MAX_OUTLIERS));
    return notes;
}

static void add_reasons(GPtrArray *lines, const char *label, const GArray *reasons) {
    for (guint i = 0; i < reasons->len; i++) {
        const struct counted_reason *each = &g_array_index(reasons, struct counted_reason, i);
        g_ptr_array_add(lines,
                        g_strdup_printf("%s: %s (%s)", label, each->reason,
                                        each->count ? format_count(each->count).text : "some"));
    }
}

GPtrArray *stderr_notes(const struct result *result, enum report_part parts) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *unchecked = describe_unchecked(result, parts);
    if (unchecked_in(result, parts) & UNCHECKED_LEAKS) {
        g_autofree char *why = result_explain_leak_gap(result);
        g_ptr_array_add(lines, g_strdup_printf("unchecked: %s. %s", unchecked, why));
    } else if (*unchecked) {
        g_ptr_array_add(lines, g_strconcat("unchecked: ", unchecked, NULL));
    }
    if (result->losses.events)
        g_ptr_array_add(lines, g_strdup_printf("lost: %s%s of the events, so counts may be too low",
                                               result->losses.uncounted ? "at least " : "",
                                               format_count(result->losses.events).text));
    if (result->incomplete)
        g_ptr_array_add(lines, g_strdup("lost: the recording is incomplete"));
    add_reasons(lines, "untraced", result->untraced);
    add_reasons(lines, "not judged", result->not_judged);
    g_autoptr(GPtrArray) notes = notes_of(result);
    for (guint i = 0; i < notes->len; i++)
        g_ptr_array_add(lines, g_strconcat("note: ", notes->pdata[i], NULL));
    return lines;
}
