/* Decides what the dlsym stub does. The answer to RTLD_DEFAULT and RTLD_NEXT, and the message of
 * a failure, depend on who calls; so unless a CUDA function is surely found, the stub jumps to the
 * next dlsym with the caller's return address in place. */
#include "preload/hooks.h"
#include "preload/linker.h"
#include "process/loaded.h"
#include <dlfcn.h>

/* Returned in two registers. */
struct lookup {
    void *found;
    dlsym_function *jump_to; /* if nothing was found */
};

struct span {
    const char *name;
    int after, before;
};

static bool defines_within(const struct loaded *module, void *data) {
    const struct span *span = data;
    return module->order > span->after && module->order < span->before &&
           loaded_symbol(module, span->name);
}

static void *find_next(const char *name, const struct loaded *caller) {
    struct loaded self, definer;
    if (!loaded_at(hooks, &self))
        return NULL;
    void *global = linker_symbol(RTLD_NEXT, name);
    /* A preload in between is an interposer too, and will ask in its turn. */
    if (caller->order < self.order)
        return loaded_each(defines_within, &(struct span){name, caller->order, self.order})
                   ? NULL
                   : global;
    /* An interposer behind us is only reached through our wrapper. */
    if (loaded_symbol(caller, name))
        return NULL;
    void *own = linker_symbol_from(caller->name, name, NULL);
    bool sure = (!global || global == own) && loaded_at(own, &definer);
    return sure && definer.order > caller->order ? own : NULL;
}

static void *find(void *handle, const char *name, const void *return_address) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT)
        return linker_next_dlsym()(handle, name);
    struct loaded caller;
    bool in_module = loaded_at(return_address, &caller);
    if (handle == RTLD_NEXT)
        return in_module ? find_next(name, &caller) : NULL;
    void *global = linker_next_dlsym()(RTLD_DEFAULT, name);
    return global || !in_module ? global : linker_symbol_from(caller.name, name, NULL);
}

struct lookup lookup_choose(void *handle, const char *name, const void *return_address) {
    int saved_errno = errno;
    struct lookup lookup = {NULL, linker_next_dlsym()};
    bool of_cuda = name[0] == 'c' && name[1] == 'u' && (name[2] == 'd' || name[2] <= 'Z');
    const struct hook *hook = of_cuda ? hook_for_symbol(name) : NULL;
    void *real = hook ? find(handle, name, return_address) : NULL;
    if (real) {
        lookup.found = hook_wrapper(hook, real);
        dlerror(); /* a dlsym that succeeds leaves none pending */
    }
    errno = saved_errno;
    return lookup;
}
