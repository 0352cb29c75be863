#include "preload/cuda/load_tracer.h"

#include "inproc/limits.h"
#include "inproc/notice.h"
#include "preload/copies.h"
#include "preload/cuda/guards.h"
#include "preload/cuda/hooks.h"
#include "preload/cuda/wrappers.h"
#include "preload/faults/crash.h"
#include "preload/faults/stand_in.h"
#include "preload/heap/entry_points.h"
#include "preload/heap/heap_mode.h"
#include "preload/heap/malloc.h"
#include "preload/heap/track.h"
#include "preload/lttng/fds.h"
#include "preload/lttng/limits.h"
#include "preload/real_dl.h"
#include "preload/slow_path.h"
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACER_FILE "cbtrace/libcbtrace-tracer.so"

static _Atomic bool tried;

/* The tracer lies beside this library's real file, whatever link or relative path named that. */
static char *tracer_path(struct link_map *self) {
    char origin[PATH_MAX], *named, *path = NULL;
    const char *slash = strrchr(self->l_name, '/');
    if (dlinfo(self, RTLD_DI_ORIGIN, origin) != 0 ||
        asprintf(&named, "%s/%s", origin, slash ? slash + 1 : self->l_name) < 0)
        return NULL;
    char *real = realpath(named, NULL);
    const char *file = real ? real : named; /* an upgrade may have removed it */
    if (asprintf(&path, "%.*s/" TRACER_FILE, (int)(strrchr(file, '/') - file), file) < 0)
        path = NULL;
    free(real);
    free(named);
    return path;
}

/* A hooked function needs no guard: the linker binds its calls to our export. */
static void *guard_import(const char *name, void *real) {
    return hook_for_symbol(name) ? real : guard_for(name, real);
}

static void *allocator_behind(const char *name, const void *function) {
    for (const struct allocator_entry *entry = allocator_entries; entry->name; entry++)
        if ((const void *)entry->wrapper == function)
            return (void *)entry->real;
    return malloc_next_behind(name, function);
}

static void load(void) {
    Dl_info info;
    struct link_map *self;
    if (!is_first_preload() || !dladdr1((void *)load, &info, (void **)&self, RTLD_DL_LINKMAP))
        return;

    if (!limits_admit_tracer())
        return;
    lttng_limits_note_tracer();
    /* The tracer keeps pointers into the driver. */
    dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    char *path = tracer_path(self);
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    free(path);
    attach_function *attach = library ? real_dlsym(library, ATTACH_SYMBOL) : NULL;
    if (!attach) {
        const char *reason = dlerror();
        notice(NOTICE_NO_TRACER, "%s", reason ? reason : "out of memory");
        return;
    }
    heap_mode_init();
    stand_in_prepare(crash_on_signal);
    preload.catch_crashes = stand_in_start;
    preload.guard_import = guard_import;
    preload.arm_guards = guards_arm;
    preload.heap.allocator_behind = allocator_behind;
    preload.heap.adopt = track_adopt;
    preload.find_lost_descriptor = fds_find_lost;
    preload.admit_heap_table = limits_admit_heap_table;
    preload.create_thread = limited_pthread_create;
    preload.unwrap = wrapper_unwrap;
    preload.slow_path = slow_path_run;
    preload.slow_path_owns = slow_path_owns;
    preload.thread_slot = (char *)&thread_slot - (char *)__builtin_thread_pointer();
    if (!attach(&preload))
        notice(NOTICE_NO_TRACER, TRACER_FILE " is of another release than " PRELOAD_SONAME);
}

/* Racing threads all load it. A lock of ours would deadlock with the linker's when one of them is
 * in a constructor. */
static void try_to_load(void *unused) {
    (void)unused;
    void *error = real_dl_save_error();
    load();
    real_dl_restore_error(error);
    tried = true;
}

const struct tracer *load_tracer(void) {
    if (!tried)
        slow_path_run(try_to_load, NULL);
    return preload.tracer;
}
