/* Prints the nanoseconds that a `fire` and a `spent` event take with nothing around them: the best
 * of many rounds. Run it under `cbtrace record`, whose session enables them. */
#include "tracepoints/events.h"
#include "tracer/clock.h"
#include <stdio.h>

#define PAIRS 200

int main(void) {
    if (!lttng_ust_tracepoint_enabled(cbtrace, fire))
        return 1;
    uint64_t best = UINT64_MAX, id = 0;
    for (int round = 0; round < 201; round++) {
        uint64_t start = clock_now();
        for (int i = 0; i < PAIRS; i++) {
            lttng_ust_tracepoint(cbtrace, fire, ++id, 1, 0);
            lttng_ust_tracepoint(cbtrace, spent, id, NULL);
        }
        uint64_t took = clock_now() - start;
        best = took < best ? took : best;
    }
    printf("%f\n", (double)best / PAIRS);
    return 0;
}
