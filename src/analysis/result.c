#include "analysis/result.h"

#include "analysis/findings/findings.h"
#include "analysis/findings/stuck.h"
#include "tracepoints/format.h"

static void row_free(void *data) {
    struct row *row = data;
    commonest_clear(&row->from);
    commonest_clear(&row->live.from);
    g_clear_pointer(&row->live.holders, g_ptr_array_unref);
    tally_clear(&row->tally);
    g_array_unref(row->devices);
    g_free(row);
}

static void finding_free(void *data) {
    struct finding *finding = data;
    commonest_clear(&finding->from);
    g_clear_pointer(&finding->holders, g_ptr_array_unref);
    evidence_clear(&finding->evidence);
    g_clear_pointer(&finding->victims, g_array_unref);
    g_clear_pointer(&finding->stuck, stuck_free);
    g_clear_pointer(&finding->calls, g_ptr_array_unref);
    g_free(finding);
}

static void process_summary_clear(void *data) {
    struct process_summary *process = data;
    g_free(process->program);
    g_free(process->host);
}

static void counted_reason_clear(void *data) {
    g_free(((struct counted_reason *)data)->reason);
}

static GArray *array_of(guint size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

struct result *result_new(void) {
    struct result *result = g_new(struct result, 1);
    *result = (struct result){
        .rows = g_ptr_array_new_with_free_func(row_free),
        .findings = g_ptr_array_new_with_free_func(finding_free),
        .processes = array_of(sizeof(struct process_summary), process_summary_clear),
        .not_judged = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .contexts.not_judged = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .untraced = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .suppressed = array_of(sizeof(struct suppression), NULL),
        .commands = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .namer = namer_new(),
        .rows_by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .findings_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .origins = g_hash_table_new(NULL, NULL),
        .cited = g_hash_table_new(NULL, NULL),
        .cited_by_block = g_hash_table_new(NULL, NULL),
        .first_ns = INT64_MAX,
        .last_ns = NEVER,
    };
    lateness_init(&result->lateness);
    return result;
}

void result_free(struct result *result) {
    g_ptr_array_unref(result->rows);
    g_ptr_array_unref(result->findings);
    g_array_unref(result->processes);
    g_array_unref(result->not_judged);
    g_array_unref(result->untraced);
    g_array_unref(result->suppressed);
    g_ptr_array_unref(result->commands);
    g_ptr_array_unref(result->notes);
    g_hash_table_unref(result->rows_by_key);
    g_hash_table_unref(result->findings_by_key);
    g_hash_table_unref(result->origins);
    g_hash_table_unref(result->cited);
    g_hash_table_unref(result->cited_by_block);
    g_array_unref(result->contexts.not_judged);
    lateness_clear(&result->lateness);
    namer_free(result->namer);
    g_free(result);
}

const char *severity_name(enum severity severity) {
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

/* A line that is captured at some times and not at others gives a row of two kinds. The host node
 * is the one named, since it explains why there are more firings than registrations. */
const char *row_kind_name(const struct row *row) {
    static const char *const names[] = {
        [KIND_HOST_FUNCTION] = "host-function",
        [KIND_STREAM_CALLBACK] = "stream-callback",
        [KIND_HOST_NODE] = "host-node",
        [KIND_USER_OBJECT] = "user-object",
    };
    return row->kinds && row->from.origin->known ? names[g_bit_nth_msf(row->kinds, -1)] : NULL;
}

static void add_once(GPtrArray *texts, const char *text) {
    if (text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

void result_note(struct result *result, const char *sentence) {
    add_once(result->notes, sentence);
}

static void count_reason(GArray *reasons, const char *reason, uint64_t count) {
    for (guint i = 0; i < reasons->len; i++) {
        struct counted_reason *known = &g_array_index(reasons, struct counted_reason, i);
        if (g_str_equal(known->reason, reason)) {
            known->count += count;
            return;
        }
    }
    struct counted_reason added = {g_strdup(reason), count};
    g_array_append_val(reasons, added);
}

const struct origin *result_origin(struct result *result, const struct site *site) {
    return g_hash_table_lookup(result->origins, site);
}

struct row *result_row(struct result *result, const struct site *site) {
    const struct origin *origin = result_origin(result, site);
    struct row *row = g_hash_table_lookup(result->rows_by_key, origin->row_key);
    if (!row) {
        row = g_new0(struct row, 1);
        row->devices = g_array_new(FALSE, FALSE, sizeof(int));
        g_ptr_array_add(result->rows, row);
        g_hash_table_insert(result->rows_by_key, origin->row_key, row);
    }
    return row;
}

struct finding *result_accuse(struct result *result, const struct site *site,
                              const struct finding_type *type, uint64_t count) {
    g_autofree char *key =
        g_strdup_printf("%p %p", (const void *)type, (void *)result_row(result, site));
    struct finding *finding = g_hash_table_lookup(result->findings_by_key, key);
    if (!finding) {
        finding = g_new0(struct finding, 1);
        finding->type = type;
        g_ptr_array_add(result->findings, finding);
        g_hash_table_insert(result->findings_by_key, g_steal_pointer(&key), finding);
    }
    finding->count += count;
    commonest_count(&finding->from, result_origin(result, site), count);
    return finding;
}

void result_withhold(struct result *result, const struct site *site, const char *reason) {
    result_row(result, site)->not_judged++;
    count_reason(result->not_judged, reason, 1);
}

void result_doubt(struct result *result, const char *reason) {
    count_reason(result->not_judged, reason, 1);
}

struct cuda_call *result_call(struct result *result, const struct process *process,
                              const struct site *call, const struct site *callback) {
    const struct origin *origin = namer_name(result->namer, process, call);
    result_note(result, origin->wanted[1]);
    return cuda_call_new(origin,
                         callback ? result_origin(result, callback)->function : "a callback");
}

void result_pass_over(struct result *result, const char *reason, uint64_t contexts) {
    count_reason(result->contexts.not_judged, reason, contexts);
}

void result_add_recording(struct result *result, const struct recording *recording) {
    add_once(result->commands, recording->command);
    result->incomplete |= recording->incomplete;
    for (guint i = 0; i < recording->notes->len; i++)
        result_note(result, recording->notes->pdata[i]);
}

static void add_device(GArray *devices, int device) {
    guint at = 0;
    while (at < devices->len && g_array_index(devices, int, at) < device)
        at++;
    if (at == devices->len || g_array_index(devices, int, at) != device)
        g_array_insert_val(devices, at, device);
}

static void add_site(struct result *result, const struct process *process,
                     const struct site *site) {
    const struct origin *origin = namer_name(result->namer, process, site);
    g_hash_table_insert(result->origins, (void *)site, (void *)origin);
    for (size_t i = 0; i < G_N_ELEMENTS(origin->wanted); i++)
        result_note(result, origin->wanted[i]);
    if (!origin->known)
        result_note(result, "The row (unknown) holds callbacks that were registered before the "
                            "recording began, or whose registration or site was lost.");
    struct row *row = result_row(result, site);
    row->kinds |= site->kinds;
    tally_merge(&row->tally, &site->tally);
    commonest_count(&row->from, origin, site->tally.registered + site->tally.rejected);
    GHashTableIter contexts;
    g_hash_table_iter_init(&contexts, site->contexts);
    for (void *id; g_hash_table_iter_next(&contexts, &id, NULL);) {
        const struct context *context = process_context(process, GPOINTER_TO_UINT(id));
        if (context && context->device >= 0)
            add_device(row->devices, context->device);
    }
}

static void add_process(struct result *result, const struct process *process) {
    struct process_summary summary = {
        .pid = process->pid,
        .program = g_strdup(process->program),
        .host = g_strdup(process->host),
        .ending = process->ending,
        .signal = process->signal,
    };
    GHashTableIter each;
    g_hash_table_iter_init(&each, process->sites);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct site *site = value;
        if (site->tally.registered || site->tally.rejected || site->tally.fired || site->launched ||
            site->runs_calling_cuda)
            add_site(result, process, site);
        summary.registered += site->tally.registered;
        summary.rejected += site->tally.rejected;
        summary.fired += site->tally.fired;
    }
    g_array_append_val(result->processes, summary);
    findings_search(process, result);
    lateness_add(result, process);
    g_hash_table_remove_all(result->origins);

    g_hash_table_iter_init(&each, process->untraced);
    for (void *reason, *count; g_hash_table_iter_next(&each, &reason, &count);)
        count_reason(result->untraced, reason, *(uint64_t *)count);
    for (guint i = 0; i < process->remarks->len; i++)
        result_note(result, process->remarks->pdata[i]);
    result->first_ns = MIN(result->first_ns, process->first_ns);
    result->last_ns = MAX(result->last_ns, process->last_ns);
}

void result_add_model(struct result *result, const struct model *model) {
    result->losses.events += model->losses.events;
    result->losses.packets += model->losses.packets;
    result->losses.uncounted |= model->losses.uncounted;
    for (guint i = 0; i < model->processes->len; i++) {
        const struct process *process = model->processes->pdata[i];
        add_process(result, process);
        if (process->skipped_beats && !model->losses.events) {
            result->incomplete = true;
            result_note(result, "A process's heartbeats have a gap: was the session stopped and "
                                "started again?");
        }
    }
}
