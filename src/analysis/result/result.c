#include "analysis/result/result.h"

#include "protocol/notices.h"

#define NAME_WIDTH 60

static void process_summary_clear(void *data) {
    struct process_summary *process = data;
    g_free(process->program);
    g_free(process->host);
    g_clear_pointer(&process->thread_names, g_hash_table_unref);
}

static void counted_reason_clear(void *data) {
    g_free(((struct counted_reason *)data)->reason);
}

static GArray *array_of(guint size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

struct result *result_new(const char *const *wrappers) {
    struct result *result = g_new(struct result, 1);
    *result = (struct result){
        .rows = rows_new(),
        .whole_from_ns = NEVER,
        .outliers = array_of(sizeof(struct outlier), NULL),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .advice = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .findings_by_row =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .processes = array_of(sizeof(struct process_summary), process_summary_clear),
        .threads = named_threads_new(),
        .not_judged = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .user_data.not_judged = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .untraced = array_of(sizeof(struct counted_reason), counted_reason_clear),
        .suppressed = array_of(sizeof(struct suppression), NULL),
        .commands = g_ptr_array_new_with_free_func(g_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .noted = g_hash_table_new(g_str_hash, g_str_equal),
        .symbolizer = symbolizer_new(),
        .origins = origins_new(wrappers),
        .first_ns = INT64_MAX,
        .last_ns = NEVER,
    };
    grouping_init(&result->groupings[GROUPING_ASKED], BY_NOTHING);
    grouping_init(&result->groupings[GROUPING_RANKS], BY_RANK);
    grouping_init(&result->groupings[GROUPING_UNRANKED], BY_PROCESS);
    latency_summary_init(&result->latency_summary);
    return result;
}

void result_free(struct result *result) {
    g_ptr_array_unref(result->rows);
    g_ptr_array_unref(result->findings);
    g_ptr_array_unref(result->advice);
    g_hash_table_unref(result->findings_by_row);
    g_array_unref(result->processes);
    g_array_unref(result->threads);
    g_array_unref(result->not_judged);
    g_array_unref(result->untraced);
    g_array_unref(result->suppressed);
    g_ptr_array_unref(result->commands);
    g_ptr_array_unref(result->notes);
    g_hash_table_unref(result->noted);
    g_array_unref(result->user_data.not_judged);
    for (int i = 0; i < GROUPINGS; i++)
        grouping_clear(&result->groupings[i]);
    g_array_unref(result->outliers);
    latency_summary_clear(&result->latency_summary);
    origins_free(result->origins);
    symbolizer_free(result->symbolizer);
    g_free(result);
}

void result_add_note(struct result *result, const char *sentence) {
    if (!sentence || g_hash_table_contains(result->noted, sentence))
        return;
    char *copy = g_strdup(sentence);
    g_ptr_array_add(result->notes, copy);
    g_hash_table_add(result->noted, copy);
}

unsigned result_lacks_events(const struct result *result) {
    return (result->losses.events ? MISSING_DISCARDED : 0) |
           (result->losses.uncounted ? MISSING_UNCOUNTED : 0) |
           (result->incomplete ? MISSING_INCOMPLETE : 0) |
           (result->whole_from_ns != NEVER ? MISSING_OVERWRITTEN : 0);
}

enum leak_gap result_leak_gap(const struct result *result) {
    return main_leak_gap(result->user_data.gaps, result->user_data.judged);
}

unsigned result_unchecked(const struct result *result) {
    bool leaks = result_leak_gap(result) != LEAK_GAPS || result->user_data.worst_site.origin;
    return (leaks ? UNCHECKED_LEAKS : 0) |
           (result_lacks_events(result) || result->untraced->len ? UNCHECKED_EVENTS : 0) |
           (result->rows->len ? 0 : UNCHECKED_CALLBACKS);
}

const char *unchecked_name(enum unchecked what) {
    return what == UNCHECKED_LEAKS ? "leaks" : what == UNCHECKED_EVENTS ? "events" : "callbacks";
}

const char *explain_leak_gap(enum leak_gap gap) {
    static const char *const texts[LEAK_GAPS] = {
        [GAP_SUMMARY] = "A summary does not follow user_data. To check that, record in full, as "
                        "with `cbtrace start`.",
        [GAP_WATCH_OFF] =
            "The heap watch was off. Leave out --no-heap, and do not set " HEAP_VARIABLE " to 0.",
        [GAP_PYTHON] = "Most user_data is Python's, and could not be followed. Pass an instance of "
                       "a class rather than a dict, a list or a buffer's address, and run without "
                       "tracemalloc, -X dev and --no-heap.",
        [GAP_OTHER_ALLOCATOR] =
            "The program's allocator can free blocks unseen. Record it once with libc's malloc, or "
            "with jemalloc, tcmalloc or mimalloc as a shared library.",
        [GAP_NOT_SEEN] = "Most user_data was not seen allocated. It comes from a private or a "
                         "statically linked allocator, or is older than the recording.",
        [GAP_WATCH_FULL] = "The heap watch had no room for most user_data. Record for less long.",
        [GAP_PAUSED] = "Most user_data was allocated while the heap watch paused, as no callback "
                       "had needed it yet. Record for longer, or register one callback with a heap "
                       "block as the program starts.",
        [GAP_MISSING_EVENTS] = "The frees of most user_data may be among the missing events.",
        [GAP_NO_EXIT] =
            "Most user_data was not freed yet, which may be a batch, a cache or a leak. "
            "To tell, record for over 30 s under load, or until a normal exit.",
        [GAP_NO_SCAN] =
            "Most user_data was not freed, and the scan for pointers to it did not "
            "finish. Record a smaller run, in which the program can read /proc/self/mem.",
    };
    return texts[gap];
}

char *result_explain_leak_gap(const struct result *result) {
    enum leak_gap gap = result_leak_gap(result);
    if (gap != LEAK_GAPS)
        return g_strdup(explain_leak_gap(gap));
    const struct unwatched_site *site = &result->user_data.worst_site;
    g_autofree char *where = origin_describe(site->origin, NAME_WIDTH);
    const char *text = explain_leak_gap(site->gap);
    return g_strdup_printf("For %s, %c%s", where, g_ascii_tolower(*text), text + 1);
}

uint64_t result_problems(const struct result *result, enum severity severity) {
    uint64_t count = 0;
    for (guint i = 0; i < result->findings->len; i++) {
        const struct finding *finding = result->findings->pdata[i];
        count += finding->severity == severity && !finding->hang;
    }
    return count;
}

static void list_finding(struct result *result, struct finding *finding) {
    if (finding->severity == SEVERITY_ADVICE) {
        g_ptr_array_add(result->advice, finding);
        return;
    }
    g_ptr_array_add(result->findings, finding);
    char *key = finding->from.named->row_key;
    if (!g_hash_table_contains(result->findings_by_row, key))
        g_hash_table_insert(result->findings_by_row, key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(result->findings_by_row, key), finding);
    GHashTableIter shares;
    g_hash_table_iter_init(&shares, finding->shares);
    for (void *group; g_hash_table_iter_next(&shares, &group, NULL);)
        g_ptr_array_add(((struct group *)group)->findings, finding);
}

static void list_consequence(struct finding *finding) {
    struct finding *hang = finding->hang;
    if (!hang->consequences)
        hang->consequences = g_ptr_array_new();
    g_ptr_array_add(hang->consequences, finding);
}

void result_sift_findings(struct result *result,
                          bool (*goes)(struct result *result, struct finding *finding)) {
    while (result->advice->len)
        g_ptr_array_add(result->findings, g_ptr_array_steal_index(result->advice, 0));
    gsize count;
    g_autofree struct finding **all =
        (struct finding **)g_ptr_array_steal(result->findings, &count);
    g_hash_table_remove_all(result->findings_by_row);
    for (int i = 0; i < GROUPINGS; i++)
        grouping_forget_findings(&result->groupings[i]);
    g_autoptr(GHashTable) gone =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)finding_free, NULL);
    for (gsize i = 0; i < count; i++) {
        g_clear_pointer(&all[i]->consequences, g_ptr_array_unref);
        if (goes(result, all[i]))
            g_hash_table_add(gone, all[i]);
        else
            list_finding(result, all[i]);
    }
    for (guint i = 0; i < result->findings->len; i++) {
        struct finding *finding = result->findings->pdata[i];
        /* What also happened without a hang is a problem of its own. */
        if (finding->due_to_hangs < finding->count || g_hash_table_contains(gone, finding->hang))
            finding->hang = NULL;
        if (finding->hang)
            list_consequence(finding);
    }
}

