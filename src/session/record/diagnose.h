/* Works out what the events cannot say: which processes used CUDA, how they ended, and why the
 * trace is empty or lacks one. It forks, so the caller must have a single thread. */
#pragma once

#include "session/record/run_program.h"
#include "session/record/session.h"
#include "trace/recording.h"

/* Returns the recording.ini to leave in case `record` is killed. The caller owns it. */
struct recording *diagnose_provisional(const struct session *session,
                                       const struct program *program);

/* Returns why the process that gave this notice goes unrecorded, or NULL if it says no such thing.
 * The caller frees it. */
char *diagnose_notice(const struct session *session, const char *word, const char *detail);

/* Finishes the session once its program has ended, and returns the final recording.ini. The
 * caller owns it. */
struct recording *diagnose_recording(struct session *session, const struct program *program);
