#include "tracer/callback/trampoline.h"

#include "inproc/tid.h"
#include "protocol/incidents.h"
#include "protocol/stuck.h"
#include "tracepoints/events.h"
#include "tracer/callback/dead_frame.h"
#include "tracer/callback/nonlocal_exit.h"
#include "tracer/core/compiler.h"
#include "tracer/cuda/context.h"
#include "tracer/heap/watch.h"
#include "tracer/summary/counters.h"
#include "tracer/summary/occurrences.h"
#include "tracer/summary/slices.h"
#include "tracer/summary/slowest.h"
#include "tracer/thread/event_time.h"
#include <unistd.h>

#define STORE(object, value) atomic_store_explicit(&(object), value, memory_order_release)

/* One run of a callback. */
struct firing {
    struct callback_record *record;
    void *stream;
    int status;
    int *errno_at, saved_errno; /* as the callback must find it, and then as it left it */
    uint64_t fired, ended;      /* the times of `fire` and `spent` */
};

COLD static void note_error(const struct firing *firing) {
    occurrence_add_status(firing->record->counters, OCCURRENCE_FIRED_WITH_ERROR, UNKNOWN_ID,
                          firing->status);
    if (driver_error_is_sticky(firing->status))
        context_failed(firing->record->context, firing->status);
}

static void begin_run(struct firing *firing, const struct thread *thread) {
    struct callback_record *record = firing->record;
    int32_t tid = thread ? thread->tid : current_tid();
    if (UNLIKELY(firing->status))
        note_error(firing);
    context_count(record->context, thread ? thread->shard : SHARED_SHARD, -1);
    if (UNLIKELY(record->registration.heap == HEAP_ON_STACK))
        dead_frame_check(&record->registration);
    counters_add_firing(record->counters, thread,
                        record->registration.kind == KIND_USER_OBJECT ? 0 : tid);
    struct fire_fields fire = {
        .id = record->registration.id, .thread = tid, .status = firing->status};
    firing->fired = event_time_after(TIME_OF_EVENT(write_fire(&fire)), record->since);
    STORE(record->pending_id, 0);
}

static void call_function(struct firing *firing) {
    const struct callback_record *record = firing->record;
    *firing->errno_at = firing->saved_errno;
    if (record->registration.kind == KIND_STREAM_CALLBACK)
        ((stream_callback *)record->function)(firing->stream, firing->status, record->argument);
    else
        ((host_function *)record->function)(record->argument);
    firing->saved_errno = *firing->errno_at;
}

struct run_scope {
    struct thread *thread; /* NULL once the callback has returned */
    unsigned outer_count;
};

static void leave_if_unwound(const struct run_scope *scope) {
    if (UNLIKELY(scope->thread))
        nonlocal_exit_end_runs(scope->thread, scope->outer_count);
}

/* Calls the callback. False if a longjmp ended the run meanwhile, and then came back after all. */
static bool call_back(struct firing *firing, struct thread *thread) {
    if (UNLIKELY(!thread || thread->open_run_count == MAX_OPEN_RUNS)) {
        call_function(firing);
        return true;
    }
    const struct registration *registration = &firing->record->registration;
    uint64_t id = registration->id;
    __attribute__((cleanup(leave_if_unwound))) struct run_scope scope = {thread,
                                                                         thread->open_run_count};
    thread->open_runs[scope.outer_count] =
        (struct open_run){id, registration->user_data, __builtin_frame_address(0)};
    atomic_signal_fence(memory_order_release);
    thread->open_run_count++;
    call_function(firing);
    scope.thread = NULL;
    if (UNLIKELY(thread->open_run_count <= scope.outer_count ||
                 thread->open_runs[scope.outer_count].id != id))
        return false;
    thread->open_run_count = scope.outer_count;
    return true;
}

static bool has_latency(const struct callback_record *record) {
    return record->registration.kind != KIND_USER_OBJECT && record->since;
}

/* Writes `spent`, and gives the summary the run's durations. */
static void end_run(struct firing *firing, const struct thread *thread, uint64_t gil_wait) {
    const struct callback_record *record = firing->record;
    struct spent_fields spent = {.id = record->registration.id,
                                 .user_data = record->registration.user_data};
    firing->ended = event_time_after(TIME_OF_EVENT(write_spent(&spent)), firing->fired + gil_wait);
    if (has_latency(record))
        counters_add_duration(record->counters, thread, MEASURE_LATENCY,
                              firing->fired - record->since);
    counters_add_duration(record->counters, thread, MEASURE_RUN,
                          firing->ended - firing->fired - gil_wait);
}

