#include "analysis/build.h"

#include "analysis/checks/checks.h"
#include "analysis/consequences.h"
#include "analysis/finish.h"
#include "analysis/notes.h"
#include "analysis/result/callers/whole_rows.h"
#include "analysis/result/parts/watch_state.h"
#include "model/hangs/hangs.h"
#include "protocol/format.h"

/* The stacks of an older state dump no longer say where the threads are. */
#define MAX_DUMP_AGE_NS UINT64_C(2000000000)

#define MAX_FIRED_AT_EDGE 100

struct builder *builder_new(const struct filter *filter, const char *const *wrappers) {
    struct builder *builder = g_new(struct builder, 1);
    *builder = (struct builder){
        .result = result_new(wrappers),
        .named_sites = g_hash_table_new(NULL, NULL),
        .rows_by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .findings_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .of_whole_rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .added = g_hash_table_new(NULL, NULL),
        .unselected_rows = rows_new(),
        .unselected_by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .attached = g_hash_table_new(NULL, NULL),
        .attached_by_block = g_hash_table_new(NULL, NULL),
    };
    builder->result->filter = *filter;
    return builder;
}

/* Returns the result as it is. */
static struct result *builder_free(struct builder *builder) {
    struct result *result = builder->result;
    g_hash_table_unref(builder->named_sites);
    g_hash_table_unref(builder->rows_by_key);
    g_hash_table_unref(builder->findings_by_key);
    g_hash_table_unref(builder->of_whole_rows);
    g_hash_table_unref(builder->added);
    g_ptr_array_unref(builder->unselected_rows);
    g_hash_table_unref(builder->unselected_by_key);
    g_hash_table_unref(builder->attached);
    g_hash_table_unref(builder->attached_by_block);
    g_free(builder);
    return result;
}

struct result *builder_finish(struct builder *builder) {
    struct result *result = builder_free(builder);
    result_finish(result);
    return result;
}

void builder_add_recording(struct builder *builder, const struct recording *recording) {
    GPtrArray *commands = builder->result->commands;
    if (recording->command &&
        !g_ptr_array_find_with_equal_func(commands, recording->command, g_str_equal, NULL))
        g_ptr_array_add(commands, g_strdup(recording->command));
    builder->result->incomplete |= recording->incomplete || recording->lacks_process;
    builder->result->loss_explained |= recording->incomplete && recording->notes->len;
    for (guint i = 0; i < recording->notes->len; i++)
        result_add_note(builder->result, recording->notes->pdata[i]);
}

static void note_unwatched_site(struct builder *builder, const struct site *site) {
    enum leak_gap gap = watch_state_gap(site, true);
    if (gap == LEAK_GAPS || !site_heap_could_pile_up(&site->heap))
        return;
    struct unwatched_site *worst = &builder->result->user_data.worst_site;
    const struct origin *origin = builder_origin(builder, site);
    uint64_t count = site->heap.gaps[gap];
    if (count > worst->count ||
        (count == worst->count && origin_compare(origin, worst->origin) < 0))
        *worst = (struct unwatched_site){origin, gap, count};
}

static void add_whole_site(struct builder *builder, struct row *row, const struct site *site) {
    const struct origin *origin = builder_origin(builder, site);
    row_add(row, builder_named_site(builder, site), origin, site->kinds, &site->stats);
    if (site_heap_gap(&site->heap) != LEAK_GAPS)
        row->unwatched = row_part(row, origin)->unwatched = true;
    GHashTableIter contexts;
    g_hash_table_iter_init(&contexts, site->contexts);
    for (void *id; g_hash_table_iter_next(&contexts, &id, NULL);)
        row_add_context(row, builder->process, GPOINTER_TO_UINT(id));
}

static void add_streams(struct builder *builder, const struct site *site) {
    g_autoptr(GList) by_stream = stream_stats_list(site);
    for (const GList *link = by_stream; link; link = link->next) {
        const struct stream_stats *per_stream = link->data;
        if (!per_stream->stats.registered && !per_stream->stats.rejected &&
            !per_stream->stats.fired)
            continue;
        struct row *row = builder_group_row(builder, GROUPING_ASKED, site, per_stream);
        row_add(row, builder_named_site(builder, site), builder_origin(builder, site), site->kinds,
                &per_stream->stats);
        row_add_context(row, builder->process, (uint32_t)per_stream->context);
    }
}

/* Whenever a busy process starts being recorded, a few callbacks fire before its state dump. */
static bool is_edge_of_recording(const struct process *process, const struct site *unknown) {
    return process->missing_until_ns == NEVER && unknown->stats.fired <= MAX_FIRED_AT_EDGE;
}

static bool is_used(const struct site *site) {
    return site->stats.registered || site->stats.rejected || site->stats.fired || site->launched ||
           site->from_statedump || site->stats.runs_calling_cuda || site->stats.fired_with_error;
}