const GPtrArray *result_findings_at(const struct result *result, const struct row *row) {
    static const GPtrArray none;
    const GPtrArray *findings =
        row ? g_hash_table_lookup(result->findings_by_row, row->from.named->row_key) : NULL;
    return findings ? findings : &none;
}

static uint64_t count_in_part(const struct result *result, const struct finding *finding,
                              const struct row *part) {
    if (!origin_is_whole(finding->origin))
        return finding->origin == part->origin ? finding->count : 0;
    uint64_t sum = 0;
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, finding->from.counts);
    for (void *named, *count; g_hash_table_iter_next(&stacks, &named, &count);)
        sum += origins_find(result->origins, named) == part->origin ? GPOINTER_TO_SIZE(count) : 0;
    return sum;
}

static uint64_t count_at(const struct result *result, const struct finding *finding,
                         const struct row *row, const struct group *group) {
    if (!row->origin)
        return group ? finding_share(finding, group) : finding->count;
    uint64_t count = count_in_part(result, finding, row);
    for (guint i = 0; i < row->parts->len; i++)
        count += count_in_part(result, finding, row->parts->pdata[i]);
    return count;
}

uint64_t result_found_at(const struct result *result, const struct row *row, const char *kind,
                         const struct group *group) {
    const GPtrArray *findings = result_findings_at(result, row);
    uint64_t count = 0;
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (g_str_equal(finding->type->kind, kind))
            count += count_at(result, finding, row, group);
    }
    return count;
}

