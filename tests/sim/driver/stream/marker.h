/* A point in a stream, which events, other streams and the host wait for. Counted: whoever is given
 * one releases it. Needs the driver lock. */
#pragma once
#include "call.h"

struct marker {
    unsigned references;
    bool reached;
    bool awaited;
    uint64_t reached_ns;
    struct marker *next_spare;
};

struct marker *marker_new(void);
struct marker *marker_retain(struct marker *marker);
/* Accepts null. */
void marker_release(struct marker *marker);
