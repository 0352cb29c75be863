#include "tracer/callback/register.h"

#include "tracepoints/events.h"
#include "tracer/callback/callable/python_inner.h"
#include "tracer/callback/callable/variants.h"
#include "tracer/callback/dead_frame.h"
#include "tracer/callback/python/follow.h"
#include "tracer/heap/watch.h"
#include "tracer/summary/counters.h"

static void refine_site(struct thread *thread, struct registration *registration) {
    if (registration->block_size || registration->heap == HEAP_STATIC)
        registration->site = variant_of(thread, registration);
}

NOINLINE static void fill_from_python(struct thread *thread, const struct stack *stack,
                                      const void *function, const struct callback_record *record,
                                      struct registration *registration) {
    bool python_data;
    struct callee callee =
        python_callee(&thread->python, stack, function, registration->user_data, &python_data);
    registration->site = site_id(&thread->sites, stack, callee);
    enum heap_class class = HEAP_PYTHON;
    if (python_data || thread->python.given.in_record)
        class = follow_objects(&thread->python, registration);
    if (python_data && registration->user_data)
        registration->heap = class;
    else
        heap_watch_add(registration, record, thread->handler.frame);
    callee.python_inner = python_inner(&thread->python, registration->site);
    if (callee.python_inner)
        registration->site = site_id(&thread->sites, stack, callee);
    else if (callee.function && !callee.trampoline)
        refine_site(thread, registration);
}

void register_fill(struct thread *thread, const struct stack *stack, enum callback_kind kind,
                   struct host_parameters callback, const struct callback_record *record,
                   struct registration *registration) {
    registration->id = thread_new_id(thread);
    registration->kind = kind;
    registration->user_data = callback.user_data;
    registration->thread = thread->tid;
    registration->block = registration->block_size = registration->block_offset = 0;
    if (UNLIKELY(stack && (stack->python_depth || stack->from_binding))) {
        fill_from_python(thread, stack, callback.function, record, registration);
        return;
    }
    registration->site =
        site_id(&thread->sites, stack, (struct callee){.function = callback.function});
    heap_watch_add(registration, record, thread->handler.frame);
    refine_site(thread, registration);
}

struct registration register_from_call(struct thread *thread, const struct call *call,
                                       enum callback_kind kind, struct host_parameters callback) {
    struct registration registration = {0};
    register_fill(thread, thread_enter(thread, call), kind, callback, NULL, &registration);
    dead_frame_prepare(thread, call, &registration);
    return registration;
}

void register_write(const struct registration *registration) {
    write_register(&(struct register_fields){.id = registration->id,
                                             .kind = registration->kind,
                                             .site = registration->site,
                                             .user_data = registration->user_data,
                                             .stream = registration->stream,
                                             .context = registration->context,
                                             .thread = registration->thread,
                                             .heap = registration->heap,
                                             .block = registration->block,
                                             .block_size = registration->block_size,
                                             .block_offset = registration->block_offset});
}

struct counters *register_counters(const struct registration *registration) {
    return counters_of(registration->site, registration->context, registration->kind);
}

int register_forward(struct call *call, const struct registration *registration) {
    register_write(registration);
    return register_finish(thread_slot()->thread, call, registration->id,
                           register_counters(registration));
}

int register_finish(const struct thread *thread, struct call *call, uint64_t id,
                    struct counters *counters) {
    counters_add_registration(counters, thread);
    int result = call_forward(call);
    if (UNLIKELY(result != 0)) {
        counters_add_refusal(counters, result);
        write_reject(&(struct reject_fields){.id = id, .result = result});
    }
    if (EVENT_ENABLED(returned) && UNLIKELY(clock_coarse() != thread->calling_since))
        write_returned(&(struct returned_fields){.thread = thread->tid});
    return result;
}

uint32_t register_call_site(struct thread *thread, const struct call *call) {
    return site_id(&thread->sites, thread_stack(thread, call), NO_CALLEE);
}