/* Names the sites whatever the filter, because the checks look at every site. */
static void enter_process(struct builder *builder, const struct process *process) {
    builder->process = process;
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, process->sites);
    for (void *site; g_hash_table_iter_next(&sites, NULL, &site);)
        if (is_used(site))
            g_hash_table_insert(builder->named_sites, site,
                                (void *)symbolize_site(builder->result->symbolizer, process,
                                                       site_definition(site)));
}

static void leave_process(struct builder *builder) {
    g_hash_table_remove_all(builder->named_sites);
    g_hash_table_remove_all(builder->added);
    builder->process = NULL;
}

/* Adds the site to its rows, or returns false if the filter leaves it out. */
static bool add_site(struct builder *builder, const struct site *site) {
    const struct named_site *named = builder_named_site(builder, site);
    if (!builder_selects(builder, site))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(named->missing_symbols); i++)
        result_add_note(builder->result, named->missing_symbols[i]);
    if (!named->known && !builder->process->summary &&
        !is_edge_of_recording(builder->process, site))
        result_add_note(builder->result,
                        "The row (unknown) holds callbacks that were registered before the "
                        "recording began, or whose registration or site was lost.");
    add_whole_site(builder, builder_row(builder, site), site);
    add_streams(builder, site);
    note_unwatched_site(builder, site);
    for (int i = 0; i < GROUPINGS; i++) {
        struct row *row = i == GROUPING_ASKED && site->by_stream
                              ? NULL
                              : builder_group_row(builder, i, site, NULL);
        if (row)
            add_whole_site(builder, row, site);
    }
    return true;
}

/* A summary has no `fire`, so there only the watchdog tells of a run that goes on. */
static uint64_t time_stuck(const struct process *process, const struct thread *thread) {
    g_autoptr(GPtrArray) all_stuck = stuck_callbacks(process);
    for (guint i = 0; i < all_stuck->len; i++) {
        const struct open_callback *stuck = all_stuck->pdata[i];
        if (stuck->run.running && (uint64_t)stuck->run.thread == thread->id)
            return elapsed(MAX(stuck->fired_ns, process->first_ns), stuck->run.running_ns);
    }
    return 0;
}

static void add_thread(GArray *threads, const struct process *process,
                       const struct thread *thread) {
    struct thread_summary summary = {.pid = process->pid,
                                     .name = process_thread_name(process, (int)thread->id),
                                     .thread = thread->id,
                                     .fired = thread->fired,
                                     .busy_ns = thread->runs.total_ns};
    if (latency_surely_running(process->latency, thread))
        summary.busy_ns += elapsed(thread->running_since_ns, process->last_ns);
    else if (process->summary)
        summary.busy_ns += time_stuck(process, thread);
    uint64_t span_ns = elapsed(process->first_ns, process->last_ns);
    summary.utilisation = span_ns ? (double)summary.busy_ns / (double)span_ns : 0;
    g_array_append_val(threads, summary);
}

static void add_latency_summary(struct builder *builder, const struct process *process) {
    struct latency_summary *summary = &builder->result->latency_summary;
    const struct latency_state *latency = process->latency;
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, latency->threads);
    for (void *thread; g_hash_table_iter_next(&threads, &thread, NULL);)
        if (((const struct thread *)thread)->serves_streams)
            add_thread(summary->threads, process, thread);
    for (guint i = 0; i < latency->slowest_count; i++) {
        struct late_firing late;
        if (builder_name_firing(builder, &latency->slowest[i], &late))
            g_array_append_val(summary->slowest, late);
    }
    if (latency->deepest_backlog > summary->backlog.count) {
        summary->backlog.count = latency->deepest_backlog;
        summary->backlog.at_ns = latency->deepest_at_ns;
        summary->backlog.pid = process->pid;
    }
}

static void check_process(struct builder *builder, const struct process *process) {
    uint64_t *watch_off = &builder->result->user_data.gaps[GAP_WATCH_OFF], before = *watch_off;
    run_checks(process, builder);
    if (watch_state_was_on(process))
        *watch_off = before;
    consequences_find(builder, process);
}

