/* For the programs that test or measure the pause of the heap watch. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

static inline void allocate_and_free(int times) {
    for (int i = 0; i < times; i++) {
        void *volatile block = malloc(32);
        free(block);
    }
}

/* That takes a million allocations and two seconds, and is noticed at a later allocation. */
static inline void let_heap_watch_pause(void) {
    allocate_and_free(1000000);
    usleep(2100000);
    allocate_and_free(1000);
    usleep(250000); /* for the monitor to lead the calls past the preload */
}
