#include "report/text/page.h"

#include "analysis/findings/stuck.h"

static void write_call_site(struct page *page, const struct cuda_call *call) {
    write_name(page, "at", call->site);
    if (call->origin)
        write_callers(page, call->origin->stack);
}

void write_calls(struct page *page, const GPtrArray *calls) {
    for (guint i = 0; i < MIN(calls->len, page->most_holders); i++) {
        const struct cuda_call *call = calls->pdata[i];
        write_fact(page, "calls", "%s, %s time%s", call->api, COUNT(call->count),
                   PLURAL(call->count, "s"));
        write_call_site(page, call);
    }
    page_say_rest(page, calls->len, page->most_holders, "call", "s");
}

void write_stuck(struct page *page, const struct stuck *stuck) {
    write_fact(page, "stuck", "for %s, since %s, on thread %d of process %d",
               figure_duration(stuck->stuck_ns).text, figure_time(stuck->since_ns).text,
               stuck->thread, stuck->pid);
    if (stuck->cpu_percent >= 0)
        write_fact(page, "it is", "%s: %d%% of a CPU",
                   stuck->cpu_percent >= 50 ? "computing" : "waiting", stuck->cpu_percent);
    if (stuck->in_call) {
        write_fact(page, "last seen", "entering %s", stuck->in_call->api);
        write_call_site(page, stuck->in_call);
    }
    if (stuck->queued_behind)
        write_fact(page, "behind it", "%s callback%s", COUNT(stuck->queued_behind),
                   PLURAL(stuck->queued_behind, "s"));
    for (guint i = 0; i < MIN(stuck->waiting->len, page->most_holders); i++) {
        const struct cuda_call *call = stuck->waiting->pdata[i];
        write_fact(page, "meanwhile", "thread %d has been in %s for %s", call->thread, call->api,
                   figure_duration(call->waited_ns).text);
        write_call_site(page, call);
    }
    page_say_rest(page, stuck->waiting->len, page->most_holders, "thread", "s");
}
