#include "tracer/heap/scan/memory.h"

#include "tracer/core/process.h"
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define MAX_GUARD_BYTES (64 << 10)
#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_GUARD (UINT64_C(1) << 58)
#define PAGE_OF_FILE (UINT64_C(1) << 61) /* or of shared memory */

bool memory_open(struct memory *memory) {
    static uint32_t scans;
    const uint32_t first = HEAP_STAMP & -HEAP_STAMP;
    the_preload->heap.tables.stamp = (scans++ % (HEAP_ADOPTED / first - 1) + 1) * first;
    memory->page_size = getauxval(AT_PAGESZ);
    bool mem = proc_file_open(&memory->mem, "/proc/self/mem");
    bool pagemap = proc_file_open(&memory->pagemap, "/proc/self/pagemap");
    return proc_file_open(&memory->maps, "/proc/self/maps") && mem && pagemap;
}

bool memory_close(struct memory *memory) {
    struct proc_file *files[] = {&memory->mem, &memory->pagemap, &memory->maps};
    the_preload->heap.tables.stamp = 0;
    bool ours = true;
    for (size_t i = 0; i < sizeof files / sizeof(struct proc_file *); i++) {
        ours &= proc_file_is_ours(files[i]);
        proc_file_close(files[i]);
    }
    return ours;
}

void memory_rewind(struct memory *memory) {
    memory->maps_offset = memory->text_start = memory->text_end = memory->page_count = 0;
    memory->last_end = memory->run_start = memory->guard_end = memory->brk_start = 0;
    memory->next_stack = 0;
    memory->listed_all = false;
}

static char *next_line(struct memory *memory) {
    for (;;) {
        char *line = memory->text + memory->text_start;
        size_t left = memory->text_end - memory->text_start;
        char *end = memchr(line, '\n', left);
        if (end) {
            *end = '\0';
            memory->text_start += (size_t)(end - line) + 1;
            return line;
        }
        memmove(memory->text, line, left);
        size_t count = proc_file_read(&memory->maps, memory->maps_offset, memory->text + left,
                                      sizeof memory->text - left);
        memory->maps_offset += count;
        memory->text_start = 0;
        memory->text_end = left + count;
        if (!count)
            return NULL;
    }
}

