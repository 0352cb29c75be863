#include "tracer/summary/read_out.h"

#include "protocol/count_coding.h"
#include "protocol/delay_coding.h"
#include "tracer/summary/tables.h"
#include <string.h>

#define READ_ATTEMPTS 100

/* A figure that is 0 is not written to, or the cache line would be taken from its thread. */
#define READ(object, takes)                                                                        \
    ((takes) && (object) ? atomic_exchange(&(object), 0) : (takes) ? 0 : (object))

static uint64_t read_tally(struct tally *tally, bool takes) {
    uint64_t rise = tally->of_owner + tally->of_others - tally->taken;
    if (takes && rise)
        tally->taken += rise;
    return rise;
}

struct histogram_copy {
    uint32_t counts[BUCKETS];
    unsigned first; /* that is not empty; else BUCKETS */
};

static void copy_buckets(struct summary_tables *tables, const _Atomic uint16_t *octaves, bool takes,
                         struct histogram_copy *copy) {
    memset(copy->counts, 0, sizeof copy->counts);
    copy->first = BUCKETS;
    for (unsigned octave = OCTAVES; octave-- > 0;) {
        unsigned index = octaves[octave];
        for (unsigned step = OCTAVE_BUCKETS; index && step-- > 0;) {
            unsigned bucket = octave * OCTAVE_BUCKETS + step;
            if ((copy->counts[bucket] = READ(tables->octaves[index].counts[step], takes)))
                copy->first = bucket;
        }
    }
}

/* A duration that is being added may have its sum and its bucket in different slices. */
static void visit_histogram(const struct histogram_copy *copy, struct extremes *extremes,
                            bool takes, struct histogram_fields fields, entry_visitor *visit) {
    if (copy->first == BUCKETS)
        return;
    fields.sum_ns = read_tally(&extremes->sum, takes);
    fields.min_ns = ~READ(extremes->inverted_min, takes);
    fields.max_ns = READ(extremes->max, takes);
    for (unsigned bucket = copy->first; bucket < BUCKETS;) {
        struct summary_entry entry = SUMMARY_ENTRY(histogram, HISTOGRAM, fields);
        entry.as_histogram.first_bucket = (uint16_t)bucket;
        size_t length = code_counts(copy->counts, &bucket, entry.coded_counts);
        entry.as_histogram.counts_length = (uint8_t)length;
        entry.size += length;
        visit(&entry);
    }
}

static uint64_t fingerprint_of(struct counters *counters) {
    return read_tally(&counters->registered, false) + counters->launched +
           (read_tally(&counters->fired, false) << 32) +
           read_tally(&counters->extremes[MEASURE_RUN].sum, false);
}

static void visit_counters(struct summary_tables *tables, unsigned index, enum slice_state state,
                           entry_visitor *visit) {
    struct counters *counters = &tables->counters[index];
    bool takes = state == SLICE_CLOSED;
    uint64_t fingerprint = fingerprint_of(counters);
    if (state == SLICE_CHANGES && fingerprint == counters->last_written)
        return;
    if (state == SLICE_CHANGES || takes)
        counters->last_written = takes ? 0 : fingerprint;

    /* The durations are read first, so that each has its firing in this slice or an earlier one. */
    static struct histogram_copy copies[MEASURES];
    bool has_durations = false;
    for (int measure = 0; measure < MEASURES; measure++) {
        copy_buckets(tables, counters->octaves[measure], takes, &copies[measure]);
        has_durations |= copies[measure].first < BUCKETS;
    }
    struct counts_fields fields = {.entry = (uint16_t)index};
    fields.fired = (uint32_t)read_tally(&counters->fired, takes);
    fields.launched = READ(counters->launched, takes);
    fields.registered = (uint32_t)read_tally(&counters->registered, takes);
    if (!has_durations && !fields.fired && !fields.launched && !fields.registered)
        return;
    fields.site = counters->site;
    fields.context = counters->context;
    fields.kinds = counters->kinds;
    fields.thread = counters->thread;
    visit(&SUMMARY_ENTRY(counts, COUNTS, fields));
    for (int measure = 0; measure < MEASURES; measure++)
        visit_histogram(&copies[measure], &counters->extremes[measure], takes,
                        (struct histogram_fields){.entry = fields.entry, .measure = measure},
                        visit);
}

