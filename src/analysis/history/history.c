#include "analysis/history/history.h"

#include "analysis/inherited.h"
#include "analysis/ledger.h"
#include "analysis/result.h"

#define KEPT_RUNS 512
#define RUNS_AFTER 64 /* a scene has at least so many after its firing, if there are any */

struct past_run {
    const struct site *site;
    uint64_t thread;
    int64_t start_ns, end_ns;
};

struct ring {
    uint64_t count; /* ever added */
    struct past_run runs[KEPT_RUNS];
};

struct chronicle {
    struct series series;
    uint64_t bytes; /* as the series has them */
    struct ring recent;
    int64_t checked_ns;
    GHashTable *copies; /* struct ring, counted, by the id of a slow firing */
};

static GHashTable *copies_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
}

struct chronicle *chronicle_new(void) {
    struct chronicle *chronicle = g_new0(struct chronicle, 1);
    chronicle->checked_ns = NEVER;
    chronicle->copies = copies_new();
    return chronicle;
}

void chronicle_free(struct chronicle *chronicle) {
    g_hash_table_unref(chronicle->copies);
    g_free(chronicle);
}

/* Not at each firing: while a backlog grows, every one is the slowest so far. */
static void copy_for_slowest(struct chronicle *chronicle, const struct delays *delays,
                             int64_t now_ns) {
    GHashTable *copies = copies_new();
    struct ring *fresh = NULL;
    for (guint i = 0; i < delays->slowest_count; i++) {
        void *id = GSIZE_TO_POINTER(delays->slowest[i].id);
        struct ring *copy = g_hash_table_lookup(chronicle->copies, id);
        if (!copy && delays->slowest[i].fired_ns <= chronicle->checked_ns)
            copy = fresh = fresh ? fresh : g_rc_box_dup(sizeof *fresh, &chronicle->recent);
        if (copy)
            g_hash_table_insert(copies, id, g_rc_box_acquire(copy));
    }
    g_clear_pointer(&fresh, g_rc_box_release);
    g_hash_table_unref(chronicle->copies);
    chronicle->copies = copies;
    chronicle->checked_ns = now_ns;
}

/* What the last event left has held until now. */
static void note_levels(struct series *series, const struct process *process, int64_t now_ns,
                        uint64_t backlog) {
    int64_t since_ns = process->last_ns == NEVER ? now_ns : process->last_ns;
    series_at(series, since_ns);
    const struct bin *last = series_at(series, now_ns);
    struct bin *bin = series_at(series, since_ns);
    bin->bytes_change += process->ledger->unreleased_bytes - process->chronicle->bytes;
    for (; bin <= last; bin++)
        bin->backlog = MAX(bin->backlog, backlog);
}

static void note_latency(struct bin *bin, uint64_t ns) {
    bin->fired++;
    bin->latency_sum_ns += ns;
    bin->latency_max_ns = MAX(bin->latency_max_ns, ns);
}

void chronicle_observe(struct process *process, const struct event *event) {
    struct chronicle *chronicle = process->chronicle;
    uint64_t backlog = process->delays->waiting.length;
    note_levels(&chronicle->series, process, event->time_ns,
                event->type == EVENT_REJECT ? 0 : backlog);
    chronicle->bytes = process->ledger->unreleased_bytes;
    if (event->type != EVENT_FIRE && event->type != EVENT_SPENT)
        return;
    const struct open_callback *callback = g_hash_table_lookup(process->open, &event->callback.id);
    if (!callback)
        return;
    if (event->type == EVENT_FIRE) {
        if (callback->queued_ns != NEVER && callback->fired_ns == NEVER &&
            !inherited_latency_is_rough(callback, event->time_ns))
            note_latency(series_at(&chronicle->series, event->time_ns),
                         elapsed(callback->queued_ns, event->time_ns));
    } else if (callback->ran_on) {
        chronicle->recent.runs[chronicle->recent.count++ % KEPT_RUNS] = (struct past_run){
            callback->site, callback->ran_on->id, callback->fired_ns, event->time_ns};
        if (chronicle->recent.count % RUNS_AFTER == 0)
            copy_for_slowest(chronicle, process->delays, event->time_ns);
    }
}

/* A hung process lives on after its last event. */
static int64_t end_of(const struct result *result, const struct process *process) {
    return MAX(process->last_ns, MIN(process->killed_ns, result->last_ns));
}

static void add_unfinished(struct result *result, const struct process *process, GArray *runs) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, process->delays->threads);
    for (void *member; g_hash_table_iter_next(&each, &member, NULL);) {
        const struct thread *thread = member;
        if (!thread->running || thread->running_since_ns <= process->delays->blind_until_ns)
            continue;
        struct scene_run run = {result_origin(result, thread->running), thread->id,
                                thread->running_since_ns, end_of(result, process)};
        g_array_append_val(runs, run);
    }
}

static struct scene scene_of(struct result *result, const struct process *process,
                             const struct slow_firing *slow) {
    const struct ring *copy =
        g_hash_table_lookup(process->chronicle->copies, GSIZE_TO_POINTER(slow->id));
    const struct ring *ring = copy ? copy : &process->chronicle->recent;
    uint64_t oldest = ring->count - MIN(ring->count, KEPT_RUNS);
    struct scene scene = {
        .firing = {result_origin(result, slow->site), result_origin(result, slow->behind),
                   process->pid, slow->fired_ns, slow->latency_ns, slow->split},
        .runs = g_array_new(FALSE, FALSE, sizeof(struct scene_run)),
        .known_from = oldest ? ring->runs[oldest % KEPT_RUNS].end_ns : process->first_ns,
        .known_until =
            copy ? ring->runs[(ring->count - 1) % KEPT_RUNS].end_ns : end_of(result, process),
    };
    for (uint64_t i = oldest; i < ring->count; i++) {
        const struct past_run *past = &ring->runs[i % KEPT_RUNS];
        struct scene_run run = {result_origin(result, past->site), past->thread, past->start_ns,
                                past->end_ns};
        g_array_append_val(scene.runs, run);
    }
    add_unfinished(result, process, scene.runs);
    return scene;
}

static void scene_clear(void *scene) {
    g_array_unref(((struct scene *)scene)->runs);
}

static int slower_first(const void *left, const void *right) {
    const struct scene *a = left, *b = right;
    return (a->firing.latency_ns < b->firing.latency_ns) -
           (a->firing.latency_ns > b->firing.latency_ns);
}

void history_add(struct result *result, const struct process *process) {
    if (!process->chronicle)
        return;
    if (!result->history) {
        result->history = g_new0(struct history, 1);
        result->history->scenes = g_array_new(FALSE, FALSE, sizeof(struct scene));
        g_array_set_clear_func(result->history->scenes, scene_clear);
    }
    struct history *history = result->history;
    series_merge(&history->series, &process->chronicle->series);
    note_levels(&history->series, process, end_of(result, process),
                process->delays->waiting.length);
    for (guint i = 0; i < process->delays->slowest_count; i++) {
        const struct site *site = process->delays->slowest[i].site;
        if (!result_origin(result, site) || !result_selects(result, site))
            continue;
        struct scene scene = scene_of(result, process, &process->delays->slowest[i]);
        g_array_append_val(history->scenes, scene);
    }
    g_array_sort(history->scenes, slower_first);
    g_array_set_size(history->scenes, MIN(history->scenes->len, MOST_SLOWEST));
}

void history_free(struct history *history) {
    g_array_unref(history->scenes);
    g_free(history);
}
