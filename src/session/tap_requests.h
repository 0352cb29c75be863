/* What a tap asks of the daemon. Each is work for request_run, and runs in its child. */
#pragma once

#include "session/buffers.h"
#include "session/request.h"

struct tap_plan {
    const char *name, *folder;
    struct buffers buffers;
    const GPtrArray *only; /* struct candidate; NULL for all processes */
};

struct tap_cut {
    gint64 began_us, ended_us; /* monotonic */
    uint64_t discarded;        /* events, since the session began */
};

/* Takes a struct tap_plan. */
request_work tap_create;

/* These take the session's name. The first answers with a struct tap_cut. */
request_work tap_rotate, tap_regenerate, tap_destroy;
