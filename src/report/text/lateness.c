#include "report/text/page.h"

#define DURATION(ns) figure_duration(ns).text
#define NAME_WIDTH 24

void write_victims(struct page *page, const GArray *victims) {
    for (guint i = 0; i < MIN(victims->len, page->most_holders); i++) {
        const struct victim *victim = &g_array_index(victims, struct victim, i);
        g_autofree char *function = fitted(victim->origin->title, 40);
        g_autofree char *site = fitted(victim->origin->site, 60);
        page_paragraph(page, DIM, i ? "            " : "  held up   ",
                       "%s at %s: %s time%s, %s%s in all", function, site, COUNT(victim->count),
                       PLURAL(victim->count, "s"), victim->upper_bound ? "at most " : "",
                       DURATION(victim->lost_ns));
    }
    page_say_rest(page, victims->len, page->most_holders, "victim", "s");
    if (victims_total(victims).upper_bound)
        page_paragraph(page, DIM, "  note      ",
                       "An upper bound: those without a marker may have been waiting for the GPU "
                       "anyway. Record with --gpu-wait all to know.");
}

void write_row_remarks(struct page *page, const struct tally *tally) {
    static const char indent[] = "    ";
    if (tally->gpu_wait.count)
        page_paragraph(page, DIM, indent, "split measured for %s of %s, to within %s",
                       COUNT(tally->gpu_wait.count), COUNT(tally->fired),
                       DURATION(tally->split_error_ns));
    if (tally->held_stream.ns >= SLOW_NS) {
        const char *from = tally_held_from(tally);
        page_paragraph(page, DIM, indent, "held its stream for %s in all, from %s to return",
                       DURATION(tally->held_stream.ns),
                       g_str_equal(from, "mixed") ? "ready (if marked) or firing" : from);
    }
    if (tally->cpu.samples && tally->slow_runs.count) {
        unsigned percent = tally_cpu_percent(tally);
        page_paragraph(page, DIM, indent, "slow runs were mostly %s: %u%% CPU in %s sample%s",
                       percent >= 50 ? "computing" : "waiting", percent, COUNT(tally->cpu.samples),
                       PLURAL(tally->cpu.samples, "s"));
    }
    if (tally->blocked_calls.count)
        page_paragraph(page, DIM, indent, "%s registering call%s blocked: %s in all, %s at most",
                       COUNT(tally->blocked_calls.count), PLURAL(tally->blocked_calls.count, "s"),
                       DURATION(tally->blocked_calls.sum_ns),
                       DURATION(tally->blocked_calls.max_ns));
}

static char *describe_cause(const struct late_firing *late) {
    const char *cause = split_cause(&late->split);
    if (!cause)
        return g_strdup("cause not measured");
    if (g_str_equal(cause, "gpu-wait"))
        return g_strdup_printf("%s for the GPU", DURATION(late->split.gpu_wait_ns));
    if (g_str_equal(cause, "wakeup"))
        return g_strdup_printf("%s waking up", DURATION(late->split.wakeup_ns));
    g_autofree char *name = fitted(late->behind ? late->behind->title : "others", NAME_WIDTH);
    return g_strdup_printf("%s behind %s", DURATION(late->split.blocked_ns), name);
}

static void write_slowest(struct page *page) {
    const GArray *slowest = page->result->lateness.slowest;
    for (guint i = 0; i < MIN(slowest->len, 5); i++) {
        const struct late_firing *late = &g_array_index(slowest, struct late_firing, i);
        g_autofree char *function = fitted(late->origin->title, NAME_WIDTH);
        g_autofree char *cause = describe_cause(late);
        page_paragraph(page, DIM, i ? "            " : "  slowest   ", "%s for %s, at %s: %s",
                       DURATION(late->latency_ns), function,
                       DURATION(elapsed(page->result->first_ns, late->fired_ns)), cause);
    }
}

static void write_shares(struct page *page) {
    double gpu_wait = 0, blocked = 0, wakeup = 0;
    uint64_t samples = 0;
    for (guint i = 0; i < page->result->rows->len; i++) {
        const struct tally *tally = &((const struct row *)page->result->rows->pdata[i])->tally;
        gpu_wait += (double)tally->gpu_wait.sum;
        blocked += (double)tally->blocked.sum;
        wakeup += (double)tally->wakeup.sum;
        samples += tally->gpu_wait.count;
    }
    double percent = (gpu_wait + blocked + wakeup) / 100;
    if (percent <= 0 && page->options->summary_of)
        return;
    g_string_append_c(page->out, '\n');
    if (percent <= 0)
        page_paragraph(page, BOLD, "why late:   ", "not measured, as no firing had a GPU marker.");
    else
        page_paragraph(page, BOLD, "why late:   ",
                       "%.0f%% GPU wait, %.0f%% behind other callbacks, %.0f%% wake-up, over %s "
                       "marked firing%s.",
                       gpu_wait / percent, blocked / percent, wakeup / percent, COUNT(samples),
                       PLURAL(samples, "s"));
}

void write_lateness(struct page *page) {
    const struct lateness *lateness = &page->result->lateness;
    if (!lateness->threads->len)
        return;
    write_shares(page);
    if (page->options->summary_of)
        return;
    write_slowest(page);
    guint most_threads = 8;
    for (guint i = 0; i < MIN(lateness->threads->len, most_threads); i++) {
        const struct thread_summary *thread =
            &g_array_index(lateness->threads, struct thread_summary, i);
        page_paragraph(page, DIM, i ? "            " : "  thread    ",
                       "%" G_GUINT64_FORMAT " of pid %d was %.0f%% busy: %s in %s callback%s",
                       thread->thread, thread->pid, 100 * thread->utilisation,
                       DURATION(thread->busy_ns), COUNT(thread->fired), PLURAL(thread->fired, "s"));
    }
    page_say_rest(page, lateness->threads->len, most_threads, "thread", "s");
    if (lateness->backlog.count)
        page_paragraph(page, DIM, "  backlog   ", "%s at its deepest, at %s in pid %d",
                       COUNT(lateness->backlog.count),
                       DURATION(elapsed(page->result->first_ns, lateness->backlog.at_ns)),
                       lateness->backlog.pid);
}
