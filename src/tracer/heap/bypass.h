/* While the heap watch is off, leads the modules' calls of malloc, free and their kin straight to
 * the allocator. Only the slots for calls are changed: an address that the program can copy stays
 * the preload's, or a later watch would miss the frees through that copy. For the monitor alone. */
#pragma once

#include <stdbool.h>

/* Call it at each round in which the watch is off. */
void heap_bypass_extend(void);

/* Call it before the watch goes on. False if some call may still pass the preload by. */
bool heap_bypass_end(void);

/* Whether a module is bound to libc's allocator by itself, as under RTLD_DEEPBIND. */
bool heap_is_bypassed_by_others(void);
