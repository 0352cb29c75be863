#include "model/heap/site_heap.h"

#include "protocol/format.h"

/* The heap of a program that is built without PIE lies below this, among everyday integers. */
#define LOW_LIMIT (UINT64_C(1) << 32)

static void count_low_block(struct site_heap *heap, uint64_t offset) {
    if (!offset || offset == heap->low.last_offset)
        heap->low.regular++;
    else
        heap->low.irregular++;
    heap->low.last_offset = offset;
}

bool site_heap_could_pile_up(const struct site_heap *heap) {
    return heap->addresses.count == MANY_ADDRESSES;
}

/* Returns whether the last user_data with a gap was another. */
static bool note_address(struct site_heap *heap, uint64_t user_data) {
    if (user_data == heap->addresses.last)
        return false;
    heap->addresses.last = user_data;
    if (site_heap_could_pile_up(heap))
        return true;
    for (unsigned i = 0; i < heap->addresses.count; i++)
        if (heap->addresses.distinct[i] == user_data)
            return true;
    heap->addresses.distinct[heap->addresses.count++] = user_data;
    return true;
}

static void count_gap(struct site_heap *heap, enum leak_gap gap, uint64_t user_data) {
    heap->gaps[gap]++;
    note_address(heap, user_data);
}

/* A site that leaks gets a new address each time, so one long-lived object is no gap. */
static void count_not_seen(struct site_heap *heap, uint64_t user_data) {
    if (note_address(heap, user_data) && heap->addresses.count > 1)
        heap->gaps[GAP_NOT_SEEN]++;
}

/* Nor is one that was missed in a pause, once it has come a second time. */
static void count_paused(struct site_heap *heap, uint64_t user_data) {
    if (note_address(heap, user_data))
        heap->gaps[GAP_PAUSED] = ++heap->from_pause;
    else if (heap->from_pause == 1)
        heap->gaps[GAP_PAUSED] = 0;
}

void site_heap_count(struct site_heap *heap, const struct event *event, uint32_t revision) {
    uint64_t user_data = event->as_register.user_data, class = event->as_register.heap;
    if (class == HEAP_BLOCK || class == HEAP_SHARED_BLOCK) {
        heap->watched++;
        if (user_data < LOW_LIMIT)
            count_low_block(heap, event->as_register.block_offset);
        return;
    }
    heap->watched += class == HEAP_FOLLOWED;
    if (class == HEAP_NOT_WATCHED)
        heap->gaps[GAP_WATCH_OFF]++;
    else if (class == HEAP_OTHER_ALLOCATOR)
        heap->gaps[GAP_OTHER_ALLOCATOR]++;
    /* A user object's leak shows as a destructor that never ran. */
    else if (class == HEAP_PYTHON && event->as_register.kind != KIND_USER_OBJECT)
        count_gap(heap, GAP_PYTHON, user_data);
    else if (class == HEAP_WATCH_FULL)
        count_gap(heap, GAP_WATCH_FULL, user_data);
    else if (class == HEAP_DOUBTED || class == HEAP_MISSED)
        count_paused(heap, user_data);
    /* Before revision 1, HEAP_NOT_SEEN was also the class of static data. */
    else if (class == HEAP_NOT_SEEN && revision && user_data >= LOW_LIMIT)
        count_not_seen(heap, user_data);
    if (class == HEAP_NOT_SEEN || class == HEAP_NO_POINTER || class == HEAP_STATIC ||
        class == HEAP_MISSED)
        heap->low.strays += user_data && user_data < LOW_LIMIT && user_data != heap->last_unwatched;
    heap->last_unwatched = user_data;
}

/* Pointers lead to the start of a block, or to the same member of each. Integers fall anywhere in
 * one, and between them. */
bool site_heap_is_integer(const struct site_heap *heap, uint64_t user_data) {
    return user_data < LOW_LIMIT && heap->low.strays &&
           heap->low.strays + heap->low.irregular > heap->low.regular;
}

enum leak_gap main_leak_gap(const uint64_t gaps[LEAK_GAPS], uint64_t judged) {
    if (gaps[GAP_SUMMARY])
        return GAP_SUMMARY;
    if (gaps[GAP_WATCH_OFF])
        return GAP_WATCH_OFF;
    /* An unseen free also ends the judging of the blocks that were watched before it. */
    if (gaps[GAP_OTHER_ALLOCATOR])
        return GAP_OTHER_ALLOCATOR;
    enum leak_gap largest = 0;
    uint64_t all = 0;
    for (enum leak_gap gap = 0; gap < LEAK_GAPS; gap++) {
        all += gaps[gap];
        if (gaps[gap] > gaps[largest])
            largest = gap;
    }
    return all > judged ? largest : LEAK_GAPS;
}

enum leak_gap site_heap_gap(const struct site_heap *heap) {
    return main_leak_gap(heap->gaps, heap->watched);
}
