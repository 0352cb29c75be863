/* Counts the callbacks of each site and context, and their durations. Any thread may call it; a
 * `struct counters` is never freed. Every function takes NULL for one, and then does nothing. */
#pragma once

#include "protocol/format.h"
#include "protocol/summary.h"

struct counters;
struct thread;

/* Returns NULL if there is no memory for a summary. Not for the heartbeat thread. */
struct counters *counters_of(uint32_t site, uint16_t context, enum callback_kind kind);

/* Call it before CUDA has the callback, which may fire and crash at once. `thread` is the
 * caller's, or NULL. */
void counters_add_registration(struct counters *counters, const struct thread *thread);

/* Notes that CUDA has refused a registration that was counted. */
void counters_add_refusal(struct counters *counters, int result);

void counters_add_launch(struct counters *counters);

/* `tid` is 0 for a destructor. */
void counters_add_firing(struct counters *counters, const struct thread *thread, int32_t tid);

void counters_add_duration(struct counters *counters, const struct thread *thread,
                           enum measure measure, uint64_t ns);
