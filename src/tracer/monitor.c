#include "tracer/monitor.h"

#include "tracepoints/events.h"
#include "tracer/clock.h"
#include "tracer/context.h"
#include "tracer/hang.h"
#include "tracer/heap/watch.h"
#include "tracer/imports.h"
#include "tracer/process.h"
#include "tracer/untraced.h"
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BEAT (100 * MILLISECOND)
#define IDLE_BEAT (2 * SECOND) /* events can be enabled in a running session, with no notice */
#define EXIT_PATIENCE (500 * MILLISECOND)

static _Atomic uint32_t wake_ups, driver_left;
static _Atomic bool running, session_began, exiting;

static void wait_while(_Atomic uint32_t *word, uint32_t value, uint64_t at_most) {
    struct timespec deadline = clock_timespec(clock_now() + at_most);
    while (*word == value && (syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, &deadline,
                                      NULL, FUTEX_BITSET_MATCH_ANY) == 0 ||
                              errno == EINTR))
        continue;
}

static void raise_word(_Atomic uint32_t *word) {
    ++*word;
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static void *run(void *unused) {
    bool was_recorded = process_is_recorded();
    for (uint32_t beat = 0;; beat++) {
        uint32_t seen = wake_ups;
        bool last_round = exiting, recorded = process_is_recorded();
        if (atomic_exchange(&session_began, false) || (recorded && !was_recorded))
            process_describe();
        was_recorded = recorded;
        heap_adjust();
        if (recorded) {
            lttng_ust_tracepoint(cbtrace, heartbeat, beat);
            untraced_describe_news();
            hang_check(beat);
            imports_guard();
            marker_second = (uint32_t)(clock_coarse() / SECOND);
        }
        if (recorded && !driver_left) {
            contexts_check();
            markers_harvest();
        }
        if (last_round)
            raise_word(&driver_left);
        wait_while(&wake_ups, seen, recorded ? BEAT : IDLE_BEAT);
    }
    return unused;
}

void monitor_start(void) {
    /* The program's signals must never be delivered here. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    running = pthread_create(&thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (running) {
        pthread_setname_np(thread, "cbtrace");
        pthread_detach(thread);
    }
}

void monitor_session_began(void) {
    session_began = true;
    raise_word(&wake_ups);
}

/* The monitor does the round, because a hung driver must not hang the exit. */
static void finish_with_driver(void) {
    if (process_forked || !running)
        return;
    int saved_errno = errno;
    exiting = true;
    raise_word(&wake_ups);
    wait_while(&driver_left, 0, EXIT_PATIENCE);
    errno = saved_errno;
}

void monitor_stop_before_driver(void) {
    static atomic_flag arranged = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&arranged))
        atexit(finish_with_driver);
}
