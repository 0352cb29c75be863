#include "tracer/firing.h"

#include "tracepoints/events.h"
#include "tracer/context.h"
#include "tracer/thread.h"
#include <unistd.h>

static inline void fire(struct pending *pending, void *stream, int status) {
    int saved_errno = errno;
    struct thread *thread = thread_self();
    const struct registration_facts *facts = &pending->facts;
    if (driver_error_is_sticky(status))
        context_failed(pending->context, status);
    context_count(pending->context, thread ? thread->shard : 0, -1);
    lttng_ust_tracepoint(cbtrace, fire, facts->id, thread ? thread->tid : gettid(), status);
    errno = saved_errno;

    if (facts->kind == KIND_STREAM_CALLBACK)
        ((stream_callback *)pending->function)(stream, status, pending->argument);
    else
        ((host_function *)pending->function)(pending->argument);

    if (process_forked)
        return;
    saved_errno = errno;
    lttng_ust_tracepoint(cbtrace, spent, facts->id, facts->user_data);
    pending_give_back(thread ? &thread->spare : NULL, pending);
    errno = saved_errno;
}

void fire_host_function(void *pending) {
    fire(pending, NULL, 0);
}

void fire_stream_callback(void *stream, int status, void *pending) {
    fire(pending, stream, status);
}