struct owned_memory result_owned_at(const struct result *result, const struct row *row,
                                    const char *kind, const struct group *group) {
    const GPtrArray *findings = result_findings_at(result, row);
    struct owned_memory sum = {0};
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (kind && !g_str_equal(finding->type->kind, kind))
            continue;
        struct owned_memory owned = owned_memory_of(
            &finding->blocks.owned, count_at(result, finding, row, group), finding->count);
        owned_memory_merge(&sum, &owned);
    }
    return sum;
}

/* Decides whether a cure names an option of `record` or a variable. A trace that names no command
 * may still come from `record`, which overrides the variables, so then it names both. */
static bool is_by_record(const struct result *result) {
    return result->commands->len;
}

const char *cure_for_unmarked(const struct result *result) {
    if (result->is_summary)
        return "Record in full, with --gpu-wait all,";
    return is_by_record(result) ? "Record with --gpu-wait all"
                                : "Give `cbtrace start` or `record` the option --gpu-wait all";
}

#define MAKE_ROOM "Record to a faster disk or on a less busy machine, enlarge a small /dev/shm, "

const char *cure_for_losses(const struct result *result) {
    if (result->loss_explained)
        return "The note below gives the likely cause.";
    return is_by_record(result) ? MAKE_ROOM "or trace one callback in N with --sample N."
                                : MAKE_ROOM
               "or trace one callback in N: start the program with " SAMPLE_VARIABLE
               "=N (or `cbtrace record --sample N`).";
}
