/* Looks for callbacks that do not return, and for the threads that wait in CUDA meanwhile.
 * Only the monitor calls it. */
#pragma once

#include <stdint.h>

/* Once a beat, after its `heartbeat`. */
void hang_check(uint32_t beat);
