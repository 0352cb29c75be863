/* The table of live heap blocks, which malloc and free keep up to date for the tracer. It belongs
 * to the preload. Any thread may use it, without a lock.
 *
 * A block's address chooses its slot. Neighbouring blocks have neighbouring slots, so the table
 * stays in the cache as the heap does, and a search backwards finds the block that a pointer leads
 * into. Only an adopted block can be free while its slot says live.
 *
 * The table is mapped in parts as the heap grows, so it is about a quarter of its size. Each 128
 * KiB of addresses in which a block starts get a part of their own, until HEAP_OWN_PARTS are used.
 * Later ones share parts: there a newer block may take a slot over, and the older is no longer
 * known. */
#pragma once

#include "abi/caller.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEAP_BUCKETS (1U << 17)

#define HEAP_SLOT_SPAN 32  /* a slot stands for so many bytes: glibc's blocks are no closer */
#define HEAP_TINY_LIMIT 25 /* other allocators put blocks below this size closer together */

/* A block of over 512 bytes, 16 KiB, 512 KiB and so on also leaves its address in a coarser table.
 */
#define HEAP_HINT_LEVELS 5
#define HEAP_HINT_SHIFT(level) (9 + 5 * (level))

#define HEAP_PART_WORDS 4096
#define HEAP_PART_SIZE (HEAP_PART_WORDS * sizeof(uint64_t))
#define HEAP_OWN_PARTS 8192
#define HEAP_SHARED_PARTS 512
#define HEAP_STARTUP_PARTS 24 /* the limit while a process may never be recorded */
#define HEAP_ALL_PARTS INT32_MAX

/* One sparse array of words, which are slots (size << 32 | tag) and hints. A hint is the address of
 * a large block, negated so that no scan takes it for a pointer. It is believed only if that
 * block's slot agrees. */
struct heap_tables {
    _Atomic size_t tiny_limit; /* HEAP_TINY_LIMIT, or 0 for glibc */
    _Atomic bool incomplete;   /* a block may be missing, though it was seen allocated */
    _Atomic bool has_adopted;  /* see HEAP_ADOPTED */
    _Atomic uint32_t stamp;    /* during a scan, its bits of HEAP_STAMP; else 0 */
    void *_Atomic directories[HEAP_PART_WORDS]; /* each is a part that holds pointers to parts */
    void *_Atomic shared[HEAP_SHARED_PARTS];
};

static inline size_t heap_directory(size_t index) {
    return index / HEAP_PART_WORDS / HEAP_PART_WORDS % HEAP_PART_WORDS;
}

/* Returns the word at this index, or NULL if its part is not mapped. */
static inline _Atomic uint64_t *heap_word(const struct heap_tables *tables, size_t index) {
    void *_Atomic *parts =
        atomic_load_explicit(&tables->directories[heap_directory(index)], memory_order_relaxed);
    if (__builtin_expect(!parts, false))
        return NULL;
    _Atomic uint64_t *part = atomic_load_explicit(&parts[index / HEAP_PART_WORDS % HEAP_PART_WORDS],
                                                  memory_order_relaxed);
    return __builtin_expect(!part, false) ? NULL : &part[index % HEAP_PART_WORDS];
}

static inline uint64_t heap_read(const struct heap_tables *tables, size_t index) {
    const _Atomic uint64_t *word = heap_word(tables, index);
    return word ? atomic_load_explicit(word, memory_order_relaxed) : 0;
}

enum heap_mode {
    HEAP_OFF,
    HEAP_ON,
    HEAP_STARTUP, /* on for a while, in case a recorded callback comes */
};

/* A call of realloc or its kin. `run` makes it and returns the new block, or NULL. It may correct
 * `size`; NULL with a size of 0 means that the block was freed. */
struct resize {
    void *block;
    size_t size;
    void *(*run)(struct resize *resize);
};

