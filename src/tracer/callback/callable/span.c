#include "tracer/callback/callable/span.h"

#include "tracer/core/compiler.h"
#include "tracer/core/process.h"
#include "tracer/core/safe_read.h"
#include "tracer/heap/search.h"

#define SMALL_BLOCK 512
#define ARRAY_WORDS 8

/* A program may protect a page that starts its block or lies wholly inside it. Any other page is
 * shared with the allocator. An adopted block may have been free, and be gone. */
static bool may_be_protected(struct block block, uintptr_t last) {
    return block.adopted || block.start % SAFE_READ_PAGE == 0 ||
           (block.size >= SAFE_READ_PAGE && (block.start ^ last) >= SAFE_READ_PAGE);
}

static bool probe(uintptr_t first, uintptr_t last) {
    return safe_read_is_possible(first) &&
           ((first ^ last) < SAFE_READ_PAGE || safe_read_is_possible(last));
}

static struct span span_in(struct block block, uintptr_t pointer) {
    uintptr_t offset = pointer - block.start;
    if (pointer % sizeof pointer || offset + sizeof pointer > block.size)
        return (struct span){0};
    struct span span = {pointer, (block.size - offset) / sizeof pointer, offset > SPAN_COUNTS_SIZE};
    unsigned limit = span.in_array ? ARRAY_WORDS : SPAN_WORDS;
    if (span.words > limit)
        span.words = limit;
    uintptr_t last = pointer + (span.words - 1) * sizeof pointer;
    if (UNLIKELY(may_be_protected(block, last)) && !probe(pointer, last))
        return (struct span){0};
    return span;
}

struct span span_of_context(const struct registration *registration) {
    uintptr_t pointer = (uintptr_t)registration->user_data;
    struct block block = {.start = pointer - registration->block_offset,
                          .size = registration->block_size,
                          .adopted = registration->block_is_adopted};
    return span_in(block, pointer);
}

struct span span_if_mapped(struct span span, struct span readable) {
    if (!span.words)
        return span;
    uintptr_t last = span.start + (span.words - 1) * sizeof last;
    bool is_near = ((span.start ^ readable.start) | (last ^ readable.start)) < SAFE_READ_PAGE;
    return is_near || probe(span.start, last) ? span : (struct span){0};
}

struct span span_at(uintptr_t pointer) {
    const struct heap *heap = &the_preload->heap;
    if (pointer % (heap->tables.tiny_limit ? sizeof pointer : SPAN_COUNTS_SIZE) ||
        pointer < SAFE_READ_PAGE || pointer >> 48 || heap->mode != HEAP_ON)
        return (struct span){0};
    struct block block = heap_block_at(&heap->tables, pointer);
    if (!block.start)
        block = heap_block_at(&heap->tables, pointer - SPAN_COUNTS_SIZE);
    return block.size <= SMALL_BLOCK ? span_in(block, pointer) : (struct span){0};
}
