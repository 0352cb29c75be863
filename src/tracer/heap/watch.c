#include "tracer/heap/watch.h"

#include "inproc/elf_module.h"
#include "tracepoints/events.h"
#include "tracer/heap/adopt.h"
#include "tracer/heap/bypass.h"
#include "tracer/heap/pause.h"
#include "tracer/heap/search.h"
#include "tracer/thread/thread.h"
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define WAYS 8 /* the bits of a byte in the `watched` filter */
#define MIN_ADDRESS 65536
#define MAX_STACK_SIZE (8 << 20)
#define MOVING 1 /* in a watch's start: realloc has the block, and may give its address away */

#define LOAD(object) atomic_load_explicit(&(object), memory_order_relaxed)
#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_relaxed)

/* One watched block. The thread that sets its bit in the filter owns it, and sets `start` last. */
struct watch {
    _Alignas(32) _Atomic uintptr_t start;
    _Atomic uint32_t block;
    _Atomic bool known_shared;
    /* While this record's id ends in `block`, the callback has not run. NULL: it may run at any
     * time. */
    const struct callback_record *_Atomic record;
    _Atomic uint32_t size;
};

/* An 8-way table indexed [way][bucket], so that the pages of later ways stay untouched until
 * buckets collide. The filter comes after it in the same mapping. */
static struct watch (*watches)[HEAP_BUCKETS];
#define MAPPED_SIZE (WAYS * sizeof *watches + HEAP_BUCKETS)

static _Atomic bool was_wiped;
static _Atomic bool adoption_failed; /* so the table lacks blocks from the pause */

static _Atomic uint8_t *filter_of(uintptr_t start) {
    return (_Atomic uint8_t *)watches[WAYS] + heap_bucket(start);
}

static struct watch *find(uintptr_t start) {
    for (unsigned ways = *filter_of(start); ways; ways &= ways - 1) {
        struct watch *watch = &watches[__builtin_ctz(ways)][heap_bucket(start)];
        if (watch->start == start)
            return watch;
    }
    return NULL;
}

static struct watch *claim(uintptr_t start) {
    _Atomic uint8_t *filter = filter_of(start);
    for (uint8_t ways = LOAD(*filter); ways != UINT8_MAX;) {
        int way = __builtin_ctz(~(unsigned)ways);
        if (atomic_compare_exchange_weak(filter, &ways, ways | 1U << way))
            return &watches[way][heap_bucket(start)];
    }
    return NULL;
}

static void flag_slot(uintptr_t start, uint32_t flag) {
    uint64_t held;
    _Atomic uint64_t *slot =
        heap_find_slot(&the_preload->heap.tables, start, heap_tag(start), &held);
    if (!slot)
        return;
    while (heap_slot_has(held, heap_tag(start)) && !(held & flag) &&
           !atomic_compare_exchange_weak(slot, &held, held | flag))
        continue;
}

static bool is_pointer(const void *user_data) {
    return (intptr_t)user_data >= MIN_ADDRESS;
}

static bool is_on(void) {
    return the_preload->heap.mode == HEAP_ON && watches && !the_preload->heap.foreign;
}

/* The only blocks below 4 GiB lie between an executable without PIE and its break. */
static bool may_be_block(uintptr_t pointer) {
    return pointer > UINT32_MAX || (pointer > getauxval(AT_PHDR) && pointer < (uintptr_t)sbrk(0));
}

/* Classes a user_data that is in no known block. `is_resuming` was read before the search. */
static enum heap_class class_outside_blocks(const void *user_data, uintptr_t frame,
                                            bool is_resuming) {
    uintptr_t pointer = (uintptr_t)user_data;
    if (pointer - frame < MAX_STACK_SIZE)
        return HEAP_ON_STACK;
    if (elf_module_surely_has(user_data))
        return HEAP_STATIC;
    return (is_resuming || adoption_failed) && may_be_block(pointer) ? HEAP_MISSED : HEAP_NOT_SEEN;
}

NOINLINE static enum heap_class follow(struct registration *registration,
                                       const struct callback_record *record, uintptr_t frame,
                                       bool is_resuming) {
    uintptr_t pointer = (uintptr_t)registration->user_data;
    struct block block = heap_search(&the_preload->heap.tables, pointer);
    if (!block.start)
        return class_outside_blocks(registration->user_data, frame, is_resuming);

    struct watch *known = find(block.start);
    if (!known && block.adopted && the_preload->heap.doubts_adopted)
        return HEAP_DOUBTED;
    struct watch *watch = known ? known : claim(block.start);
    if (!watch)
        return HEAP_WATCH_FULL;
    flag_slot(block.start, HEAP_WATCHED);
    STORE(watch->record, known ? NULL : record);
    STORE(watch->known_shared, known || block.unsampled);
    if (!known) {
        STORE(watch->size, block.size);
        STORE(watch->block, (uint32_t)registration->id);
        atomic_store_explicit(&watch->start, block.start, memory_order_release);
    }
    registration->block = LOAD(watch->block);
    registration->block_size = block.size;
    registration->block_offset = (uint32_t)(pointer - block.start);
    registration->block_is_adopted = block.adopted;
    return known || block.unsampled ? HEAP_SHARED_BLOCK : HEAP_BLOCK;
}

