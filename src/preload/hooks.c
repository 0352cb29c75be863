#include "preload/hooks.h"

#include "preload/loader.h"
#include "preload/proc_address.h"
#include <string.h>

#define HOOK_ROW(library, symbol, name, since, per_thread, handler)                                \
    {#symbol, #name, since, per_thread, HOOK_##symbol},
const struct hook hooks[HOOK_COUNT] = {HOOKS(HOOK_ROW)};

const struct hook *hook_for_symbol(const char *symbol) {
    for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++)
        if (strcmp(hook->symbol, symbol) == 0)
            return hook;
    return NULL;
}

const struct hook *hook_for_request(const char *name, int version, bool per_thread) {
    const struct hook *best = NULL;
    for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++)
        if (strcmp(hook->name, name) == 0 && !hook->per_thread && hook->since <= version &&
            (!best || hook->since > best->since))
            best = hook;
    /* Some ask for a later version by its symbol, such as "cuLaunchHostFunc_v2". */
    if (!best)
        best = hook_for_symbol(name);
    /* The table puts a per-thread form right after its plain one. */
    if (best && per_thread && best + 1 < hooks + HOOK_COUNT && best[1].per_thread)
        best++;
    return best;
}

int hook_dispatch(struct call *call) {
    enum hook_index index = call->hook->index;
    int result;
    if (index == HOOK_cuGetProcAddress || index == HOOK_cuGetProcAddress_v2) {
        result = proc_address_get(call);
    } else {
        const struct tracer *tracer = loader_tracer();
        result = tracer ? tracer->handle(call) : call_forward(call);
    }
    errno = call->saved_errno;
    return result;
}
