#include "tracer/monitor.h"

#include "inproc/wait.h"
#include "protocol/format.h"
#include "protocol/look.h"
#include "tracepoints/asked.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/proc_file.h"
#include "tracer/cuda/context.h"
#include "tracer/exit_scan.h"
#include "tracer/heap/bypass.h"
#include "tracer/heap/pause.h"
#include "tracer/heap/scan/pace.h"
#include "tracer/heap/scan/scan.h"
#include "tracer/heap/watch.h"
#include "tracer/heartbeat.h"
#include "tracer/hooks/patch_imports.h"
#include "tracer/lifetime.h"
#include "tracer/thread/own_thread.h"
#include "tracer/thread/thread.h"
#include <stdlib.h>

#define ROUND_INTERVAL (100 * MILLISECOND)
#define EXIT_TIMEOUT (500 * MILLISECOND)

#define SCAN_TIMEOUT SECOND
#define DUMP_TIMEOUT (LOOK_SECONDS * SECOND)
#define DUMP_POLL_INTERVAL (2 * MILLISECOND)

static _Atomic uint32_t wake_ups, done_with_driver;
static _Atomic uint32_t scans_asked, scans_done; /* of the loaded modules */
static pthread_t monitor_thread;
static _Atomic bool running, session_began, exiting;

static void scan_modules(void) {
    interpreter_discover();
    patch_imports();
}

static void serve_requests(void) {
    uint32_t asked = scans_asked;
    if (scans_done != asked) {
        scan_modules();
        scans_done = asked;
        wait_wake_all(&scans_done);
    }
}

/* Sleeps until the next round. It serves other threads' requests meanwhile, and then sleeps on. */
static void sleep_until_round(uint64_t duration) {
    for (uint64_t now = clock_now(), end = now + duration; now < end; now = clock_now()) {
        uint32_t seen = wake_ups;
        serve_requests();
        exit_scan_serve();
        if (session_began || heap_need == HEAP_AWAITED || (exiting && !done_with_driver))
            return;
        wait_while(&wake_ups, seen, end - now);
    }
}

static void round_while_recorded(void) {
    scan_modules();
    /* The loss is handled here, as it may have been noticed in the middle of an event. */
    int lost = the_preload->find_lost_descriptor();
    if (lost)
        lifetime_lose_descriptor(lost);
    marker_rate_second = (uint32_t)(clock_coarse() / SECOND);
    if (!done_with_driver) {
        contexts_check();
        markers_collect();
    }
}

static bool serve_while_adopting(void) {
    serve_requests();
    return !exiting && !exit_scan_is_asked();
}

static bool serve_while_scanning(void) {
    return serve_while_adopting() && !session_began;
}

/* Writes what should be up to date in a trace that is about to be taken. A seccomp filter that
 * came late may forbid renaming a thread. */
static void look_now(void) {
    bool shown = proc_files_are_allowed() && pthread_setname_np(pthread_self(), LOOKING_NAME) == 0;
    uint64_t deadline = clock_now() + DUMP_TIMEOUT;
    scan_now(serve_while_scanning);
    while (purposes_asked() && heartbeat_is_dumping() && clock_now() < deadline &&
           serve_while_scanning())
        wait_sleep(DUMP_POLL_INTERVAL);
    if (shown)
        pthread_setname_np(pthread_self(), MONITOR_NAME);
}

static void *run(void *unused) {
    thread_self(); /* so that an exit waits for its events too */
    for (;;) {
        bool asked_to_look = atomic_exchange(&session_began, false);
        bool last_round = exiting, recorded = process_is_recorded();
        process_update_guards();
        if (!heap_watch_update(serve_while_adopting) && !last_round)
            heap_bypass_extend();
        if (recorded)
            round_while_recorded();
        if (recorded && asked_to_look && !last_round)
            look_now();
        if (recorded && !last_round)
            scan_if_piling_up(serve_while_scanning);
        if (last_round)
            wait_wake(&done_with_driver);
        sleep_until_round(recorded ? ROUND_INTERVAL : IDLE_INTERVAL);
    }
    return unused;
}

void monitor_start(void) {
    scan_modules();
    heartbeat_start();
    running = own_thread_start(&monitor_thread, MONITOR_NAME, run);
    if (!running) { /* nobody could end a pause */
        heap_pause_end();
        heap_watch_update(NULL);
    }
}

void monitor_scan_modules(void) {
    if (!running || pthread_equal(pthread_self(), monitor_thread)) {
        scan_modules();
        return;
    }
    uint32_t ticket = ++scans_asked, done;
    wait_wake(&wake_ups);
    /* The first answer may be to an earlier request. */
    for (int i = 0; i < 2 && (int32_t)((done = scans_done) - ticket) < 0; i++)
        wait_while(&scans_done, done, SCAN_TIMEOUT / 2);
}

void monitor_wake(void) {
    wait_wake(&wake_ups);
}

void monitor_exit_begins(const struct caller *caller) {
    if (running)
        exit_scan_ask(caller, monitor_wake);
}

/* An event can allocate, for LTTng's thread-local variables, and _exit may have interrupted malloc.
 * So after _exit the heartbeat thread writes the last events. If it cannot, this thread does,
 * unless they would be its first. And only the heartbeat thread can write the summary. */
void monitor_process_exiting(int manner) {
    if (manner != EXIT_NORMAL)
        exit_scan_give_way();
    bool is_written =
        (manner != EXIT_NORMAL || purposes_asked()) && heartbeat_write_exit(manner, EXIT_TIMEOUT);
    if (!is_written && (manner == EXIT_NORMAL || thread_slot()->thread))
        lifetime_write_exit(manner);
    lifetime_stop_writing();
}

void monitor_session_began(void) {
    heartbeat_session_began();
    session_began = true;
    wait_wake(&wake_ups);
}

/* Has the monitor do its last round, not this thread: a hung driver must not hang the exit. */
static void finish_with_driver(void) {
    if (process_forked)
        return;
    uint64_t began = clock_now();
    exiting = true;
    wait_wake(&wake_ups);
    heartbeat_before_exit(EXIT_TIMEOUT);
    uint64_t waited = clock_now() - began;
    if (running && waited < EXIT_TIMEOUT)
        wait_while(&done_with_driver, 0, EXIT_TIMEOUT - waited);
}

void monitor_stop_before_driver(void) {
    static atomic_flag arranged = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&arranged))
        atexit(finish_with_driver);
}
