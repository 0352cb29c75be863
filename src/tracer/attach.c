/* The tracer's door: starts it, and hands each call to its handler. */
#include "tracer/descriptors.h"
#include "tracer/forbidden.h"
#include "tracer/handlers.h"
#include "tracer/imports.h"
#include "tracer/lttng_life.h"
#include "tracer/marker/markers.h"
#include "tracer/monitor.h"
#include "tracer/process.h"
#include "tracer/thread.h"
#include "tracer/untraced.h"
#include <pthread.h>

#define HANDLER_ROW(library, symbol, name, since, per_thread, function) function,
static handler *const handlers[HOOK_COUNT] = {HOOKS(HANDLER_ROW)};

static int handle(struct call *call) {
    if (process_forked)
        return call_forward(call);
    struct thread *thread = thread_self();
    if (!thread) {
        untraced_count(UNTRACED_NO_MEMORY);
        return call_forward(call);
    }

    /* A stub may load the driver only once it is called. */
    if (call->hook->name[0] && !driver_find()) {
        int result = call_forward(call);
        if (result == 0 && !driver_find())
            untraced_count(UNTRACED_NO_DRIVER);
        return result;
    }

    /* One call can pass two wrappers: ours, another interposer's or a stub, then ours again. The
     * frames are compared in case the program left the outer one by longjmp. */
    struct wrapping outer = thread->wrapping;
    handler *function = handlers[call->hook->index];
    if (outer.handler == function && call->frame < outer.frame)
        return call_forward(call);

    if (thread_slot()->in_callback)
        forbidden_call(call);
    thread->wrapping = (struct wrapping){function, call->frame};
    int result = function(thread, call);
    thread->wrapping = outer;
    atomic_store_explicit(&thread->calling, NULL, memory_order_relaxed);
    return result;
}

static struct preload *_Atomic first_preload;

static void start(void) {
    lttng_life_extend();
    lttng_life_on_session(monitor_session_began);
    process_start(first_preload);
    descriptors_start(first_preload);
    markers_configure();
    imports_guard();
    monitor_start();
}

__attribute__((visibility("default"))) const struct tracer *
cbtrace_attach(struct preload *preload) {
    static const struct tracer tracer = {forbidden_call, handle, descriptor_taken, process_exiting};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (preload->version != INTERFACE_VERSION)
        return NULL;
    first_preload = preload;
    pthread_once(&once, start);
    return &tracer;
}
