/* What every part of the tracer needs to know about the traced process. Any thread may use it. */
#pragma once

#include "abi/interface.h"
#include "tracepoints/fields.h"

/* What the lower folders need from the top of the tracer, which they must not call by name. */
struct upcalls {
    void (*cut_off)(void);            /* lifetime_cut_off */
    void (*scan_modules)(void);       /* monitor_scan_modules */
    void (*wake_heartbeat)(void);     /* heartbeat_wake */
    void (*wake_monitor)(void);       /* monitor_wake */
    void (*stop_before_driver)(void); /* monitor_stop_before_driver */
};

/* These three are set while the tracer starts, before any handler runs. */
extern struct upcalls upcalls;
extern struct preload *the_preload;
extern struct process_fields process_fields;

/* True in a child that was forked and did not exec. CUDA refuses such a child, and LTTng's buffers
 * and our locks are its parent's, so the tracer stays out of it. */
extern bool process_forked;

/* How many threads are in fork now. In the child it never returns to 0. */
extern _Atomic int process_forks;

/* Whether this is such a child. Unlike `process_forked`, it is already true in the fork handlers
 * that are older than ours, and so run before it. */
bool process_is_new_child(void);

/* Whether a session records callbacks, or their summary. */
bool process_is_recorded(void);

/* The same, but false for one that only fetches the history, which is to leave the process as it
 * was. While this holds, crashes, exceptions and CUDA calls in callbacks are looked for. */
bool process_is_checked_for_faults(void);

/* Like process_is_recorded(), but false in any child, even one of vfork or clone, which runs no
 * fork handler. */
bool process_is_recorded_here(void);

/* Set at the first registration, by process_note_callback(). Until then nothing can wait for a
 * callback or be called from one, so the program pays for neither check. */
extern _Atomic bool process_has_callbacks;
void process_note_callback(void);

/* Arms the guards if CUDA calls in callbacks are to be looked for, and else disarms them. */
void process_update_guards(void);

/* Runs rare and heavy work on a program's thread: see preload/slow_path.h. */
static inline bool slow_path(void (*work)(void *data), void *data) {
    return the_preload->slow_path(work, data);
}
