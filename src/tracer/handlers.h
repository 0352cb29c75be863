/* The handlers that hook_table.h names. Each runs on the calling thread, forwards the call exactly
 * once and returns its result. */
#pragma once

#include "tracer/driver.h"
#include "tracer/interface.h"

typedef int handler(struct thread *thread, struct call *call);

handler on_host_function, on_stream_callback, on_runtime_host_function, on_runtime_stream_callback;
handler on_init, on_synchronize, on_stream_destroy;
handler on_context_destroy, on_green_context_destroy, on_primary_reset, on_primary_release;
handler on_graph_create, on_graph_clone, on_graph_destroy;
handler on_capture_begin, on_capture_into, on_recapture_begin, on_capture_end;
handler on_add_host_node, on_add_child_node, on_add_node;
handler on_set_host_node, on_set_node, on_node_destroy;
handler on_instantiate, on_update, on_update_host_node, on_update_child_node, on_update_node;
handler on_launch, on_executable_destroy;
handler on_object_create, on_object_retain, on_object_release, on_graph_retain, on_graph_release;

/* The stream in an argument, with 0 turned into the default stream that the call means by it. */
static inline void *call_stream(const struct call *call, int argument) {
    if (call->arg[argument])
        return (void *)call->arg[argument];
    return call->hook->per_thread ? STREAM_PER_THREAD : STREAM_LEGACY;
}
