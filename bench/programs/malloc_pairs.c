/* For each line of its input, prints "cost NANOSECONDS": what a malloc/free pair takes in a process
 * with 1,000 watched blocks, or with an argument, in one without callbacks. Sizes vary, and blocks
 * live for 64 allocations. */
#include "bench/timing.h"
#include "tests/apps/leaks/pause_rig.h"
#include "tests/apps/rig.h"

#define ROUNDS 5
#define PAIRS 20000

static void keep(void *block) {
    (void)block;
}

int main(int argc, char **argv) {
    static void *watched[1000], *live[64];
    (void)argv;
    rig_start();
    require_tool();
    if (argc > 1)
        let_heap_watch_pause();
    for (int i = 0; argc == 1 && i < 1000; i++)
        CUDA_OK(cuLaunchHostFunc(rig_streams[0], keep, watched[i] = malloc(64)));
    rig_drain();
    take_cpu(0, 1);
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        double times[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long start = monotonic_ns();
            for (size_t i = 0; i < PAIRS; i++) {
                free(live[i % 64]);
                live[i % 64] = malloc(16 + i % 13 * 24);
            }
            times[round] = (double)(monotonic_ns() - start) / PAIRS;
        }
        printf("cost %f\n", median(times, ROUNDS));
    }
    for (int i = 0; i < 1000; i++)
        free(watched[i]);
    return 0;
}