void heap_watch_prefetch(const void *user_data) {
    uintptr_t start = (uintptr_t)user_data;
    if (!is_pointer(user_data) || !is_on())
        return;
    __builtin_prefetch((const void *)heap_word(&the_preload->heap.tables, heap_slot(start)), 1);
    __builtin_prefetch((const void *)filter_of(start), 1);
    __builtin_prefetch(&watches[0][heap_bucket(start)], 1);
}

void heap_watch_add(struct registration *registration, const struct callback_record *record,
                    const void *frame) {
    if (!is_pointer(registration->user_data)) {
        registration->heap = HEAP_NO_POINTER;
        return;
    }
    heap_need_watch();
    bool is_resuming = heap_need == HEAP_AWAITED; /* the wait has run out */
    if (is_on())
        registration->heap = follow(registration, record, (uintptr_t)frame, is_resuming);
    else if (the_preload->heap.foreign)
        registration->heap = HEAP_OTHER_ALLOCATOR;
    else if (is_resuming)
        registration->heap = class_outside_blocks(registration->user_data, (uintptr_t)frame, true);
    else
        registration->heap = HEAP_NOT_WATCHED;
}

static void mark_shared(struct watch *watch) {
    if (!LOAD(watch->known_shared)) {
        STORE(watch->known_shared, true);
        write_share(&(struct share_fields){.block = LOAD(watch->block)});
    }
}

NOINLINE static void mark_unsampled(uintptr_t pointer) {
    const struct heap *heap = &the_preload->heap;
    struct block block = heap_search(&heap->tables, pointer);
    if (block.start)
        flag_slot(block.start, HEAP_UNSAMPLED);
    struct watch *watch = find(block.start ? block.start : pointer);
    if (watch)
        mark_shared(watch);
}

void heap_mark_unsampled(const void *user_data) {
    if (!is_pointer(user_data))
        return;
    heap_need_watch();
    if (is_on())
        mark_unsampled((uintptr_t)user_data);
}

static bool is_pending(const struct watch *watch) {
    const struct callback_record *record = LOAD(watch->record);
    return record && (uint32_t)LOAD(record->pending_id) == LOAD(watch->block);
}

void heap_watch_each_idle(heap_visitor *visit, void *data) {
    const _Atomic uint8_t *filter = is_on() ? filter_of(0) : NULL;
    for (size_t bucket = 0; filter && bucket < HEAP_BUCKETS; bucket++)
        for (unsigned ways = LOAD(filter[bucket]); ways && is_on(); ways &= ways - 1) {
            const struct watch *watch = &watches[__builtin_ctz(ways)][bucket];
            uintptr_t start = watch->start;
            if (start && !(start & MOVING) && !LOAD(watch->known_shared) && !is_pending(watch) &&
                !visit(data, start, LOAD(watch->size), LOAD(watch->block)))
                return;
        }
}

bool heap_watch_knows_all(void) {
    return !was_wiped && !the_preload->heap.tables.incomplete && !the_preload->heap.library_start;
}

bool heap_watch_owns(uintptr_t address) {
    return address - (uintptr_t)watches < MAPPED_SIZE;
}

/* The stack is taken only if the callback may still run, when this free could be the bug. It has
 * no Python frames: those may be half torn down when the interpreter frees something. */
static uint32_t site_of_free(const struct watch *watch, const struct hook *function,
                             const struct caller *caller) {
    struct thread *thread = thread_self();
    if (LOAD(watch->record) && !is_pending(watch))
        return UNKNOWN_ID;
    struct call call = {.hook = function, .caller = *caller};
    return thread ? site_id(&thread->sites, stack_of(&thread->stacks, &call), NO_CALLEE)
                  : UNKNOWN_ID;
}

static void release(struct watch *watch, uintptr_t start, const struct hook *function,
                    const struct caller *caller) {
    int saved_errno = errno;
    if (!process_is_new_child()) {
        uint32_t site = site_of_free(watch, function, caller);
        write_free(&(struct free_fields){.block = LOAD(watch->block), .site = site});
    }
    STORE(watch->start, 0);
    *filter_of(start) &= ~(1U << (watch - watches[0]) / HEAP_BUCKETS);
    errno = saved_errno;
}

/* Two threads that first register a block at the same moment both make a watch for it. */
static void freeing(void *block, const struct caller *caller) {
    static const struct hook function = {.symbol = "free", .name = ""};
    for (struct watch *watch; (watch = find((uintptr_t)block));)
        release(watch, (uintptr_t)block, &function, caller);
}

