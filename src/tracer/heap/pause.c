#include "tracer/heap/pause.h"

#include "inproc/wait.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/process.h"

#define RESUME_TIMEOUT (500 * MILLISECOND)

_Atomic uint32_t heap_need;
_Atomic bool heap_pause_applies;

COLD void heap_pause_await_end(void) {
    int startup = HEAP_STARTUP;
    if (!heap_pause_applies ||
        atomic_compare_exchange_strong(&the_preload->heap.mode, &startup, HEAP_ON)) {
        heap_pause_end();
        return;
    }
    /* All share one deadline, or a monitor that is blocked would delay every registration. */
    static _Atomic uint64_t deadline;
    uint64_t now = clock_now();
    atomic_compare_exchange_strong(&deadline, &(uint64_t){0}, now + RESUME_TIMEOUT);
    if (atomic_compare_exchange_strong(&heap_need, &(uint32_t){HEAP_UNNEEDED}, HEAP_AWAITED))
        upcalls.wake_monitor();
    if (now < deadline)
        wait_while(&heap_need, HEAP_AWAITED, deadline - now);
    if (heap_need != HEAP_NEEDED)
        the_preload->heap.doubts_adopted = true;
}

void heap_pause_end(void) {
    heap_need = HEAP_NEEDED;
    wait_wake_all(&heap_need);
}
