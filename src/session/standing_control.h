/* Requests about the session of `cbtrace start`, to the daemon whose LTTNG_HOME is `home`. Each has
 * a deadline. Arguments are borrowed. For a single-threaded caller, as each request forks. */
#pragma once

#include "session/plan.h"
#include "session/relay.h"

struct standing_setup {
    const char *folder;        /* absolute; NULL with a relay */
    const struct relay *relay; /* or NULL */
    const GArray *pids;        /* int, each as its own namespace has it; empty for all */
    bool watch_heap;
    struct plan plan;
};

/* Leaves no session if it fails, unless the daemon froze. */
bool standing_create(const char *home, const struct standing_setup *setup, GError **error);

bool standing_exists(const char *home, bool *exists, GError **error);

/* Has every process write what is pending, running and alive, and waits for that. */
bool standing_describe(const char *home, GError **error);

/* Copies a flight recorder's buffers into `folder`, an absolute path. */
bool standing_copy_memory(const char *home, const char *folder, GError **error);

/* Closes the files written so far, which move to a new folder under `archives`. */
bool standing_rotate(const char *home, GError **error);

/* Stops, and returns once the buffers are empty. */
bool standing_halt(const char *home, GError **error);

bool standing_destroy(const char *home, GError **error);