/* An event that meets a trigger costs a system call, and a whole backlog is late at once. So only
 * those are written that could meet a bound which the recent ones did not. */
NOINLINE static void write_if_slow(struct thread *thread, const struct firing *firing) {
    uint64_t now = firing->ended, run = now - firing->fired;
    uint64_t latency = has_latency(firing->record) ? firing->fired - firing->record->since : 0;
    if (latency < SLOW_EVENT_NS && run < SLOW_EVENT_NS)
        return;
    struct slow_told *told = &thread->slow_told;
    if (now >= told->until)
        *told = (struct slow_told){.until = now + HEARTBEAT_NS};
    if (latency <= told->latency && run <= told->run)
        return;
    told->latency = latency > told->latency ? latency : told->latency;
    told->run = run > told->run ? run : told->run;
    write_slow(
        &(struct slow_fields){.pid = process_fields.pid, .latency_ns = latency, .run_ns = run});
}

COLD static void show_long_run(struct thread *thread, const struct firing *firing) {
    thread->ended_run.id = 0;
    thread->ended_run.duration = firing->ended - firing->fired;
    thread->ended_run.gil_wait = thread->run.gil_wait;
    thread->ended_run.id = firing->record->registration.id;
    slices_tell_of_return(firing->record->registration.id);
}

/* Shows the watchdog which callback the thread is in, and measures its use of the CPU and GIL. */
static bool run_observed(struct firing firing, struct thread_slot *slot) {
    struct thread *thread = slot->thread;
    const struct registration *registration = &firing.record->registration;
    begin_run(&firing, thread);
    thread->run = (struct run){.counters = firing.record->counters};
    STORE(thread->running_site, registration->site);
    STORE(thread->running_context, registration->context);
    STORE(thread->running_since, firing.fired);
    STORE(thread->running_id, registration->id);
    bool timed = EVENT_ENABLED(cpu) && cpu_time_due(&thread->cpu_time_schedule, registration->site);
    struct cpu_time began = timed ? cpu_time_begin() : (struct cpu_time){0};

    slot->in_callback = true;
    if (!call_back(&firing, thread))
        return false;
    slot->in_callback = false;
    if (UNLIKELY(process_forked))
        return false;

    STORE(thread->running_id, 0);
    if (timed)
        cpu_time_end(&thread->cpu_time_schedule, began, registration->id, registration->site);
    if (UNLIKELY(thread->run.took_gil))
        write_gil(&(struct gil_fields){.id = registration->id, .wait_ns = thread->run.gil_wait});
    end_run(&firing, thread, thread->run.gil_wait);
    if (UNLIKELY(firing.ended - firing.fired >= RUNNING_EVENT_AGE_NS))
        show_long_run(thread, &firing);
    if (UNLIKELY(thread->run.took_gil))
        counters_add_duration(firing.record->counters, thread, MEASURE_GIL_WAIT,
                              thread->run.gil_wait);
    if (registration->kind != KIND_USER_OBJECT)
        slowest_add_run(thread, firing.record, firing.fired, firing.ended);
    if (UNLIKELY(EVENT_ENABLED(slow)))
        write_if_slow(thread, &firing);
    *firing.errno_at = firing.saved_errno;
    return true;
}

/* Runs a thread's first callback, or a destructor inside another callback. In the second case the
 * watchdog goes on seeing the outer one. */
COLD static bool run_first_or_nested(struct callback_record *record, void *stream, int status) {
    struct firing firing = {record, stream, status, &errno, errno, 0, 0};
    struct thread *thread = thread_self();
    if (thread && !thread_slot()->in_callback)
        return run_observed(firing, thread_slot());
    begin_run(&firing, thread);
    if (!call_back(&firing, thread) || process_forked)
        return false;
    end_run(&firing, thread, 0);
    errno = firing.saved_errno;
    return true;
}

bool trampoline_run(struct callback_record *record, void *stream, int status) {
    struct thread_slot *slot = thread_slot();
    if (!slot->thread || slot->in_callback)
        return run_first_or_nested(record, stream, status);
    int *errno_at = slot->thread->errno_at;
    return run_observed((struct firing){record, stream, status, errno_at, *errno_at, 0, 0}, slot);
}

static void fire_once(struct callback_record *record, void *stream, int status) {
    callback_record_prefetch(record->next);
    if (record->registration.heap == HEAP_BLOCK)
        heap_watch_prefetch(record->registration.user_data);
    if (trampoline_run(record, stream, status))
        thread_give_back(record);
}

HOT void trampoline_stream_callback(void *stream, int status, void *record) {
    fire_once(record, stream, status);
}

HOT void trampoline_host_function(void *record) {
    fire_once(record, NULL, 0);
}
