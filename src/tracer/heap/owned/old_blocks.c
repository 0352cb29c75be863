#include "tracer/heap/owned/old_blocks.h"

#include "inproc/elf_module.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/process.h"
#include "tracer/heap/search.h"
#include <stdlib.h>

#define WORD sizeof(uintptr_t)

void old_blocks_list(struct old_blocks *blocks, struct memory *memory, uint64_t deadline,
                     bool (*go_on)(void)) {
    blocks->listed_below = UINTPTR_MAX;
    memory_rewind(memory);
    for (struct mapping mapping; memory_next_mapping(memory, &mapping);)
        for (uintptr_t at = mapping.start; at < mapping.end && at < blocks->listed_below;) {
            struct extent block;
            at = chunk_step(&blocks->chunks, memory, &mapping, at, &block);
            blocks->has_headers |= blocks->chunks.heap_end;
            if (block.start && !heap_block_at(&the_preload->heap.tables, block.start).start)
                blocks->all[blocks->count++] = block;
            if (blocks->count == MAX_OLD_BLOCKS || clock_coarse() > deadline || !go_on())
                blocks->listed_below = mapping.end < at ? mapping.end : at;
        }
}

static int compare(const void *pointer, const void *element) {
    const struct extent *block = element;
    return (uintptr_t)pointer < block->start ? -1
                                             : (uintptr_t)pointer - block->start >= block->size;
}

struct extent old_blocks_find(const struct old_blocks *blocks, uintptr_t pointer) {
    const struct extent *block =
        bsearch((void *)pointer, blocks->all, blocks->count, sizeof *block, compare);
    return block ? *block : (struct extent){0};
}

bool old_blocks_may_lack(const struct old_blocks *blocks, struct memory *memory,
                         uintptr_t pointer) {
    if (blocks->has_headers)
        return pointer >= blocks->listed_below;
    return pointer % (2 * WORD) == 0 && !elf_module_surely_has((const void *)pointer) &&
           memory_lone_word(memory, NULL, pointer);
}
