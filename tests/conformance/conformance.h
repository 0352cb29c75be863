/* The scenarios: each runs in a process of its own, on the main thread, after rig_start. */
#pragma once
#include "gate.h"
#include "tests/apps/rig.h"

#include <dlfcn.h>

#define SCENARIO(name) void name(void);
#include "scenarios.def"
#undef SCENARIO

/* Takes a call and an error of either API. */
#define FAILS_WITH(expected, call)                                                                 \
    check_error(__FILE__, __LINE__, #call, (int)(expected), (int)(call))

static inline void check_error(const char *file, int line, const char *call, int expected,
                               int got) {
    if (got != expected)
        rig_fail(file, line, call, got);
}

__attribute__((noreturn)) static inline void skip(const char *reason) {
    fprintf(stderr, "skipped: %s\n", reason);
    _exit(77);
}

/* An export that older drivers lack. */
static inline void *newer_function(const char *symbol) {
    void *function = dlsym(RTLD_DEFAULT, symbol);
    if (!function) {
        fprintf(stderr, "no %s\n", symbol);
        skip("it needs a newer driver");
    }
    return function;
}
