/* Reports stuck and stalled callbacks while the program runs, from its notices. A child process
 * does it, so that neither a slow look-up of names nor a blocked stream delays a signal that we
 * forward. It forks, so the caller must have a single thread. */
#pragma once

#include "analysis/result/threads/named_threads.h"
#include "session/os/child.h"
#include "session/record/notice_file.h"

struct hang_event {
    const struct named_site *named;
    int pid, thread;
    bool returned, wants_gil;
    const struct named_site *holder_call; /* of the thread that has the GIL; NULL if unknown */
    int holder;
    uint64_t stalled, stream;            /* if `stalled` is not 0, so many wait on that stream */
    int status;                          /* the error of that stream's context, or 0 */
    const struct named_thread *involved; /* if set, this only adds a thread to the event before */
};

/* Called in the child, which has only standard error: once for each callback and site of a process,
 * and again, with `returned`, if that run ends after all. It borrows `event`. */
typedef void hang_callback(const struct hang_event *event);

/* Starts the child on the notices file. If it cannot be started, nothing is reported. While the
 * program runs, the child also shows every notice to `visit`. */
struct child hang_alert_start(const char *notices, hang_callback *callback, notice_visitor *visit,
                              void *data);

/* Gives the child a moment to report the last callbacks that returned, and ends it. */
void hang_alert_stop(struct child *alert);