static void add_process(struct builder *builder, const struct process *process) {
    enter_process(builder, process);
    builder->result->incomplete |= process->ending == ENDING_CUT_OFF;
    if (process->group_by != BY_DEVICE && process->group_by != BY_STREAM)
        builder_group(builder, GROUPING_ASKED, NULL); /* shows even one without callbacks */
    struct process_summary summary = {
        .pid = process->pid,
        .rank = process->rank,
        .sample = process->sample,
        .program = g_strdup(process->program),
        .host = g_strdup(process->host),
        .ending = process->ending,
        .signal = process->signal,
        .thread_names = g_hash_table_ref(process->thread_names),
    };
    GHashTableIter each;
    g_hash_table_iter_init(&each, process->sites);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct site *site = value;
        if (!builder_named_site(builder, site) || !add_site(builder, site))
            continue;
        summary.registered += site->stats.registered;
        bool sampled = site->kinds & (1U << KIND_HOST_FUNCTION | 1U << KIND_STREAM_CALLBACK);
        summary.estimated += site->stats.registered * (sampled ? process->sample : 1);
        summary.rejected += site->stats.rejected;
        summary.fired += site->stats.fired;
    }
    g_array_append_val(builder->result->processes, summary);
    if (process->ending == ENDING_RUNNING &&
        elapsed(process->surveys->dump_ns, process->last_ns) <= MAX_DUMP_AGE_NS)
        named_threads_add(builder->result->threads, builder->result->symbolizer, process,
                          process->surveys->of_dump);
    check_process(builder, process);
    note_crash(builder, process);
    add_latency_summary(builder, process);
    if (process->observer)
        process->observer->on_finish(process, builder);
    leave_process(builder);

    g_hash_table_iter_init(&each, process->untraced);
    for (void *reason, *count; g_hash_table_iter_next(&each, &reason, &count);)
        count_reason(builder->result->untraced, reason, *(uint64_t *)count);
    for (guint i = 0; i < process->remarks->len; i++)
        result_add_note(builder->result, process->remarks->pdata[i]);
}

static void add_model(struct builder *builder, const struct model *model) {
    struct result *result = builder->result;
    result->groupings[GROUPING_ASKED].by = model->options.group_by;
    result->whole_from_ns = MAX(result->whole_from_ns, model->overwritten_until_ns);
    result->losses.events += model->losses.events;
    result->losses.packets += model->losses.packets;
    result->losses.uncounted |= model->losses.uncounted;
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        result->first_ns = MIN(result->first_ns, process->first_ns);
        result->last_ns = MAX(result->last_ns, process->last_ns);
        if (!filter_has_pid(&result->filter, process->pid))
            continue;
        add_process(builder, process);
        if (process->half_written) {
            g_autofree char *note = g_strdup_printf(
                "Process %d ended, or a thread of it stood still, in the middle of an event. The "
                "later events of that CPU are lost, so nothing that was open in it is judged.",
                process->pid);
            result->incomplete = true;
            result_add_note(result, note);
        }
        if (process->skipped_beats && !model->losses.events) {
            result->incomplete = true;
            result_add_note(result,
                            "A process's heartbeats have a gap: was the session stopped and "
                            "started again?");
        }
    }
}

static void find_callers(struct builder *builder, const GPtrArray *processes) {
    struct result *result = builder->result;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        GHashTableIter sites;
        g_hash_table_iter_init(&sites, process->sites);
        for (void *site; g_hash_table_iter_next(&sites, NULL, &site);)
            if (is_used(site))
                origins_add(result->origins,
                            symbolize_site(result->symbolizer, process, site_definition(site)));
    }
    g_autoptr(GList) unmatched = origins_settle(result->origins);
    for (const GList *link = unmatched; link; link = link->next) {
        g_autofree char *note = g_strdup_printf(
            "--wrapper '%s' matches no frame. Name a function or a source file of a stack.",
            (const char *)link->data);
        result_add_note(result, note);
    }
}

static gboolean is_taken_apart(G_GNUC_UNUSED void *site, void *named, void *origins) {
    return origins_find(origins, named)->whole->parts > 1;
}

/* Lends one result's names to another, or takes them back. */
static void swap_names(struct result *a, struct result *b) {
    struct symbolizer *symbolizer = a->symbolizer;
    struct origins *origins = a->origins;
    a->symbolizer = b->symbolizer;
    a->origins = b->origins;
    b->symbolizer = symbolizer;
    b->origins = origins;
}

/* Findings cannot be merged once they are made, so a trial of the checks, with no filter, shows
 * which belong to a whole row. */
static void find_whole_rows(struct builder *builder, const GPtrArray *processes) {
    struct builder *trial = builder_new(&(struct filter){0}, NULL);
    trial->is_trial = true;
    swap_names(trial->result, builder->result);
    for (guint i = 0; i < processes->len; i++) {
        enter_process(trial, processes->pdata[i]);
        if (g_hash_table_find(trial->named_sites, is_taken_apart, trial->result->origins))
            run_checks(trial->process, trial);
        leave_process(trial);
    }
    whole_rows_choose(trial->result->findings, builder->of_whole_rows);
    swap_names(trial->result, builder->result);
    result_free(builder_free(trial));
}

void builder_add_models(struct builder *builder, const GPtrArray *models) {
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    for (guint i = 0; i < models->len; i++)
        g_ptr_array_extend(processes, ((const struct model *)models->pdata[i])->processes, NULL,
                           NULL);
    find_callers(builder, processes);
    find_whole_rows(builder, processes);
    for (guint i = 0; i < models->len; i++)
        add_model(builder, models->pdata[i]);
}
