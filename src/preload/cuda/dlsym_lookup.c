/* Decides what the dlsym stub does. The answer to RTLD_DEFAULT and RTLD_NEXT, and the message of
 * a failure, depend on who calls; so unless a CUDA function is surely found, the stub jumps to the
 * next dlsym with the caller's return address in place. */
#include "inproc/elf_module.h"
#include "preload/copies.h"
#include "preload/cuda/guards.h"
#include "preload/cuda/hooks.h"
#include "preload/cuda/wrappers.h"
#include "preload/real_dl.h"
#include "preload/slow_path.h"
#include "preload/state.h"
#include <dlfcn.h>
#include <string.h>

/* Returned in two registers. */
struct lookup {
    void *found;
    dlsym_function *jump_to; /* if nothing was found */
};

struct order_range {
    const char *name;
    int after, before;
};

static bool defines_within(const struct elf_module *module, void *data) {
    const struct order_range *range = data;
    return module->order > range->after && module->order < range->before &&
           elf_module_symbol(module, range->name);
}

static void *find_next(const char *name, const struct elf_module *caller) {
    struct elf_module self, definer;
    if (!elf_module_search(hooks, &self))
        return NULL;
    void *global = real_dlsym(RTLD_NEXT, name);
    /* A preload between the caller and us is an interposer too, and must be found first. */
    if (caller->order < self.order)
        return elf_module_each(defines_within,
                               &(struct order_range){name, caller->order, self.order})
                   ? NULL
                   : global;
    /* An interposer loaded after us is only reached through our wrapper, so it needs no second. */
    if (elf_module_symbol(caller, name))
        return NULL;
    void *own = real_dlsym_from(caller->name, name, NULL);
    bool sure = (!global || global == own) && elf_module_search(own, &definer);
    return sure && definer.order > caller->order ? own : NULL;
}

static void *find(void *handle, const char *name, const void *return_address) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        return real_dl_next_dlsym()(handle, name);
    struct elf_module caller;
    if (handle == RTLD_NEXT)
        return elf_module_search(return_address, &caller) ? find_next(name, &caller) : NULL;
    bool in_module = elf_module_at(return_address, &caller);
    void *global = real_dl_next_dlsym()(RTLD_DEFAULT, name);
    return global || !in_module ? global : real_dlsym_from(caller.name, name, NULL);
}

/* Whether it is the driver's code, or a guard that a later copy of the preload has put before
 * it. */
static bool is_driver_code(const void *address) {
    struct elf_module driver;
    return elf_module_at(address, &driver) &&
           elf_module_bytes_at(&driver, (uintptr_t)address, PF_X) &&
           (elf_module_has_name(&driver, "libcuda.so") || is_preload(&driver));
}

/* Returns the wrapper or guard to answer with, or NULL to leave the lookup to the next dlsym. */
static void *find_replacement(void *handle, const char *name, const void *return_address) {
    const struct hook *hook = hook_for_symbol(name);
    /* Memory trackers, such as UCX's, rewrite the code of what RTLD_NEXT gives them. */
    if (handle == RTLD_NEXT && (!hook || strncmp(name, "cuMem", strlen("cuMem")) == 0))
        return NULL;
    void *real = hook || is_driver_name(name) ? find(handle, name, return_address) : NULL;
    if (!real || hook)
        return real ? wrapper_for(hook, real) : NULL;
    return is_driver_code(real) ? guard_for(name, real) : NULL;
}

struct request {
    void *handle;
    const char *name;
    const void *return_address;
    void *found;
};

static void answer(void *data) {
    struct request *request = data;
    request->found = find_replacement(request->handle, request->name, request->return_address);
    if (request->found)
        dlerror(); /* a dlsym that succeeds leaves none pending */
}

struct lookup dlsym_lookup(void *handle, const char *name, const void *return_address) {
    int saved_errno = errno;
    dlsym_function *next = real_dl_next_dlsym();
    errno = saved_errno;
    struct request request = {handle, name, return_address, NULL};
    if (handle != RTLD_DEFAULT && heap_is_function(name))
        preload.heap.doubts_adopted = true; /* the program may call libc's own */
    if (is_driver_name(name) || (name[0] == 'c' && name[1] == 'u' && name[2] == 'd'))
        slow_path_run(answer, &request);
    return (struct lookup){request.found, next};
}
