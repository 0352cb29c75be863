#include "tracer/summary/counters.h"

#include "tracer/core/compiler.h"
#include "tracer/summary/occurrences.h"
#include "tracer/summary/tables.h"

#define LOAD(object) atomic_load_explicit(&(object), memory_order_acquire)
#define ADD(object, more) atomic_fetch_add_explicit(&(object), more, memory_order_release)

/* Two threads may each add one for the same site and context. Both are then written. */
COLD static unsigned add_counters(struct summary_tables *tables, uint32_t site, uint16_t context) {
    unsigned index = summary_tables_claim(&tables->last_counters, MAX_COUNTERS);
    if (!index) {
        summary_note_lack(SUMMARY_LACKS_SITES);
        return 0;
    }
    struct counters *counters = &tables->counters[index];
    counters->site = site;
    counters->context = context;
    uint16_t first = tables->by_site[site];
    do
        counters->next = first;
    while (!atomic_compare_exchange_weak(&tables->by_site[site], &first, (uint16_t)index));
    return index;
}

struct counters *counters_of(uint32_t site, uint16_t context, enum callback_kind kind) {
    struct summary_tables *tables = LOAD(summary_tables);
    if (UNLIKELY(!tables) && !(tables = summary_tables_map()))
        return NULL;
    unsigned index = LOAD(tables->by_site[site]);
    while (index && LOAD(tables->counters[index].context) != context)
        index = LOAD(tables->counters[index].next);
    if (UNLIKELY(!index))
        index = add_counters(tables, site, context);
    struct counters *counters = &tables->counters[index];
    if (UNLIKELY(!(LOAD(counters->kinds) & 1U << kind)))
        counters->kinds |= 1U << kind;
    return counters;
}

static void add_to_tally(struct tally *tally, const struct thread *_Atomic const *owner,
                         const struct thread *thread, uint64_t more) {
    if (UNLIKELY(!thread || LOAD(*owner) != thread))
        ADD(tally->of_others, more);
    else
        atomic_store_explicit(&tally->of_owner, LOAD(tally->of_owner) + more, memory_order_release);
}

static void own_if_first(const struct thread *_Atomic *owner, const struct thread *thread) {
    if (UNLIKELY(!LOAD(*owner)))
        atomic_compare_exchange_strong(owner, &(const struct thread *){NULL}, thread);
}

void counters_add_registration(struct counters *counters, const struct thread *thread) {
    if (UNLIKELY(!counters))
        return;
    own_if_first(&counters->registrant, thread);
    add_to_tally(&counters->registered, &counters->registrant, thread, 1);
}

void counters_add_refusal(struct counters *counters, int result) {
    occurrence_add_status(counters, OCCURRENCE_REJECTED, UNKNOWN_ID, result);
}

void counters_add_launch(struct counters *counters) {
    if (counters)
        ADD(counters->launched, 1);
}

void counters_add_firing(struct counters *counters, const struct thread *thread, int32_t tid) {
    if (UNLIKELY(!counters))
        return;
    own_if_first(&counters->owner, thread);
    atomic_store_explicit(&counters->thread, tid, memory_order_relaxed);
    add_to_tally(&counters->fired, &counters->owner, thread, 1);
}

static void raise_to(_Atomic uint64_t *highest, uint64_t value) {
    uint64_t seen = atomic_load_explicit(highest, memory_order_relaxed);
    while (UNLIKELY(value > seen) && !atomic_compare_exchange_weak(highest, &seen, value))
        continue;
}

COLD static unsigned add_octave(struct summary_tables *tables, _Atomic uint16_t *place) {
    uint16_t other = 0, index = (uint16_t)summary_tables_claim(&tables->last_octave, MAX_OCTAVES);
    if (!index)
        summary_note_lack(SUMMARY_LACKS_BUCKETS);
    return atomic_compare_exchange_strong(place, &other, index) ? index : other;
}

void counters_add_duration(struct counters *counters, const struct thread *thread,
                           enum measure measure, uint64_t ns) {
    if (UNLIKELY(!counters))
        return;
    struct summary_tables *tables = LOAD(summary_tables);
    unsigned bucket = bucket_of(ns);
    _Atomic uint16_t *place = &counters->octaves[measure][bucket / OCTAVE_BUCKETS];
    unsigned octave = LOAD(*place);
    if (UNLIKELY(!octave) && !(octave = add_octave(tables, place)))
        return;
    struct extremes *extremes = &counters->extremes[measure];
    raise_to(&extremes->max, ns);
    raise_to(&extremes->inverted_min, ~ns);
    add_to_tally(&extremes->sum, &counters->owner, thread, ns);
    ADD(tables->octaves[octave].counts[bucket % OCTAVE_BUCKETS], 1);
}
