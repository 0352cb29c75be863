#include "stream/marker.h"

/* Never freed: a marker's address stays on the callback thread's stack, in gaps of the frames that
 * it waits in. If malloc gave the program that address, the block would not look lost. */
static struct marker *spare_markers;

struct marker *marker_new(void) {
    struct marker *marker = spare_markers;
    if (marker)
        spare_markers = marker->next_spare;
    else
        marker = driver_new(sizeof *marker);
    *marker = (struct marker){.references = 1};
    return marker;
}

struct marker *marker_retain(struct marker *marker) {
    marker->references++;
    return marker;
}

void marker_release(struct marker *marker) {
    if (marker && --marker->references == 0) {
        marker->next_spare = spare_markers;
        spare_markers = marker;
    }
}
