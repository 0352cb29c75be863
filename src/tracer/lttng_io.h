/* Stands between LTTng-UST and its descriptors. A program that closes them by a raw system call
 * can have a file of its own at the same number long before the monitor looks. */
#pragma once

/* Call it once, from any thread. */
void lttng_io_guard(void);