static void visit_occurrence(const struct occurrence_key *key, uint16_t index, uint64_t count,
                             entry_visitor *visit) {
    struct occurrence_fields fields = {.entry = index,
                                       .kind = (uint8_t)key->kind,
                                       .site = key->of->site,
                                       .context = key->of->context,
                                       .other_site = key->other_site,
                                       .status = key->status,
                                       .type = key->type,
                                       .count = count};
    visit(&SUMMARY_ENTRY(occurrence, OCCURRENCE, fields));
}

/* Visits the pairs that the entry has gathered, and empties it. */
static void visit_delays(struct summary_entry *delays, entry_visitor *visit) {
    delays->size = offsetof(struct summary_entry, coded_pairs) + delays->as_delays.pairs_length;
    if (delays->as_delays.pairs_length)
        visit(delays);
    delays->as_delays.pairs_length = 0;
}

static void gather_delay(struct summary_entry *delays, struct delay_pair pair,
                         entry_visitor *visit) {
    uint8_t *length = &delays->as_delays.pairs_length;
    if (*length + LONGEST_CODED_PAIR > MAX_CODED_BYTES)
        visit_delays(delays, visit);
    *length += code_delay_pair(delays->coded_pairs + *length, pair);
}

static void visit_occurrences(struct summary_tables *tables, bool takes, entry_visitor *visit) {
    struct summary_entry delays = SUMMARY_ENTRY(delays, DELAYS, {0});
    for (uint16_t i = 0; i < MAX_OCCURRENCES; i++) {
        struct occurrence *occurrence = &tables->occurrences[i];
        const struct occurrence_key *key = &occurrence->key;
        uint64_t count = READ(occurrence->count, takes);
        if (count && key->kind == OCCURRENCE_HELD_UP)
            gather_delay(&delays,
                         (struct delay_pair){i, key->of->site, key->other_site, count,
                                             READ(occurrence->ns, takes)},
                         visit);
        else if (count)
            visit_occurrence(key, i, count, visit);
    }
    visit_delays(&delays, visit);
}

/* The thread may be changing the list, which its version shows. */
__attribute__((no_sanitize("thread"), noinline)) static void
copy_slowest(const struct callback_thread *thread, struct slow_firing_fields *copy) {
    const volatile char *from = (const volatile char *)thread->slowest;
    for (size_t i = 0; i < sizeof thread->slowest; i++)
        ((char *)copy)[i] = from[i];
}

/* A list that cannot be read now, or that changes just after, is in the next slice (too). */
static void visit_slowest(struct callback_thread *thread, bool takes, entry_visitor *visit) {
    struct slow_firing_fields copy[SLOWEST_FIRINGS + 1];
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        uint32_t version = thread->version;
        if (version == thread->taken)
            return;
        copy_slowest(thread, copy);
        if (version % 2 || atomic_fetch_add(&thread->version, 0) != version)
            continue;
        if (takes)
            thread->taken = version;
        for (int i = 0; i <= SLOWEST_FIRINGS; i++)
            if (copy[i].id)
                visit(&SUMMARY_ENTRY(slow_firing, SLOW_FIRING, copy[i]));
        return;
    }
}

void summary_read_out(enum slice_state state, entry_visitor *visit) {
    struct summary_tables *tables = summary_tables;
    if (!tables)
        return;
    for (unsigned i = 0; i <= tables->last_counters; i++)
        visit_counters(tables, i, state, visit);
    visit_occurrences(tables, state == SLICE_CLOSED, visit);
    for (unsigned i = 0; i < tables->callback_thread_count; i++)
        visit_slowest(&tables->callback_threads[i], state == SLICE_CLOSED, visit);
}
