#include "preload/heap/heap_mode.h"

#include "preload/copies.h"
#include "preload/heap/redirect.h"
#include "preload/heap/track.h"
#include "protocol/allocators.h"
#include "protocol/notices.h"
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool provides_malloc(const struct elf_module *module, void *provider) {
    *(struct elf_module *)provider = *module;
    return !is_preload(module) && elf_module_symbol(module, "malloc");
}

/* An allocator is foreign if it may have ways to free a block that we do not see, as the block
 * would then look leaked. A sanitizer's has none. Nor can any call be seen of one that is linked
 * into other code. */
static void follow_allocator(struct heap *heap) {
    struct elf_module provider;
    if (!elf_module_each(provides_malloc, &provider) ||
        elf_module_symbol(&provider, "gnu_get_libc_version"))
        return;
    heap->tables.tiny_limit = HEAP_TINY_LIMIT;
    heap->sanitized = elf_module_symbol(&provider, "__sanitizer_get_allocated_size");
    if (heap->sanitized)
        return;
    if (!is_allocator_library(provider.name) || !redirect_allocator(&provider)) {
        heap->foreign = true;
        return;
    }
    /* What was noted so far is wrong wherever the library was called directly. */
    for (size_t i = 0; i < HEAP_PART_WORDS; i++)
        if (heap->tables.directories[i])
            heap->tables.directories[i] = NULL;
    heap->frees_unseen = redirect_has_missed;
    heap->library_start = provider.start;
    heap->library_end = provider.end;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

/* The tracer lists blocks by glibc's headers, which it reads through /proc. Before 2.35 it cannot
 * tell all the cached ones from those in use, or lead calls past the preload. */
static bool may_pause(const struct heap *heap) {
    int saved_errno = errno;
    bool may = !heap->limited && !heap->tables.tiny_limit &&
               strverscmp(gnu_get_libc_version(), "2.35") >= 0 &&
               access("/proc/self/pagemap", R_OK) == 0 && track_find_clock();
    errno = saved_errno;
    return may;
}

/* Most children of `record` never use CUDA. Under a limit they need their memory themselves. */
static void watch_from_start(struct heap *heap) {
    int startup = HEAP_STARTUP;
    heap->expects_recording = heap->may_pause;
    if (!heap->may_pause)
        atomic_compare_exchange_strong(&heap->mode, &startup, HEAP_ON);
    if (!heap->limited)
        heap->parts_left = HEAP_ALL_PARTS;
}

__attribute__((constructor)) void heap_mode_init(void) {
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done))
        return;
    struct heap *heap = &preload.heap;
    const char *option = secure_getenv(HEAP_VARIABLE);
    heap->forbidden = option && strcmp(option, "0") == 0;
    heap->limited = is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS);
    bool wanted = !heap->forbidden && is_first_preload();
    if (wanted)
        follow_allocator(heap);
    heap->may_pause = wanted && may_pause(heap);
    if (!wanted || heap->foreign)
        heap->mode = HEAP_OFF;
    else if (option && strcmp(option, "1") == 0)
        watch_from_start(heap);
}
