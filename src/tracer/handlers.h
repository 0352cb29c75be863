/* The handlers that hook_table.h names. Each runs on the calling thread, forwards the call exactly
 * once and returns its result. */
#pragma once

#include "tracer/interface.h"

typedef int handler(struct thread *thread, struct call *call);

handler on_host_function, on_stream_callback, on_runtime_host_function, on_runtime_stream_callback;
handler on_init, on_synchronize;
handler on_context_destroy, on_green_context_destroy, on_primary_reset, on_primary_release;
