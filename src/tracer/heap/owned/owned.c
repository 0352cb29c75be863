#include "tracer/heap/owned/owned.h"

#include "inproc/elf_module.h"
#include "inproc/wait.h"
#include "tracepoints/events.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/process.h"
#include "tracer/cuda/allocation.h"
#include "tracer/heap/owned/roots.h"
#include "tracer/heap/search.h"

#define WORD sizeof(uintptr_t)
#define MIN_POINTER 65536
#define MAX_POINTER (UINT64_C(1) << 48)
#define OWNERS_PER_EVENT 64

/* A root that the sample leaves out is a target too, so that no other root owns it. */
static bool add_root(void *data, uintptr_t start, uint32_t size, uint32_t block) {
    struct owned *owned = data;
    uint32_t *slot = targets_slot(owned->targets, start);
    if (*slot)
        return true;
    struct target root = {.start = start, .size = size, .watched = true, .state = TARGET_REACHED};
    if (owned->roots++ % owned->stride == 0 && owned->owners < MAX_OWNERS) {
        root.owner = (uint16_t)++owned->owners;
        root.state = TARGET_UNREACHED;
        owned->blocks[root.owner] = block;
    }
    return targets_add_at(owned->targets, slot, root);
}

/* The last of a vector's three pointers lies just past its block. Under an allocator without
 * headers, that is the start of the next. So is the second, if the vector is full. */
static bool ends_vector(const struct window *window, size_t index) {
    const uintptr_t *word = &window->words[index];
    if (index + 1 < window->size / WORD && word[1] == word[0])
        word++;
    if (word - window->words < 2 || word[-2] >= word[0] || word[-2] > word[-1] ||
        word[-1] > word[0])
        return false;
    return heap_block_at(&the_preload->heap.tables, word[-2]).size == word[0] - word[-2];
}

/* A pointer into the middle of pinned or device memory is to a slice, and owns nothing. */
static struct target find_memory(struct owned *owned, struct target *holder, uintptr_t pointer) {
    struct block block = heap_search(&the_preload->heap.tables, pointer);
    if (block.start)
        return (struct target){.start = block.start, .size = block.size};
    bool has_old = !heap_watch_knows_all();
    if (has_old && !owned->old.listed_below)
        old_blocks_list(&owned->old, owned->memory, (clock_coarse() + owned->deadline) / 2,
                        owned->go_on);
    struct extent old = old_blocks_find(&owned->old, pointer);
    struct allocation cuda = {0};
    /* An exit may have begun since this window was read, and the driver may be gone. */
    if (!old.start && pointer % ALLOCATION_ALIGNMENT == 0 && pointer > UINT32_MAX)
        owned->cuda_unknown |= !owned->go_on() || !allocation_at(pointer, &cuda);
    if (cuda.start)
        return cuda.start == pointer
                   ? (struct target){.start = pointer, .size = cuda.size, .kind = cuda.kind}
                   : (struct target){0};
    if (!has_old)
        return (struct target){0};
    if (!old.start)
        old = chunk_mapped_at(owned->memory, pointer);
    if (!old.start && !holder->in_doubt)
        holder->in_doubt = old_blocks_may_lack(&owned->old, owned->memory, pointer);
    return (struct target){.start = old.start, .size = old.size};
}

/* Beside a pointer to the start of a block, one into its middle is a view, or was left behind by an
 * earlier use of that memory. */
static bool may_own(const struct target *held, uintptr_t pointer) {
    return pointer == held->start || !held->has_start;
}

static void follow(struct owned *owned, struct target *holder, uintptr_t pointer) {
    uint32_t *slot = targets_slot(owned->targets, pointer);
    struct target found = {0};
    if (!*slot) {
        found = find_memory(owned, holder, pointer);
        if (!found.start)
            return;
        slot = targets_slot(owned->targets, found.start);
    }
    if (!*slot) {
        found.owner = holder->owner;
        found.has_start = pointer == found.start;
        found.depth = holder->depth + (holder->depth < UINT8_MAX);
        holder->in_doubt |= !targets_add_at(owned->targets, slot, found);
        return;
    }
    struct target *held = &owned->targets->all[*slot - 1];
    if (held->watched || held->kind != OWNED_HEAP)
        return;
    if (pointer == held->start && !held->has_start) {
        held->owner = holder->owner;
        held->has_start = true;
    } else if (held->owner != holder->owner && may_own(held, pointer)) {
        held->state = TARGET_REACHED;
    }
}

