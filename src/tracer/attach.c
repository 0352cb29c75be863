/* The tracer's exports, which start it or try it out. */
#include "inproc/wait.h"
#include "tracepoints/events.h"
#include "tracer/callback/call_in_callback.h"
#include "tracer/callback/nonlocal_exit.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/clocks/quick_clock.h"
#include "tracer/core/proc_file.h"
#include "tracer/cuda/marker.h"
#include "tracer/faults/crash.h"
#include "tracer/heap/scan/scan.h"
#include "tracer/heartbeat.h"
#include "tracer/hooks/dispatch.h"
#include "tracer/lifetime.h"
#include "tracer/lttng/ust.h"
#include "tracer/monitor.h"
#include "tracer/thread/thread.h"

#define START_TIMEOUT (2 * SECOND)

/* Atomic, as LTTng's thread reads it, and ThreadSanitizer cannot see LTTng's own ordering. */
static struct preload *_Atomic attached;

static void session_began(void) {
    const struct preload *preload = attached;
    if (process_is_checked_for_faults())
        preload->catch_crashes();
    process_update_guards();
    monitor_session_began();
}

static void crashing(const struct fatal_signal *fatal) {
    crash_ask(fatal, heartbeat_wake);
    lifetime_stop_writing();
}

static void start(struct preload *preload) {
    the_preload = preload;
    upcalls = (struct upcalls){.cut_off = lifetime_cut_off,
                               .scan_modules = monitor_scan_modules,
                               .wake_heartbeat = heartbeat_wake,
                               .wake_monitor = monitor_wake,
                               .stop_before_driver = monitor_stop_before_driver};
    attached = preload;
    ust_disable_destructors();
    ust_on_statedump(session_began);
    proc_files_start();
    quick_clock_start();
    scan_start();
    threads_start();
    lifetime_start();
    markers_configure();
    monitor_start();
    if (process_is_checked_for_faults())
        preload->catch_crashes();
}

__attribute__((visibility("default"))) bool cbtrace_attach(struct preload *preload) {
    static const struct tracer tracer = {.dispatch = dispatch_table,
                                         .called_in_callback = call_in_callback_write,
                                         .descriptor_lost = lifetime_lose_descriptor,
                                         .jumping = nonlocal_exit_longjmp,
                                         .is_recorded = process_is_recorded_here,
                                         .exit_begins = monitor_exit_begins,
                                         .exiting = monitor_process_exiting,
                                         .crashing = crashing};
    static atomic_flag starting = ATOMIC_FLAG_INIT;
    static _Atomic uint32_t started;
    if (preload->version != INTERFACE_VERSION)
        return false;
    if (!atomic_flag_test_and_set(&starting)) {
        start(preload);
        preload->tracer = &tracer;
        wait_wake(&started);
    }
    wait_while(&started, 0, START_TIMEOUT);
    return true;
}

/* For `cbtrace doctor`, which loads the tracer but does not start it. */
__attribute__((visibility("default"))) void cbtrace_write_trial(void) {
    write_heartbeat(&(struct heartbeat_fields){0});
}
