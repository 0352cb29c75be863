#include "tracer/lifetime.h"

#include "inproc/notice.h"
#include "inproc/tid.h"
#include "inproc/wait.h"
#include "protocol/rank.h"
#include "tracepoints/events.h"
#include "tracer/core/clocks/clock.h"
#include "tracer/core/sampling.h"
#include "tracer/heap/watch.h"
#include "tracer/lttng/ust.h"
#include "tracer/stack/module.h"
#include "tracer/statedump.h"
#include "tracer/thread/thread.h"
#include <limits.h>
#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#define POLL_INTERVAL (MILLISECOND / 10)
#define WRITER_TIMEOUT SECOND

static void before_fork(void) {
    process_forks++;
}

static void in_parent(void) {
    process_forks--;
}

static void in_child(void) {
    process_forked = true;
    heap_watch_stop_in_child();
}

void lifetime_start(void) {
    static char host[HOST_NAME_MAX + 1];
    gethostname(host, sizeof host - 1);
    sampling_configure();
    process_fields = (struct process_fields){.format = TRACE_FORMAT,
                                             .pid = getpid(),
                                             .program = "",
                                             .host = host,
                                             .sample = sampling_period,
                                             .rank = rank_from_environment(),
                                             .revision = TRACER_REVISION};
    if (getrandom(&process_tag, sizeof process_tag, GRND_NONBLOCK) != sizeof process_tag)
        process_tag = (uint32_t)clock_now() ^ (uint32_t)process_fields.pid << 10;
    const struct module *program = module_of_program();
    if (program)
        process_fields.program = program->fields.path;
    pthread_atfork(before_fork, in_parent, in_child);

    heap_watch_update(NULL); /* no registration can be waiting yet */
    statedump_definitions();
    notice(process_is_recorded() ? NOTICE_RECORDING : NOTICE_NOT_RECORDING, "%u", process_tag);
}

/* An event that the exit cuts short costs its whole packet. LTTng's own wait for writers has no
 * deadline, and aborts the process where membarrier is denied. Here the first sleep gives other
 * CPUs' stores the time to arrive. */
void lifetime_stop_writing(void) {
    events_disconnect();
    uint64_t deadline = clock_now() + WRITER_TIMEOUT;
    wait_sleep(POLL_INTERVAL);
    /* Not for this thread, whose event a signal may have interrupted. */
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        while (thread != thread_slot()->thread && ust_is_writing(thread->lttng_reader) &&
               clock_now() < deadline)
            wait_sleep(POLL_INTERVAL);
}

void lifetime_cut_off(void) {
    write_cut_off(&(struct cut_off_fields){.thread = current_tid()});
    lifetime_stop_writing();
}

void lifetime_lose_descriptor(int descriptor) {
    static atomic_flag ended = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&ended)) {
        lifetime_cut_off();
        notice(NOTICE_DESCRIPTORS_TAKEN, "%d", descriptor);
    }
}

void lifetime_write_exit(int manner) {
    static atomic_flag written = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&written))
        return;
    /* Once more, so that one lost event does not leave a site nameless. */
    statedump_definitions();
    write_exit(&(struct exit_fields){.manner = (uint8_t)manner});
}
