#include "analysis/checks/shared/user_data.h"

#include "analysis/checks/shared/inconclusive.h"
#include "model/summary/summary.h"

struct reason {
    enum unjudged_reason why;
    const char *text;
};

static const struct reason unwatched_reasons[HEAP_UNKNOWN_CLASS + 1] = {
    [HEAP_NOT_WATCHED] = {UNJUDGED_UNWATCHED, "heap watch off"},
    [HEAP_NO_POINTER] = {UNJUDGED_NO_BLOCK, "null or an integer"},
    [HEAP_ON_STACK] = {UNJUDGED_NO_BLOCK, "on the stack"},
    [HEAP_NOT_SEEN] = {UNJUDGED_NO_BLOCK, "static or not seen allocated"},
    [HEAP_OTHER_ALLOCATOR] = {UNJUDGED_UNWATCHED, "from another allocator"},
    [HEAP_WATCH_FULL] = {UNJUDGED_UNWATCHED, "heap watch full"},
    [HEAP_PYTHON] = {UNJUDGED_NO_BLOCK, "owned by Python"},
    [HEAP_STATIC] = {UNJUDGED_NO_BLOCK, "static or not seen allocated"},
    [HEAP_DOUBTED] = {UNJUDGED_UNWATCHED, "missed while the heap watch paused"},
    [HEAP_MISSED] = {UNJUDGED_UNWATCHED, "missed while the heap watch paused"},
    [HEAP_UNKNOWN_CLASS] = {UNJUDGED_UNWATCHED, "of a class unknown to this cbtrace"},
};

static const struct reason state_reasons[] = {
    [BLOCK_SHARED] = {UNJUDGED_UNCLEAR, "shared between registrations"},
    [BLOCK_INTEGER] = {UNJUDGED_NO_BLOCK, "null or an integer"},
    [BLOCK_IN_DOUBT] = {UNJUDGED_UNCLEAR, "near lost events"},
    [BLOCK_IN_USE] = {UNJUDGED_UNCLEAR, "still in use at the end"},
    [BLOCK_NOT_FREED] = {UNJUDGED_UNWATCHED, "not yet freed, with no normal exit"},
};

static const struct reason unproven_pile = {
    UNJUDGED_UNWATCHED, "piling up, perhaps for a batch: record for over 30 s to tell"};
static const struct reason not_scanned = {
    UNJUDGED_UNWATCHED, "not freed, and the scan could not tell whether it was lost"};

/* Returns false if some check has counted that use already. */
static bool mark_counted(struct builder *builder, const struct block_use *use) {
    if (!g_hash_table_add(builder->attached, (void *)use))
        return false;
    gsize uses = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->attached_by_block, use->block));
    g_hash_table_insert(builder->attached_by_block, use->block, GSIZE_TO_POINTER(uses + 1));
    return true;
}

static void attach(struct builder *builder, struct finding *finding, const struct block_use *use) {
    leaked_blocks_add_example(&finding->blocks, use->pointer);
    builder->result->user_data.judged += mark_counted(builder, use);
}

void attach_block(struct builder *builder, struct finding *finding, const struct block_use *use,
                  uint64_t span_ns) {
    attach(builder, finding, use);
    leaked_blocks_add(&finding->blocks, use, span_ns);
}

void attach_block_of_unfired(const struct process *process, struct builder *builder,
                             struct finding *finding, const struct block_use *use) {
    if (!use)
        return;
    attach(builder, finding, use);
    if (!use->block->freed)
        leaked_blocks_add(&finding->blocks, use, elapsed(process->first_ns, process->last_ns));
}

static void add_unjudged(struct builder *builder, struct reason reason, uint64_t count) {
    builder->result->user_data.unjudged[reason.why] += count;
    count_reason(builder->result->user_data.not_judged, reason.text, count);
}

void count_unproven_pile(struct builder *builder, const struct block_use *use) {
    if (mark_counted(builder, use)) {
        add_unjudged(builder, unproven_pile, 1);
        builder->result->user_data.gaps[GAP_NO_EXIT]++;
    }
}

/* Takes the registrations with unjudged Python objects from `judged`, and returns the rest. */
static uint64_t count_python_gaps(struct builder *builder, uint64_t judged) {
    const struct reason reasons[LEAK_GAPS] = {
        [GAP_PYTHON] = unwatched_reasons[HEAP_PYTHON],
        [GAP_MISSING_EVENTS] = state_reasons[BLOCK_IN_DOUBT],
        [GAP_NO_EXIT] = state_reasons[BLOCK_NOT_FREED],
    };
    for (enum leak_gap gap = 0; gap < LEAK_GAPS; gap++) {
        uint64_t count = MIN(builder->python_gaps[gap], judged);
        if (count)
            add_unjudged(builder, reasons[gap], count);
        builder->result->user_data.gaps[gap] += count;
        judged -= count;
    }
    return judged;
}

static void count_gaps_of_sites(const struct process *process, uint64_t *gaps) {
    GHashTableIter sites;
    g_hash_table_iter_init(&sites, process->sites);
    for (void *site; g_hash_table_iter_next(&sites, NULL, &site);)
        for (enum leak_gap gap = 0; gap < LEAK_GAPS; gap++)
            gaps[gap] += ((const struct site *)site)->heap.gaps[gap];
}

void count_user_data(const struct process *process, struct builder *builder) {
    const struct heap_blocks *heap = process->heap;
    uint64_t by_state[G_N_ELEMENTS(state_reasons)] = {
        [BLOCK_SHARED] = heap->shared_uses, [BLOCK_FREED] = heap->freed_uses};
    for (const GList *link = heap->blocks.head; link; link = link->next) {
        const struct block *block = link->data;
        gsize attached = GPOINTER_TO_SIZE(g_hash_table_lookup(builder->attached_by_block, block));
        enum block_state state = block_state(process, block);
        if (state == BLOCK_NOT_FREED && process->ending == ENDING_EXITED &&
            block->reach != REACH_UNKNOWN)
            state = BLOCK_FREED; /* as good as that: the program kept it to the end */
        by_state[state] += block->uses - attached;
    }
    builder->result->user_data.judged +=
        count_python_gaps(builder, by_state[BLOCK_FREED] + heap->unwatched[HEAP_FOLLOWED]);
    uint64_t *gaps = builder->result->user_data.gaps;
    count_gaps_of_sites(process, gaps);
    if (process->summary && process->summary->registered)
        add_unjudged(builder, (struct reason){UNJUDGED_UNWATCHED, "only a summary was recorded"},
                     process->summary->registered);
    gaps[GAP_MISSING_EVENTS] += by_state[BLOCK_IN_DOUBT];
    gaps[process->ending == ENDING_EXITED ? GAP_NO_SCAN : GAP_NO_EXIT] += by_state[BLOCK_NOT_FREED];
    for (size_t i = 0; i < G_N_ELEMENTS(unwatched_reasons); i++)
        if (heap->unwatched[i] && i != HEAP_FOLLOWED)
            add_unjudged(builder, unwatched_reasons[i], heap->unwatched[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(state_reasons); i++) {
        struct reason reason = state_reasons[i];
        if (i == BLOCK_IN_DOUBT)
            reason.text = why_events_missing(process, process->missing_until_ns, reason.text);
        if (i == BLOCK_NOT_FREED && process->ending == ENDING_EXITED)
            reason = not_scanned;
        if (by_state[i] && i != BLOCK_FREED)
            add_unjudged(builder, reason, by_state[i]);
    }
}
