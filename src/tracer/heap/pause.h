/* A process that has passed no pointer as user_data has no use for the heap watch, which therefore
 * pauses when HEAP_STARTUP ends. The first such registration ends the pause for good,
 * and waits while the monitor adopts the blocks that were missed. */
#pragma once

#include "tracer/core/compiler.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum heap_need {
    HEAP_UNNEEDED,
    HEAP_AWAITED, /* a registration waits for the monitor */
    HEAP_NEEDED,
};

extern _Atomic uint32_t heap_need;

/* The monitor keeps this true while only the pause stands between a recording and the watch. */
extern _Atomic bool heap_pause_applies;

void heap_pause_await_end(void);

/* Any thread calls this before it looks for a user_data in the heap's table. */
static inline void heap_need_watch(void) {
    if (UNLIKELY(atomic_load_explicit(&heap_need, memory_order_acquire) != HEAP_NEEDED))
        heap_pause_await_end();
}

/* Lets the registrations go on. The watch never pauses again. */
void heap_pause_end(void);
