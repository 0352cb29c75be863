/* A chunk is two words and then the block. The second word is the chunk's size, with flags in its
 * low bits. The first belongs to the block before it. */
#include "tracer/heap/scan/chunks.h"

#include "tracer/core/process.h"
#include "tracer/core/safe_read.h"
#include "tracer/heap/scan/library_chunks.h"
#include <stdlib.h>
#include <unistd.h>

#define WORD sizeof(uintptr_t)
#define ALIGNMENT (2 * WORD)
#define MIN_CHUNK (4 * WORD)
#define PREVIOUS_IN_USE 1U
#define IS_MMAPPED 2U
#define FLAGS 7U
#define ARENA_HEAP ((uintptr_t)64 << 20)  /* the size and alignment of other arenas' heaps */
#define MAX_BYTES_BEFORE_FIRST_CHUNK 4096 /* a heap's header, and its arena's state */
#define MAX_HEAP_HEADER (2 * MAX_BYTES_BEFORE_FIRST_CHUNK)

static uintptr_t checked_size(const struct chunk_walk *walk, uintptr_t chunk, uintptr_t header) {
    uintptr_t size = header & ~(uintptr_t)FLAGS;
    bool fits = size >= MIN_CHUNK && size % ALIGNMENT == 0 && size <= walk->heap_end - chunk;
    return fits && !(header & IS_MMAPPED) ? size : 0;
}

static void go_to(struct chunk_walk *walk, struct memory *memory, uintptr_t chunk) {
    walk->chunk = chunk;
    walk->size = checked_size(walk, chunk, memory_word(memory, &walk->window, chunk + WORD));
    walk->judged = false;
}

/* The state before it differs between versions of glibc, but holds nothing like a chunk's size. */
static void find_first_chunk(struct chunk_walk *walk, struct memory *memory, uintptr_t from) {
    for (uintptr_t chunk = from; chunk < from + MAX_BYTES_BEFORE_FIRST_CHUNK; chunk += ALIGNMENT) {
        go_to(walk, memory, walk->first = chunk);
        if (walk->size && memory_word(memory, &walk->window, chunk + WORD) & PREVIOUS_IN_USE)
            return;
    }
    walk->heap_end = walk->size = 0;
}

/* The header of such a heap: its arena, the arena's previous heap, its size, its writable size. */
static uintptr_t size_of_arena_heap(struct chunk_walk *walk, struct memory *memory) {
    uintptr_t header[4];
    for (size_t i = 0; i < 4; i++)
        header[i] = memory_word(memory, &walk->window, walk->heap + i * WORD);
    uintptr_t arena = header[0], previous = header[1], size = header[2], writable = header[3];
    bool has_arena = arena % ARENA_HEAP >= 4 * WORD && arena % ARENA_HEAP <= 8 * WORD &&
                     (previous ? previous % ARENA_HEAP == 0 : arena - walk->heap < ARENA_HEAP);
    return has_arena && size <= writable && writable <= ARENA_HEAP && size % 4096 == 0 ? size : 0;
}

static void enter_heap(struct chunk_walk *walk, struct memory *memory,
                       const struct mapping *mapping, uintptr_t address) {
    if (address < walk->heap_end)
        return;
    uintptr_t heap = mapping->brk_start ? mapping->brk_start : address & -ARENA_HEAP;
    if (heap == walk->heap || (!mapping->brk_start && heap < mapping->run_start))
        return;
    walk->heap = heap;
    walk->heap_end =
        mapping->brk_start ? (uintptr_t)sbrk(0) : heap + size_of_arena_heap(walk, memory);
    if (address >= walk->heap_end)
        walk->heap_end = 0;
    else if (mapping->brk_start)
        go_to(walk, memory, walk->first = heap);
    else
        find_first_chunk(walk, memory, heap + 4 * WORD);
}

/* A chunk in a thread's cache looks in use, but has this random number as its second word. */
static uintptr_t cache_key;

static uintptr_t word_after_free(size_t size) {
    void *volatile block = malloc(size);
    volatile uintptr_t address = (uintptr_t)block;
    free(block);
    uintptr_t word = 0;
    safe_read_word(&(struct safe_reader){0}, address + WORD, &word);
    return word;
}

