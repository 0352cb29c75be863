#include "tracer/firing.h"

#include "tracepoints/events.h"
#include "tracer/context.h"
#include "tracer/thread.h"
#include <unistd.h>

bool firing_run(struct pending *pending, void *stream, int status) {
    int saved_errno = errno;
    struct thread *thread = thread_self();
    const struct registration_facts *facts = &pending->facts;
    if (driver_error_is_sticky(status))
        context_failed(pending->context, status);
    context_count(pending->context, thread ? thread->shard : 0, -1);
    lttng_ust_tracepoint(cbtrace, fire, facts->id, thread ? thread->tid : gettid(), status);
    atomic_store_explicit(&pending->waiting_id, 0, memory_order_relaxed);
    errno = saved_errno;

    if (facts->kind == KIND_STREAM_CALLBACK)
        ((stream_callback *)pending->function)(stream, status, pending->argument);
    else
        ((host_function *)pending->function)(pending->argument);

    if (process_forked)
        return false;
    saved_errno = errno;
    lttng_ust_tracepoint(cbtrace, spent, facts->id, facts->user_data);
    errno = saved_errno;
    return true;
}

void fire_stream_callback(void *stream, int status, void *pending) {
    if (firing_run(pending, stream, status))
        thread_give_back(pending);
}

void fire_host_function(void *pending) {
    fire_stream_callback(NULL, 0, pending);
}