static void *reallocate(struct resize *resize, const struct caller *caller) {
    static const struct hook function = {.symbol = "realloc", .name = ""};
    uintptr_t start = (uintptr_t)resize->block;
    struct watch *held[WAYS];
    int count = 0;
    while (count < WAYS && (held[count] = find(start)))
        held[count++]->start = start | MOVING;
    void *moved = resize->run(resize);
    size_t size = resize->size;
    while (count-- > 0) {
        if ((uintptr_t)moved == start)
            STORE(held[count]->size, size < UINT32_MAX ? size : UINT32_MAX);
        if ((uintptr_t)moved == start || (!moved && size))
            held[count]->start = start;
        else
            release(held[count], start, &function, caller);
    }
    return moved;
}

/* Where one free went unseen others may have, so no block is judged from then on. Those that are
 * watched become shared, which no check accuses of a leak. */
static void freed_unseen(void *block) {
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if ((block && !find((uintptr_t)block)) || process_is_new_child() ||
        atomic_flag_test_and_set(&done))
        return;
    int saved_errno = errno;
    the_preload->heap.foreign = true;
    for (size_t bucket = 0; bucket < HEAP_BUCKETS; bucket++)
        for (unsigned ways = LOAD(filter_of(0)[bucket]); ways; ways &= ways - 1)
            if (watches[__builtin_ctz(ways)][bucket].start)
                mark_shared(&watches[__builtin_ctz(ways)][bucket]);
    errno = saved_errno;
}

/* Zeroes memory. madvise fails where the program has locked its memory; then whole words are
 * stored, as threads that found the watch on may still be reading pointers. */
static void clear(void *memory, size_t size) {
    if (madvise(memory, size, MADV_DONTNEED) == 0)
        return;
    _Atomic uint64_t *words = memory;
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (LOAD(words[i]))
            STORE(words[i], 0);
}

/* Forgets every block, since frees go unseen while the watch is off. */
static void wipe(struct heap *heap) {
    was_wiped = true;
    adoption_failed = false;
    for (size_t i = 0; i < HEAP_PART_WORDS; i++) {
        void *_Atomic *parts = heap->tables.directories[i];
        for (size_t j = 0; parts && j < HEAP_PART_WORDS; j++)
            if (parts[j])
                clear(parts[j], HEAP_PART_SIZE);
    }
    heap->tables.incomplete = heap->limited || heap->own_parts >= HEAP_OWN_PARTS;
    heap->tables.has_adopted = false;
    if (watches)
        clear(watches, MAPPED_SIZE);
}

static bool prepare(struct heap *heap) {
    if (watches)
        return true;
    if (!the_preload->admit_heap_table(MAPPED_SIZE + HEAP_SHARED_PARTS * HEAP_PART_SIZE))
        return false;
    void *memory = mmap(NULL, MAPPED_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, MAPPED_SIZE, MADV_NOHUGEPAGE);
    madvise(memory, MAPPED_SIZE, MADV_WIPEONFORK); /* for a child that runs no fork handler */
    heap->freeing = freeing;
    heap->reallocate = reallocate;
    heap->freed_unseen = freed_unseen;
    watches = memory;
    heap->watched = filter_of(0);
    heap->parts_left = HEAP_ALL_PARTS;
    return true;
}

static void turn_off(struct heap *heap) {
    if (heap->mode != HEAP_OFF) {
        heap->mode = HEAP_OFF;
        wipe(heap);
    }
}

/* Returns whether it was off, and so knows no block. */
static bool turn_on(struct heap *heap) {
    int mode = HEAP_STARTUP;
    if (atomic_compare_exchange_strong(&heap->mode, &mode, HEAP_ON) || mode != HEAP_OFF ||
        !heap_bypass_end())
        return false;
    wipe(heap);
    heap->mode = HEAP_ON;
    return true;
}

/* The preload turns the watch off by itself. Returns whether that is still to come. */
static bool let_pause(struct heap *heap) {
    heap->expects_recording = true;
    if (heap->mode != HEAP_OFF)
        return true;
    if (!was_wiped)
        wipe(heap);
    return false;
}

bool heap_watch_update(bool (*go_on)(void)) {
    struct heap *heap = &the_preload->heap;
    /* If it turns foreign while on, the frees of the blocks that are watched must still be seen. */
    bool wanted = EVENT_ENABLED(free) && !heap->forbidden &&
                  (!heap->foreign || (watches && heap->mode == HEAP_ON)) && prepare(heap);
    heap_pause_applies = wanted && heap->may_pause;
    enum heap_need need = heap_need;
    if (heap_pause_applies && need == HEAP_UNNEEDED)
        return let_pause(heap);
    if (!wanted)
        turn_off(heap);
    else if (turn_on(heap) && need == HEAP_AWAITED) /* else old blocks may have had callbacks */
        was_wiped = adoption_failed = !heap_adopt_all(go_on);
    if (need == HEAP_AWAITED)
        heap_pause_end();
    return wanted;
}

void heap_watch_stop_in_child(void) {
    the_preload->heap.mode = HEAP_OFF;
}
