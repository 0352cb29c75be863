#include "tracer/heap/adopt.h"

#include "tracer/core/clocks/clock.h"
#include "tracer/core/process.h"
#include "tracer/heap/bypass.h"
#include "tracer/heap/scan/chunks.h"
#include <sys/mman.h>

#define WORD sizeof(uintptr_t)
#define TIME_LIMIT (2 * SECOND)
#define STEPS_BETWEEN_CHECKS 64
#define MAX_PASSES 4
#define MIN_MAPPED_BLOCK (64 << 10) /* half of where glibc begins to map by default */

struct adoption {
    struct memory memory;
    struct chunk_walk chunks;
    struct window window;
    bool (*go_on)(void);
    uint64_t deadline;
    unsigned steps;
    bool is_cut_short;
};

static bool may_go_on(struct adoption *adoption) {
    if (++adoption->steps % STEPS_BETWEEN_CHECKS == 0 && !adoption->is_cut_short)
        adoption->is_cut_short = clock_coarse() > adoption->deadline || !adoption->go_on();
    return !adoption->is_cut_short;
}

static void begin_pass(struct adoption *adoption) {
    adoption->chunks.heap = adoption->chunks.heap_end = adoption->chunks.window.size = 0;
    memory_rewind(&adoption->memory);
}

/* An aligned block has a second header, further into its mapping. */
static struct extent mapped_block_at(struct memory *memory, uintptr_t page) {
    struct extent whole = chunk_mapped_at(memory, page + 2 * WORD);
    if (whole.size < MIN_MAPPED_BLOCK)
        return (struct extent){0};
    for (size_t alignment = 4 * WORD; alignment < whole.size; alignment *= 2) {
        struct extent aligned = chunk_mapped_at(memory, (page | (alignment - 1)) + 1);
        if (aligned.start + aligned.size == whole.start + whole.size)
            return aligned;
    }
    return whole;
}

/* The kernel joins a block's own mapping with its neighbours, so any page may start one. */
static void adopt_mapped(struct adoption *adoption, const struct mapping *mapping) {
    struct memory *memory = &adoption->memory;
    const struct window *window = &adoption->window;
    for (uintptr_t from = mapping->start, end = mapping->end; from < end && may_go_on(adoption);) {
        chunk_step(&adoption->chunks, memory, mapping, from, &(struct extent){0});
        if (from < adoption->chunks.heap_end) {
            from = adoption->chunks.heap_end;
            continue;
        }
        uintptr_t next = memory_next_window(memory, from, end, &adoption->window);
        for (size_t at = 0; at < window->size; at += memory->page_size) {
            const uintptr_t *header = &window->words[at / WORD];
            struct extent block = header[0] || !header[1]
                                      ? (struct extent){0}
                                      : mapped_block_at(memory, window->start + at);
            if (block.start && block.start + block.size <= end) {
                the_preload->heap.adopt(block.start, block.size);
                next = (block.start + block.size + memory->page_size - 1) & -memory->page_size;
                break;
            }
        }
        from = next;
    }
}

/* Other threads change the headers meanwhile. False if that has hidden the rest of a heap. */
static bool adopt_in_heaps(struct adoption *adoption) {
    struct chunk_walk *chunks = &adoption->chunks;
    bool is_whole = true;
    begin_pass(adoption);
    for (struct mapping mapping; memory_next_mapping(&adoption->memory, &mapping);)
        for (uintptr_t at = mapping.start; at < mapping.end && may_go_on(adoption);) {
            struct extent block;
            at = chunk_step(chunks, &adoption->memory, &mapping, at, &block);
            if (block.start)
                the_preload->heap.adopt(block.start, block.size);
            is_whole &= !chunk_walk_is_lost(chunks);
        }
    return is_whole && adoption->memory.listed_all;
}

/* The heaps come first, as they hold most user_data. */
static bool adopt_all(struct adoption *adoption) {
    bool is_whole = false;
    for (int pass = 0; pass < MAX_PASSES && !is_whole && !adoption->is_cut_short; pass++)
        is_whole = adopt_in_heaps(adoption);
    begin_pass(adoption);
    for (struct mapping mapping; memory_next_mapping(&adoption->memory, &mapping);)
        if (!mapping.brk_start && !mapping.is_main_stack && !adoption->memory.in_shared)
            adopt_mapped(adoption, &mapping);
    return is_whole && adoption->memory.listed_all && !adoption->is_cut_short;
}

bool heap_adopt_all(bool (*go_on)(void)) {
    if (!proc_files_are_allowed())
        return false;
    struct adoption *adoption =
        mmap(NULL, sizeof *adoption, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (adoption == MAP_FAILED)
        return false;
    adoption->go_on = go_on;
    adoption->deadline = clock_coarse() + TIME_LIMIT;
    the_preload->heap.tables.has_adopted = true;
    if (heap_is_bypassed_by_others())
        the_preload->heap.doubts_adopted = true;
    bool is_whole = memory_open(&adoption->memory) && adopt_all(adoption);
    is_whole &= memory_close(&adoption->memory);
    munmap(adoption, sizeof *adoption);
    return is_whole;
}