static const char *after_fields(const char *text, int count) {
    while (count--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

/* A device's memory may be slow to read, or act on a read. Of shared memory, only the anonymous
 * kind is read, which pinned host memory is. */
static bool may_hold_pointers(const char *rights, const char *name) {
    bool is_file = name[0] == '/', is_kernels = strncmp(name, "[v", 2) == 0;
    if (rights[0] != 'r' || (rights[1] != 'w' && (is_file || is_kernels)))
        return false;
    return strncmp(name, "/dev/zero", 9) == 0 ||
           (rights[3] == 'p' && strncmp(name, "/dev/", 5) != 0);
}

static uint64_t page_entry(struct memory *memory, uintptr_t address, size_t read_ahead) {
    uintptr_t page = address / memory->page_size;
    if (page - memory->first_page >= memory->page_count) {
        size_t size = sizeof *memory->pages;
        memory->first_page = page;
        memory->page_count =
            proc_file_read(&memory->pagemap, page * size, memory->pages, read_ahead * size) / size;
    }
    return memory->page_count ? memory->pages[page - memory->first_page] : 0;
}

/* Linux 6.13 and 6.14 show such a page only as swapped out. */
static bool is_marked_as_guard(struct memory *memory, uintptr_t address, size_t read_ahead) {
    uint64_t entry = page_entry(memory, address, read_ahead), word;
    return entry & PAGE_IS_GUARD ||
           (entry & PAGE_SWAPPED && !proc_file_read(&memory->mem, address, &word, sizeof word));
}

/* From glibc 2.42 on, a stack's guard is a mark on its first pages, and neighbouring stacks are one
 * mapping. This takes the stack that starts at `next_stack` out of the last mapping. */
static struct mapping take_marked_stack(struct memory *memory) {
    uintptr_t start = memory->next_stack, end = start, last = memory->last_end;
    while (end < last && is_marked_as_guard(memory, end, PAGES_AT_A_TIME))
        end += memory->page_size;
    while (end < last && !is_marked_as_guard(memory, end, PAGES_AT_A_TIME))
        end += memory->page_size;
    memory->next_stack = end < last ? end : 0;
    return (struct mapping){.start = start, .end = end, .run_start = start, .follows_guard = true};
}

bool memory_next_mapping(struct memory *memory, struct mapping *mapping) {
    if (memory->next_stack) {
        *mapping = take_marked_stack(memory);
        return true;
    }
    for (char *line; (line = next_line(memory));) {
        const char *rights = after_fields(line, 1), *name = after_fields(line, 5);
        if (!*rights || strlen(rights) < 4)
            continue;
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        bool is_main_stack = strcmp(name, "[stack]") == 0;
        memory->listed_all |= is_main_stack; /* it lies above all that a program maps */
        if (rights[0] == '-' && name[0] != '/' && end - start <= MAX_GUARD_BYTES)
            memory->guard_end = end;
        if (!may_hold_pointers(rights, name) || end <= memory->last_end)
            continue;
        if (start > memory->last_end)
            memory->run_start = start;
        else
            start = memory->last_end; /* mappings that change meanwhile may be listed twice */
        memory->last_end = end;
        memory->in_shared = rights[3] != 'p';
        bool is_brk = strcmp(name, "[heap]") == 0;
        if (is_brk && !memory->brk_start)
            memory->brk_start = start;
        *mapping = (struct mapping){.start = start,
                                    .end = end,
                                    .run_start = memory->run_start,
                                    .brk_start = is_brk ? memory->brk_start : 0,
                                    .is_main_stack = is_main_stack,
                                    .follows_guard = memory->guard_end == start};
        if (name[0] != '/' && is_marked_as_guard(memory, start, 1)) {
            memory->next_stack = start;
            *mapping = take_marked_stack(memory);
        }
        return true;
    }
    return false;
}

/* Reading an untouched page would make the kernel supply it, or wait for a userfaultfd. A page that
 * is still as in its file, such as one of a model's weights, holds no pointer. */
static bool is_touched(struct memory *memory, uintptr_t address, size_t read_ahead) {
    uint64_t entry = page_entry(memory, address, read_ahead);
    return entry & (PAGE_PRESENT | PAGE_SWAPPED) && (memory->in_shared || !(entry & PAGE_OF_FILE));
}

static uintptr_t next_page(const struct memory *memory, uintptr_t address) {
    return (address | (memory->page_size - 1)) + 1;
}

static void fill(struct memory *memory, uintptr_t from, uintptr_t end, struct window *window) {
    uintptr_t to = from;
    end = end - from < WINDOW_BYTES ? end : from + WINDOW_BYTES;
    while (to < end && is_touched(memory, to, PAGES_AT_A_TIME))
        to = next_page(memory, to);
    to = to < end ? to : end;
    window->start = from;
    window->size = to > from ? proc_file_read(&memory->mem, from, window->words, to - from) : 0;
}

uintptr_t memory_next_window(struct memory *memory, uintptr_t from, uintptr_t end,
                             struct window *window) {
    for (int i = 0; i < PAGES_AT_A_TIME && from < end && !is_touched(memory, from, PAGES_AT_A_TIME);
         i++)
        from = next_page(memory, from);
    window->size = 0;
    if (from < end)
        fill(memory, from, end, window);
    return window->size ? from + window->size : next_page(memory, from);
}

uintptr_t memory_block_window(struct memory *memory, uintptr_t from, uintptr_t end,
                              struct window *window) {
    if (end - from < WINDOW_BYTES) /* asks about its own pages, and not a thousand */
        is_touched(memory, from, (end - from) / memory->page_size + 2);
    return memory_next_window(memory, from, end, window);
}

uintptr_t memory_word(struct memory *memory, struct window *window, uintptr_t address) {
    if (address - window->start >= window->size)
        fill(memory, address, UINTPTR_MAX, window);
    return window->size ? window->words[(address - window->start) / sizeof(uintptr_t)] : 0;
}

uintptr_t memory_lone_word(struct memory *memory, const struct window *window, uintptr_t address) {
    if (window && address - window->start < window->size)
        return window->words[(address - window->start) / sizeof(uintptr_t)];
    uintptr_t word = 0;
    if (is_touched(memory, address, 1))
        proc_file_read(&memory->mem, address, &word, sizeof word);
    return word;
}
