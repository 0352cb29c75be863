/* Requests to the daemon whose LTTNG_HOME is `home`, and to no other. Each has a deadline.
 * Arguments are borrowed. For a single-threaded caller, as each request forks. */
#pragma once

#include "session/buffers.h"
#include "session/relay.h"

#include <glib.h>
#include <stdbool.h>

/* Starts recording cbtrace's events into `folder`, an absolute path, or else to `relay`. */
bool control_start(const char *home, const char *folder, const struct relay *relay,
                   const struct buffers *buffers, GError **error);

/* Stops, and returns once every event is in `folder`. */
bool control_finish(const char *home, const char *folder, GError **error);
