/* The scenarios: each runs in a process of its own, on the main thread, after rig_start. */
#pragma once
#include "gate.h"
#include "tests/apps/rig.h"

#include <dlfcn.h>
#include <stdbool.h>

#define SCENARIO(name) void name(void);
#include "scenarios.def"
#undef SCENARIO

/* Takes a call and an error of either API. */
#define FAILS_WITH(expected, call) check_value(__FILE__, __LINE__, #call, true, (expected), (call))
#define CHECK_EQUAL(expected, value)                                                               \
    check_value(__FILE__, __LINE__, #value, true, (expected), (value))
#define CHECK_NOT(unwanted, value)                                                                 \
    check_value(__FILE__, __LINE__, #value, false, (unwanted), (value))

/* Runs on a real driver are rare, so a failure gives the value that it got. */
static inline void check_value(const char *file, int line, const char *what, bool equal,
                               long long other, long long got) {
    if ((got == other) == equal)
        return;
    fprintf(stderr, "%s:%d: got %lld, expected %s%lld, from %s\n", file, line, got,
            equal ? "" : "anything but ", other, what);
    _exit(70);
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
