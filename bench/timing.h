/* What the benchmark's programs share. */
#pragma once

#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline long monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts them. */
static inline double median(double *values, int count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

/* A virtual machine's CPUs differ with their neighbours, so every contender's threads keep to the
 * same ones: the last. Not if that would leave none for the driver. */
static inline void take_cpu(long index, int thread_count) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0 || CPU_COUNT(&cpus) <= thread_count)
        return;
    int cpu = CPU_SETSIZE;
    for (long passed = 0; passed <= index; passed += CPU_ISSET(cpu, &cpus))
        cpu--;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static inline int is_named(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    return strstr(module->dlpi_name, name) != NULL;
}

/* A tool that did not load would seem to cost nothing. Call it once CUDA has started. */
static inline void require_tool(void) {
    char *library = getenv("BENCH_NEEDS");
    if (library && !dl_iterate_phdr(is_named, library)) {
        fprintf(stderr, "%s is not loaded, so there is nothing to measure\n", library);
        exit(1);
    }
}