struct heap {
    _Atomic int mode;
    bool forbidden;                 /* CBTRACE_HEAP=0 */
    _Atomic bool foreign;           /* blocks can be freed unseen, so none is judged */
    bool sanitized;                 /* malloc is a sanitizer's */
    bool limited;                   /* the process's memory is, so all parts are shared */
    bool may_pause;                 /* the blocks of a pause can be listed after it */
    _Atomic bool expects_recording; /* so HEAP_STARTUP lasts longer */
    /* An adopted block may have had a callback unseen, or be freed unseen. None is watched. */
    _Atomic bool doubts_adopted;
    uintptr_t library_start, library_end;        /* of jemalloc, tcmalloc or mimalloc; else 0 */
    _Atomic uintptr_t driver_start, driver_size; /* of libcuda, whose own blocks are not noted */
    _Atomic int parts_left;                      /* how many more may be mapped */
    _Atomic int own_parts;
    /* The tracer's filter, a byte for each heap_bucket; NULL until it watches. Where the byte is
     * not 0, free must tell the tracer. */
    _Atomic uint8_t *_Atomic watched;
    /* The tracer sets these before it watches anything. `reallocate` runs the call itself.
     * `freed_unseen` gets a block that was handed out again, or NULL for any number of blocks. */
    void (*freeing)(void *block, const struct caller *caller);
    void *(*reallocate)(struct resize *resize, const struct caller *caller);
    void (*freed_unseen)(void *block);
    /* Set with library_start. Whether the word at an address, which holds `value`, lets the program
     * free a block unseen. */
    bool (*frees_unseen)(uintptr_t address, uintptr_t value);
    /* Returns the allocator's function that the preload's function of this name passes its calls
     * to; NULL if it is no such function. */
    void *(*allocator_behind)(const char *name, const void *function);
    /* Notes a block that was allocated while the watch was off. */
    void (*adopt)(uintptr_t start, size_t size);
    struct heap_tables tables;
};

/* Whether it is malloc or one of its kin. A sanitizer's strcmp does not work yet while that makes
 * its own lookups. */
static inline bool heap_is_function(const char *name) {
    static const char names[][16] = {"malloc",   "calloc",        "realloc",
                                     "free",     "aligned_alloc", "posix_memalign",
                                     "memalign", "valloc",        "pvalloc"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        for (size_t at = 0; name[at] == names[i][at]; at++)
            if (!name[at])
                return true;
    return false;
}

static inline size_t heap_slot(uintptr_t address) {
    return address / HEAP_SLOT_SPAN;
}

/* Tiny blocks would share a slot, so each multiple of 8 within its span has a range of its own. */
static inline size_t heap_tiny_slot(uintptr_t address) {
    return heap_slot(address) + ((address & 0x18) << 31);
}

/* Flags in a slot. */
#define HEAP_LIVE 1U      /* without it, the slot describes the block that was freed there last */
#define HEAP_UNSAMPLED 2U /* a registration that sampling left out has had the block */
#define HEAP_WATCHED 4U   /* check `watched`, as for any block that has lost its slot */
#define HEAP_STAMP (31U << 27) /* of the scan during which the block was allocated or freed */

/* A stamp that no scan has. Such a block was found by its header, and may in truth be free: a
 * later block that overlaps it is the one to believe. */
#define HEAP_ADOPTED HEAP_STAMP

static inline bool heap_slot_has(uint64_t slot, uint32_t tag) {
    return ((uint32_t)slot & ~(HEAP_UNSAMPLED | HEAP_WATCHED | HEAP_STAMP)) == tag;
}

/* Returns the bits of an address that a place in a shared part does not imply, with HEAP_LIVE. */
static inline uint32_t heap_tag(uintptr_t address) {
    return (uint32_t)((address >> 26 << 5 & ~HEAP_STAMP) | (address & 0x18) | HEAP_LIVE);
}

/* Returns the slot that has this tag for the address, and sets what it holds; or NULL. */
static inline _Atomic uint64_t *heap_find_slot(const struct heap_tables *tables, uintptr_t address,
                                               uint32_t tag, uint64_t *held) {
    _Atomic uint64_t *slot = heap_word(tables, heap_slot(address));
    if (__builtin_expect(
            slot && heap_slot_has(*held = atomic_load_explicit(slot, memory_order_relaxed), tag),
            true))
        return slot;
    slot = tables->tiny_limit ? heap_word(tables, heap_tiny_slot(address)) : NULL;
    return slot && heap_slot_has(*held = atomic_load_explicit(slot, memory_order_relaxed), tag)
               ? slot
               : NULL;
}

/* Whether the block that starts here was allocated or freed during the scan that is under way. */
static inline bool heap_changed_in_scan(const struct heap_tables *tables, uintptr_t start) {
    uint64_t held;
    return (heap_find_slot(tables, start, heap_tag(start), &held) ||
            heap_find_slot(tables, start, heap_tag(start) & ~HEAP_LIVE, &held)) &&
           (held & HEAP_STAMP) == tables->stamp;
}

/* The offset keeps the hints of low addresses apart from their slots, and from other levels. */
static inline size_t heap_hint(uintptr_t address, int level) {
    return (address >> HEAP_HINT_SHIFT(level)) + ((size_t)(level + 1) << 31);
}

static inline size_t heap_bucket(uintptr_t address) {
    return address * 0x9e3779b97f4a7c15U >> 47;
}
