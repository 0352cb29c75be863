/* Registrations on a stream. All four functions start with (stream, callback, user_data).
 *
 * The work is done at the driver, which every call reaches. The shared runtime's functions are
 * wrapped only to learn what the program passed, and to see the calls they refuse themselves. */
#include "inproc/elf_module.h"
#include "tracepoints/events.h"
#include "tracer/callback/dead_frame.h"
#include "tracer/callback/register.h"
#include "tracer/callback/trampoline.h"
#include "tracer/core/safe_read.h"
#include "tracer/core/untraced.h"
#include "tracer/cuda/context.h"
#include "tracer/graph/capture.h"
#include "tracer/heap/watch.h"
#include "tracer/summary/counters.h"
#include "tracer/thread/event_time.h"
#include <string.h>

struct runtime_call {
    const struct call *call;
    bool reached_driver;
};

/* Whether the record starts with a pointer to code, since a program's own helper can look like the
 * runtime. That code may be generated, and so lie in no module. */
COLD static bool is_adapter_record(uintptr_t record) {
    struct safe_reader memory = {0};
    struct elf_module module;
    uintptr_t callback, user_data;
    if (!safe_read_word(&memory, record, &callback) ||
        !safe_read_word(&memory, record + 8, &user_data))
        return false;
    return elf_module_at((void *)callback, &module) ? elf_module_bytes_at(&module, callback, PF_X)
                                                    : safe_read_is_possible(callback);
}

/* cudaStreamAddCallback gives the driver an adapter of its own, with a record that starts with the
 * program's callback and user_data. That is undocumented, so it is read only when the runtime's
 * frames were recognised and the adapter lies in the same module. An adapter is believed once its
 * first record has looked right. */
NOINLINE static bool is_adapted(const struct call *call, const struct stack *stack) {
    static const void *_Atomic last_adapter;
    const void *function = (const void *)call->arg[1];
    if (call->arg[2] < SAFE_READ_PAGE || call->arg[2] % 8 ||
        strcmp(stack->api, "cudaStreamAddCallback") != 0)
        return false;
    if (function == last_adapter)
        return true;
    if (!cudart_frames_same_module(call->caller.return_address, function) ||
        !is_adapter_record(call->arg[2]))
        return false;
    last_adapter = function;
    return true;
}

static struct host_parameters own_callback(const struct call *own, const struct stack *stack,
                                           enum callback_kind kind) {
    bool adapted =
        kind == KIND_STREAM_CALLBACK && stack && stack->through_runtime && is_adapted(own, stack);
    const uintptr_t *pair = adapted ? (const uintptr_t *)own->arg[2] : &own->arg[1];
    return (struct host_parameters){(void *)pair[0], (void *)pair[1]};
}

/* `own` is the program's call: of the runtime if we saw that, else of the driver. `record` may be
 * NULL. */
static void fill_registration(struct thread *thread, const struct call *own,
                              enum callback_kind kind, const struct callback_record *record,
                              struct registration *registration) {
    const struct stack *stack = thread_enter(thread, own);
    register_fill(thread, stack, kind, own_callback(own, stack, kind), record, registration);
    dead_frame_prepare(thread, own, registration);
    registration->stream = kind == KIND_HOST_NODE ? NULL : call_stream(own, 0);
    registration->context =
        record && record->context ? record->context->fields.context : UNKNOWN_ID;
}

/* Writes `register` and `reject` for a call that was refused without having had a trampoline. */
COLD static void record_refusal(struct thread *thread, const struct call *own,
                                enum callback_kind kind, int result) {
    struct registration registration;
    fill_registration(thread, own, kind, NULL, &registration);
    register_write(&registration);
    write_reject(&(struct reject_fields){.id = registration.id, .result = result});
    struct counters *counters = register_counters(&registration);
    counters_add_registration(counters, thread);
    counters_add_refusal(counters, result);
}

/* Forwards a call without a trampoline: in a capture, and for a null function, which a trampoline
 * would hide from the driver's check. */
COLD static int forward_unwrapped(struct thread *thread, struct call *call, const struct call *own,
                                  enum callback_kind kind) {
    if (call->arg[1] && kind == KIND_HOST_FUNCTION) {
        struct registration registration;
        fill_registration(thread, own, KIND_HOST_NODE, NULL, &registration);
        return capture_host_function(call, registration);
    }
    int result = call_forward(call);
    if (result != 0)
        record_refusal(thread, own, kind, result);
    return result;
}