/* The padding after a flag often keeps the upper bytes of an old pointer. */
static bool is_pointer(uintptr_t word) {
    return word - MIN_POINTER < MAX_POINTER && word % WORD == 0;
}

/* Returns false if there was no time to read it all. */
static bool follow_all(struct owned *owned, struct target *holder) {
    struct window *window = &owned->window;
    uintptr_t end = (holder->start + holder->size) & -WORD;
    for (uintptr_t from = holder->start; from < end;) {
        if (clock_coarse() > owned->deadline || !owned->go_on())
            return false;
        from = memory_block_window(owned->memory, from, end, window);
        for (size_t i = 0; i < window->size / WORD; i++)
            if (is_pointer(window->words[i]) && !ends_vector(window, i))
                follow(owned, holder, window->words[i]);
    }
    return true;
}

/* It goes breadth first, so that what several roots point to is known to be shared before its turn
 * comes. That may lead to the whole program, and is not followed. */
bool owned_walk(struct owned *owned, size_t roots, uint64_t time) {
    struct targets *targets = owned->targets;
    owned->deadline = clock_coarse() + time;
    owned->stride = roots > MAX_OWNERS ? (roots - 1) / MAX_OWNERS + 1 : 1;
    roots_each(add_root, owned);
    bool any = false;
    for (struct target *target = targets->all; target < targets->all + targets->count; target++) {
        if (target->state == TARGET_REACHED)
            continue;
        any |= !target->watched;
        if (target->kind == OWNED_HEAP && !follow_all(owned, target))
            target->in_doubt = true;
    }
    return any;
}

static bool has_programs_variable(const struct elf_module *module, void *address) {
    return elf_module_contains(module, (uintptr_t)address) &&
           !elf_module_has_name(module, "libcuda.so");
}

/* Only a visitor can read a module's name while another thread may unload it. */
static bool is_programs_variable(const struct mapping *mapping, uintptr_t address) {
    return mapping->is_main_stack || elf_module_each(has_programs_variable, (void *)address);
}

/* The driver keeps the start of each allocation in records on the heap, which look like the
 * program's, and which a stream's handle leads to in the end. So a pointer to the start counts only
 * in a variable, or near a root. An aligned one to the middle shows that it is cut into slices. */
bool owned_may_share(const struct target *held, const struct target *holder,
                     const struct mapping *mapping, const struct window *window, size_t index) {
    uintptr_t pointer = window->words[index];
    if (held->kind == OWNED_HEAP)
        return !held->watched && !ends_vector(window, index) &&
               (may_own(held, pointer) || (holder && holder->owner == held->owner));
    if (pointer != held->start)
        return pointer % ALLOCATION_ALIGNMENT == 0 && pointer < MAX_POINTER;
    return holder ? holder->depth <= held->depth
                  : is_programs_variable(mapping, window->start + index * WORD);
}

/* Pauses now and then, so as not to overflow the trace buffers. */
void owned_write(struct owned *owned) {
    const struct targets *targets = owned->targets;
    for (const struct target *each = targets->all; each < targets->all + targets->count; each++) {
        if (each->state != TARGET_REACHED && !each->watched)
            owned->bytes[each->kind][each->owner] += each->size;
        /* Also if it looks shared, which the nodes of a list that lie beyond it would explain. */
        owned->flags[each->owner] |=
            (each->in_doubt ? OWNED_AT_LEAST : 0) | (owned->cuda_unknown ? OWNED_CUDA_UNKNOWN : 0);
    }
    for (size_t done = 0; done < owned->owners; done += OWNERS_PER_EVENT) {
        size_t at = done + 1, left = owned->owners - done;
        uint8_t count = left < OWNERS_PER_EVENT ? (uint8_t)left : OWNERS_PER_EVENT;
        if (done && done / OWNERS_PER_EVENT % 8 == 0)
            wait_sleep(MILLISECOND);
        write_owned(&(struct owned_fields){
            &owned->blocks[at], count, &owned->flags[at], count, &owned->bytes[OWNED_HEAP][at],
            count, &owned->bytes[OWNED_PINNED][at], count, &owned->bytes[OWNED_DEVICE][at], count});
    }
}
