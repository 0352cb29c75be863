/* A private lttng-sessiond, which only processes given its LTTNG_HOME can find. For a
 * single-threaded caller, as it forks. */
#pragma once

#include "session/keeper.h"

#include <glib.h>
#include <stdbool.h>

struct daemon {
    char *home; /* its LTTNG_HOME; removed, with all in it, when the daemon stops */
    struct keeper keeper;
};

/* On success the caller must call daemon_stop. */
bool daemon_start(struct daemon *daemon, GError **error);
void daemon_stop(struct daemon *daemon);

/* All that it and its consumer have printed; the caller frees it. */
char *daemon_log(const struct daemon *daemon);
