#include "report/report.h"

#include "analysis/ending.h"
#include "analysis/findings/stuck.h"
#include "analysis/gate/rule.h"
#include "report/typeset.h"
#include <inttypes.h>
#include <json.h>

#define REPORT_FORMAT 1

/* In json-c a NULL object is null. */
static json_object *text_or_null(const char *text) {
    g_autofree char *safe = text ? printable(text) : NULL;
    return safe ? json_object_new_string(safe) : NULL;
}

static void put_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, text_or_null(text));
}

static void put_count(json_object *object, const char *key, uint64_t count) {
    json_object_object_add(object, key, json_object_new_uint64(count));
}

static void put_unless_zero(json_object *object, const char *key, int64_t number) {
    json_object_object_add(object, key, number ? json_object_new_int64(number) : NULL);
}

static void put_flag(json_object *object, const char *key, bool flag) {
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

static json_object *put(json_object *object, const char *key, json_object *member) {
    json_object_object_add(object, key, member);
    return member;
}

static json_object *append_object(json_object *array) {
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

static void put_distribution(json_object *row, const char *key, const struct histogram *values) {
    json_object *object = put(row, key, values && values->count ? json_object_new_object() : NULL);
    if (!object || !values)
        return;
    put_count(object, "count", values->count);
    put_count(object, "min", values->min);
    put_count(object, "p50", histogram_percentile(values, 50));
    put_count(object, "p90", histogram_percentile(values, 90));
    put_count(object, "p99", histogram_percentile(values, 99));
    put_count(object, "max", values->max);
    put_count(object, "sum", values->sum);
}

static void put_origin(json_object *object, const struct origin *origin) {
    put_text(object, "function", origin->function);
    put_text(object, "site", origin->site);
    put_text(object, "api", origin->api);
}

static void put_frames(json_object *object, const char *key, const struct origin *origin) {
    json_object *stack = put(object, key, origin ? json_object_new_array() : NULL);
    for (guint i = 0; origin && i < origin->stack->len; i++) {
        const struct frame *frame = origin->stack->pdata[i];
        g_autofree char *offset = g_strdup_printf("0x%" PRIx64, frame->offset);
        json_object *entry = append_object(stack);
        put_text(entry, "text", frame->text);
        put_text(entry, "function", frame->function);
        put_text(entry, "file", frame->file);
        put_unless_zero(entry, "line", frame->line);
        put_text(entry, "module", frame->module);
        put_text(entry, "offset", offset);
        put_flag(entry, "inlined", frame->inlined);
    }
}

static void put_stack(json_object *object, const struct origin *origin) {
    put_frames(object, "stack", origin);
}

static void put_evidence(json_object *object, const struct evidence *evidence) {
    bool known = evidence->sample_count;
    put(object, "bytes", known ? json_object_new_uint64(evidence->bytes) : NULL);
    put(object, "bytes_per_second", known ? json_object_new_uint64(evidence_rate(evidence)) : NULL);
    json_object *samples = put(object, "sample_pointers", json_object_new_array());
    for (guint i = 0; i < evidence->sample_count; i++) {
        g_autofree char *pointer = g_strdup_printf("0x%" PRIx64, evidence->samples[i]);
        json_object_array_add(samples, text_or_null(pointer));
    }
    const struct origin *freed_at = evidence->freed_at.origin;
    put_text(object, "free_site", freed_at ? freed_at->site : NULL);
    put_frames(object, "free_stack", freed_at);
}

static void put_holders(json_object *object, const GPtrArray *holders) {
    json_object *array = put(object, "holders", holders ? json_object_new_array() : NULL);
    for (guint i = 0; holders && i < holders->len; i++) {
        const struct holder_summary *holder = holders->pdata[i];
        json_object *entry = append_object(array);
        put_text(entry, "kind", holder_kind_name(holder->kind));
        put_text(entry, "site", holder->from.origin->site);
        put_count(entry, "references", holder->references);
        put_count(entry, "objects", holder->objects);
        put_stack(entry, holder->from.origin);
    }
}

static void put_live_objects(json_object *report, const GPtrArray *rows) {
    json_object *array = put(report, "live_user_objects", json_object_new_array());
    for (guint i = 0; i < rows->len; i++) {
        const struct live_objects *live = &((const struct row *)rows->pdata[i])->live;
        if (!live->count)
            continue;
        json_object *object = append_object(array);
        put_origin(object, live->from.origin);
        put_count(object, "count", live->count);
        put_holders(object, live->holders);
        put_stack(object, live->from.origin);
    }
}

static void put_measured(json_object *object, const char *key, bool measured, uint64_t ns) {
    put(object, key, measured ? json_object_new_uint64(ns) : NULL);
}

static void put_row_delays(json_object *row, const struct tally *tally) {
    put_distribution(row, "gpu_wait_ns", &tally->gpu_wait);
    put_distribution(row, "blocked_ns", &tally->blocked);
    put_distribution(row, "wakeup_ns", &tally->wakeup);
    put_measured(row, "split_error_ns", tally->gpu_wait.count, tally->split_error_ns);
    put_measured(row, "held_stream_ns", tally_held_from(tally), tally->held_stream.ns);
    put_text(row, "held_stream_from", tally_held_from(tally));
    json_object *cpu = put(row, "cpu", tally->cpu.samples ? json_object_new_object() : NULL);
    if (cpu) {
        put_count(cpu, "samples", tally->cpu.samples);
        put_count(cpu, "percent", tally_cpu_percent(tally));
    }
    json_object *calls =
        put(row, "blocked_calls", tally->blocked_calls.count ? json_object_new_object() : NULL);
    if (calls) {
        put_count(calls, "count", tally->blocked_calls.count);
        put_count(calls, "max_ns", tally->blocked_calls.max_ns);
        put_count(calls, "sum_ns", tally->blocked_calls.sum_ns);
    }
}

static void put_victims(json_object *finding, const GArray *victims) {
    struct victim total = victims_total(victims);
    put_count(finding, "lost_ns", total.lost_ns);
    put_flag(finding, "upper_bound", total.upper_bound);
    json_object *array = put(finding, "victims", json_object_new_array());
    for (guint i = 0; i < victims->len; i++) {
        const struct victim *victim = &g_array_index(victims, struct victim, i);
        json_object *object = append_object(array);
        put_origin(object, victim->origin);
        put_count(object, "count", victim->count);
        put_count(object, "lost_ns", victim->lost_ns);
        put_flag(object, "upper_bound", victim->upper_bound);
    }
}

static void fill_late_firing(json_object *object, const struct late_firing *late,
                             int64_t first_ns) {
    put_origin(object, late->origin);
    put_unless_zero(object, "pid", late->pid);
    put_count(object, "at_ns", elapsed(first_ns, late->fired_ns));
    put_count(object, "latency_ns", late->latency_ns);
    put_measured(object, "gpu_wait_ns", late->split.measured, late->split.gpu_wait_ns);
    put_measured(object, "blocked_ns", late->split.measured, late->split.blocked_ns);
    put_measured(object, "wakeup_ns", late->split.measured, late->split.wakeup_ns);
    put_text(object, "cause", split_cause(&late->split));
    put_text(object, "behind", late->behind ? late->behind->function : NULL);
    put_text(object, "behind_site", late->behind ? late->behind->site : NULL);
}

static void put_lateness(json_object *report, const struct lateness *lateness, int64_t first_ns) {
    json_object *threads = put(report, "callback_threads", json_object_new_array());
    for (guint i = 0; i < lateness->threads->len; i++) {
        const struct thread_summary *thread =
            &g_array_index(lateness->threads, struct thread_summary, i);
        json_object *object = append_object(threads);
        put_unless_zero(object, "pid", thread->pid);
        put_count(object, "thread", thread->thread);
        put_count(object, "fired", thread->fired);
        put_count(object, "busy_ns", thread->busy_ns);
        put(object, "utilisation", json_object_new_double(thread->utilisation));
    }
    json_object *backlog =
        put(report, "deepest_backlog", lateness->backlog.count ? json_object_new_object() : NULL);
    if (backlog) {
        put_count(backlog, "count", lateness->backlog.count);
        put_count(backlog, "at_ns", elapsed(first_ns, lateness->backlog.at_ns));
        put_unless_zero(backlog, "pid", lateness->backlog.pid);
    }
    json_object *slowest = put(report, "slowest", json_object_new_array());
    for (guint i = 0; i < lateness->slowest->len; i++)
        fill_late_firing(append_object(slowest),
                         &g_array_index(lateness->slowest, struct late_firing, i), first_ns);
}

static void fill_row(json_object *object, const struct row *row) {
    put_origin(object, row->from.origin);
    put_text(object, "kind", row_kind_name(row));
    put_count(object, "registered", row->tally.registered);
    put_count(object, "rejected", row->tally.rejected);
    put_count(object, "fired", row->tally.fired);
    put_count(object, "never_fired", row->never_fired);
    put_count(object, "pending", row->pending);
    put_count(object, "not_judged", row->not_judged);
    put_distribution(object, "latency_ns", &row->tally.latency);
    put_distribution(object, "run_ns", &row->tally.run);
    put_row_delays(object, &row->tally);
    json_object *devices = put(object, "devices", json_object_new_array());
    for (guint i = 0; i < row->devices->len; i++)
        json_object_array_add(devices, json_object_new_int(g_array_index(row->devices, int, i)));
    put_stack(object, row->from.origin);
}

static json_object *fill_call(json_object *object, const struct cuda_call *call) {
    put_text(object, "api", call->api);
    put_text(object, "site", call->site);
    if (call->origin)
        put_stack(object, call->origin);
    else
        put(object, "stack", json_object_new_array());
    return object;
}

static void put_calls(json_object *object, const GPtrArray *calls) {
    json_object *array = put(object, "calls", json_object_new_array());
    for (guint i = 0; i < calls->len; i++) {
        const struct cuda_call *call = calls->pdata[i];
        put_count(fill_call(append_object(array), call), "count", call->count);
    }
}

static void put_stuck(json_object *object, const struct stuck *stuck) {
    put_unless_zero(object, "pid", stuck->pid);
    put_unless_zero(object, "thread", stuck->thread);
    put_count(object, "stuck_ns", stuck->stuck_ns);
    put_text(object, "since", figure_time(stuck->since_ns).text);
    put(object, "cpu_percent",
        stuck->cpu_percent < 0 ? NULL : json_object_new_int(stuck->cpu_percent));
    put(object, "in_call",
        stuck->in_call ? fill_call(json_object_new_object(), stuck->in_call) : NULL);
    put_count(object, "queued_behind", stuck->queued_behind);
    json_object *threads = put(object, "waiting_threads", json_object_new_array());
    for (guint i = 0; i < stuck->waiting->len; i++) {
        const struct cuda_call *call = stuck->waiting->pdata[i];
        json_object *entry = append_object(threads);
        put_unless_zero(entry, "thread", call->thread);
        put_count(fill_call(entry, call), "waited_ns", call->waited_ns);
    }
}

static void fill_finding(json_object *object, const struct finding *finding) {
    put_text(object, "kind", finding->type->kind);
    put_text(object, "cause", finding->type->cause);
    put_text(object, "severity", severity_name(finding->type->severity));
    put_origin(object, finding->from.origin);
    put_count(object, "count", finding->count);
    put_evidence(object, &finding->evidence);
    put_unless_zero(object, "status", finding->status);
    put_text(object, "cure", finding->type->cure);
    put_holders(object, finding->holders);
    if (finding->victims)
        put_victims(object, finding->victims);
    if (finding->stuck)
        put_stuck(object, finding->stuck);
    if (finding->calls)
        put_calls(object, finding->calls);
    put_stack(object, finding->from.origin);
}

static void fill_process(json_object *object, const struct process_summary *process) {
    put_unless_zero(object, "pid", process->pid);
    put_text(object, "program", process->program);
    put_text(object, "host", process->host);
    put_text(object, "ended", ending_name(process->ending));
    put_unless_zero(object, "signal", process->signal);
    put_count(object, "registered", process->registered);
    put_count(object, "rejected", process->rejected);
    put_count(object, "fired", process->fired);
}

static void put_reasons(json_object *report, const char *key, const GArray *reasons) {
    json_object *array = put(report, key, json_object_new_array());
    for (guint i = 0; i < reasons->len; i++) {
        const struct counted_reason *reason = &g_array_index(reasons, struct counted_reason, i);
        json_object *object = append_object(array);
        put_text(object, "reason", reason->reason);
        put_unless_zero(object, "count", (int64_t)reason->count);
    }
}

static void put_suppressed(json_object *report, const GArray *suppressed) {
    json_object *array = put(report, "suppressed", json_object_new_array());
    for (guint i = 0; i < suppressed->len; i++) {
        const struct suppression *each = &g_array_index(suppressed, struct suppression, i);
        json_object *object = append_object(array);
        put_text(object, "rule", each->rule->text);
        put_text(object, "file", each->rule->file);
        put_count(object, "line", each->rule->line);
        put_count(object, "findings", each->findings);
        put_count(object, "count", each->count);
    }
}

static void put_texts(json_object *report, const char *key, const GPtrArray *texts) {
    json_object *array = put(report, key, json_object_new_array());
    for (guint i = 0; i < texts->len; i++)
        json_object_array_add(array, text_or_null(texts->pdata[i]));
}

static void put_totals(json_object *report, const struct result *result) {
    json_object *totals = put(report, "totals", json_object_new_object());
    put_count(totals, "registered", result->totals.registered);
    put_count(totals, "rejected", result->totals.rejected);
    put_count(totals, "fired", result->totals.fired);
    put_count(totals, "never_fired", result->totals.never_fired);
    put_count(totals, "pending", result->totals.pending);
    put_count(totals, "not_judged", result->totals.not_judged);
}

void write_json(const struct result *result, const struct report_options *options, GString *out) {
    json_object *report = json_object_new_object();
    put_count(report, "format", REPORT_FORMAT);
    put_count(report, "events_lost", result->losses.events);
    put_count(report, "packets_lost", result->losses.packets);
    put_flag(report, "incomplete", result->incomplete || result->losses.uncounted);
    put_count(report, "duration_ns", result->duration_ns);
    put_texts(report, "commands", result->commands);
    put_totals(report, result);
    put_texts(report, "notes", result->notes);
    put_reasons(report, "untraced", result->untraced);
    put_reasons(report, "not_judged", result->not_judged);
    json_object *contexts = put(report, "contexts", json_object_new_object());
    put_count(contexts, "judged", result->contexts.judged);
    put_reasons(contexts, "not_judged", result->contexts.not_judged);
    if (options->parts & PART_LEAKS) {
        json_object *findings = put(report, "findings", json_object_new_array());
        for (guint i = 0; i < result->findings->len; i++)
            fill_finding(append_object(findings), result->findings->pdata[i]);
        put_suppressed(report, result->suppressed);
        put_live_objects(report, result->rows);
    }
    if (options->parts & PART_LATENCY) {
        json_object *rows = put(report, "callbacks", json_object_new_array());
        for (guint i = 0; i < result->rows->len; i++)
            fill_row(append_object(rows), result->rows->pdata[i]);
        put_lateness(report, &result->lateness, result->first_ns);
    }
    json_object *processes = put(report, "processes", json_object_new_array());
    for (guint i = 0; i < result->processes->len; i++)
        fill_process(append_object(processes),
                     &g_array_index(result->processes, struct process_summary, i));
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_string_append_printf(out, "%s\n", json_object_to_json_string_ext(report, style));
    json_object_put(report);
}