COLD static void undo_registration(struct thread *thread, struct callback_record *record,
                                   int result) {
    context_count(record->context, thread->shard, -1);
    if (driver_error_is_sticky(result))
        context_failed(record->context, result);
    callback_pool_give_back(&thread->spare, record);
}

static int forward_wrapped(struct thread *thread, struct call *call, const struct call *own,
                           enum callback_kind kind, bool may_mark) {
    struct callback_record *record = callback_pool_take(&thread->spare);
    if (UNLIKELY(!record)) {
        untraced_count(UNTRACED_NO_MEMORY);
        return call_forward(call);
    }
    struct registration *registration = &record->registration;
    void *stream = call_stream(call, 0);
    record->function = (void *)call->arg[1];
    record->argument = (void *)call->arg[2];
    record->context = context_of_stream(&thread->contexts, stream);
    fill_registration(thread, own, kind, record, registration);
    record->counters = register_counters(registration);
    record->since = thread->calling_since; /* near enough, until the event has its time */
    atomic_store_explicit(&record->pending_id, registration->id, memory_order_release);

    record->since = event_time_after(TIME_OF_EVENT(register_write(registration)), 0);
    if (may_mark && record->context)
        marker_offer(&thread->marker_rate, record->context, stream, registration->id,
                     registration->site);
    context_count(record->context, thread->shard, 1);
    call->arg[1] = kind == KIND_STREAM_CALLBACK ? (uintptr_t)trampoline_stream_callback
                                                : (uintptr_t)trampoline_host_function;
    call->arg[2] = (uintptr_t)record;
    /* Once the driver has the record, the callback thread may give it back at any moment. */
    thread_slot()->in_driver = true;
    int result = register_finish(thread, call, registration->id, record->counters);
    if (UNLIKELY(result != 0))
        undo_registration(thread, record, result);
    return result;
}

static int forward_unsampled(struct thread *thread, struct call *call, const struct call *own,
                             enum callback_kind kind) {
    bool may_be_adapted = kind == KIND_STREAM_CALLBACK && own == call;
    heap_mark_unsampled(
        own_callback(own, may_be_adapted ? stack_of(&thread->stacks, own) : NULL, kind).user_data);
    thread_slot()->in_driver = true;
    return call_forward(call);
}

static int at_driver(struct thread *thread, struct call *call, enum callback_kind kind) {
    const struct call *own = call;
    if (thread->runtime_call) {
        thread->runtime_call->reached_driver = true;
        own = thread->runtime_call->call;
    }
    /* Host nodes are all traced: one that was left out could fire for ever unseen. */
    void *stream = call_stream(call, 0);
    if (sampling_skips(&thread->sampling) &&
        !(UNLIKELY(captures_open) && driver_is_capturing(stream)))
        return forward_unsampled(thread, call, own, kind);

    heap_watch_prefetch((const void *)own->arg[2]);
    /* Asked even if no capture was seen to begin: a graph would run a trampoline twice. */
    int status = CAPTURE_NONE;
    bool answered = driver.cuStreamIsCapturing(stream, &status) == 0;
    if (UNLIKELY(!call->arg[1] || (answered && status != CAPTURE_NONE)))
        return forward_unwrapped(thread, call, own, kind);
    return forward_wrapped(thread, call, own, kind, answered);
}

COLD static void missed_driver(struct thread *thread, const struct call *call,
                               enum callback_kind kind, int result) {
    if (result == 0)
        untraced_count(UNTRACED_BYPASSED);
    else if (sampling_skips(&thread->sampling))
        heap_mark_unsampled((void *)call->arg[2]);
    else
        record_refusal(thread, call, kind, result);
}

static int at_runtime(struct thread *thread, struct call *call, enum callback_kind kind) {
    struct runtime_call this = {call, false};
    thread->runtime_call = &this;
    int result = call_forward(call);
    if (!this.reached_driver)
        missed_driver(thread, call, kind, result);
    return result;
}

int on_host_function(struct thread *thread, struct call *call) {
    return at_driver(thread, call, KIND_HOST_FUNCTION);
}

int on_stream_callback(struct thread *thread, struct call *call) {
    return at_driver(thread, call, KIND_STREAM_CALLBACK);
}

int on_runtime_host_function(struct thread *thread, struct call *call) {
    return at_runtime(thread, call, KIND_HOST_FUNCTION);
}

int on_runtime_stream_callback(struct thread *thread, struct call *call) {
    return at_runtime(thread, call, KIND_STREAM_CALLBACK);
}
