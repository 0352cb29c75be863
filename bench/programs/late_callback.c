/* Makes a million blocks, lets the heap watch pause, and prints the milliseconds that its first
 * registration then takes. */
#include "bench/timing.h"
#include "tests/apps/leaks/pause_rig.h"
#include "tests/apps/rig.h"

#define BLOCKS 1000000

int main(void) {
    static void *blocks[BLOCKS];
    rig_start();
    require_tool();
    for (size_t i = 0; i < BLOCKS; i++)
        CHECK((blocks[i] = calloc(1, 16 + i % 13 * 24)));
    let_heap_watch_pause();
    long began = monotonic_ns();
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], free, blocks[0]));
    printf("%f\n", (double)(monotonic_ns() - began) / 1e6);
    rig_drain();
    return 0;
}
