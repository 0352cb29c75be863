/* The monitor thread. While a session records, it does the work that must stay off the program's
 * threads and may wait: for the driver, the loader or malloc. A hang of the program can stop it, so
 * what must go on even then is in heartbeat.h. Any thread may call these. */
#pragma once

#include "abi/caller.h"

/* Starts the heartbeat thread too. */
void monitor_start(void);

void monitor_wake(void);

/* Has the loaded modules searched for Python and for imports to guard, and waits up to a second.
 * That takes the loader's lock, for which a thread of the program must not wait. */
void monitor_scan_modules(void);

/* Has the heap scanned, as a normal exit begins. Safe in a signal handler. */
void monitor_exit_begins(const struct caller *caller);

/* Has the last events written, and stops all writing. `manner` is an enum exit_manner. Safe in a
 * signal handler. */
void monitor_process_exiting(int manner);

/* Asks for a state dump, and for a look (protocol/look.h). Does not block. */
void monitor_session_began(void);

/* Arranges a last round at exit, after which the monitor leaves the driver alone. Call it once the
 * driver is initialised: exit handlers run newest first, so this one then precedes the driver's. */
void monitor_stop_before_driver(void);