void chunks_start(void) {
    if (the_preload->heap.library_start)
        return;
    uintptr_t word = word_after_free(24);
    cache_key = word == word_after_free(56) ? word : 0;
}

/* The key may stay in a block that is used again. So the first word must also be a link, scrambled
 * with its own address, to another such chunk or to none. */
static bool is_cached(struct chunk_walk *walk, struct memory *memory) {
    uintptr_t block = walk->chunk + 2 * WORD;
    if (!cache_key || memory_lone_word(memory, &walk->window, block + WORD) != cache_key)
        return false;
    uintptr_t next = memory_lone_word(memory, &walk->window, block) ^ block >> 12;
    return !next || (next % ALIGNMENT == 0 && !(next >> 48) &&
                     memory_lone_word(memory, &walk->window, next + WORD) == cache_key);
}

static enum chunk_use judge(struct chunk_walk *walk, struct memory *memory) {
    uintptr_t next = walk->chunk + walk->size;
    if (walk->heap_end - next < ALIGNMENT)
        return CHUNK_FREE; /* the top of the heap */
    if (memory_lone_word(memory, &walk->window, next + WORD) & PREVIOUS_IN_USE)
        return is_cached(walk, memory) ? CHUNK_FREE : CHUNK_IN_USE;
    /* A free chunk repeats its size at its end. */
    return memory_lone_word(memory, &walk->window, next) == walk->size ? CHUNK_FREE : CHUNK_UNKNOWN;
}

enum chunk_use chunk_at(struct chunk_walk *walk, struct memory *memory,
                        const struct mapping *mapping, uintptr_t address, uintptr_t *start,
                        size_t *size) {
    if (the_preload->heap.library_start)
        return library_chunk_at(memory, &walk->window, address, start, size);
    enter_heap(walk, memory, mapping, address);
    if (address >= walk->heap_end)
        return CHUNK_UNKNOWN;
    while (walk->size && address >= walk->chunk + walk->size + WORD)
        go_to(walk, memory, walk->chunk + walk->size);
    if (!walk->size)
        return CHUNK_UNKNOWN;
    if (address < walk->first + 2 * WORD)
        return CHUNK_FREE;
    if (!walk->judged)
        walk->use = judge(walk, memory);
    walk->judged = true;
    *start = walk->chunk + 2 * WORD;
    *size = walk->size - WORD;
    return walk->use;
}

uintptr_t chunk_step(struct chunk_walk *walk, struct memory *memory, const struct mapping *mapping,
                     uintptr_t address, struct extent *block) {
    struct extent chunk = {0};
    enum chunk_use use = chunk_at(walk, memory, mapping, address, &chunk.start, &chunk.size);
    *block = use == CHUNK_IN_USE ? chunk : (struct extent){0};
    if (chunk.start + chunk.size > address)
        return chunk.start + chunk.size + WORD;
    bool in_header =
        address - mapping->start < MAX_HEAP_HEADER || address % ARENA_HEAP < MAX_HEAP_HEADER;
    return use == CHUNK_FREE && in_header ? address + ALIGNMENT : (address | (ARENA_HEAP - 1)) + 1;
}

/* A full heap ends with headers that are too small for a chunk. */
bool chunk_walk_is_lost(const struct chunk_walk *walk) {
    return walk->heap_end && !walk->size && walk->heap_end - walk->chunk > 2 * MIN_CHUNK;
}

/* The two words before such a block hold their distances from the two ends of the mapping. From
 * glibc 2.43 on, the second is two words less. */
struct extent chunk_mapped_at(struct memory *memory, uintptr_t start) {
    uintptr_t page = memory->page_size, offset = start % page, header = start - 2 * WORD;
    if (offset % (2 * WORD) || offset & (offset - 1))
        return (struct extent){0}; /* no alignment puts it there */
    uintptr_t size = memory_lone_word(memory, NULL, header + WORD) - IS_MMAPPED;
    size += (header + size) % page ? 2 * WORD : 0;
    if (size < page || size >> 40 || (header + size) % page)
        return (struct extent){0};
    uintptr_t before = memory_lone_word(memory, NULL, header);
    bool is_block = offset ? before == header % page : before % page == header % page;
    return is_block ? (struct extent){start, size - 2 * WORD} : (struct extent){0};
}
