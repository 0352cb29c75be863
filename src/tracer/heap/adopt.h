/* Puts the blocks that were allocated during a pause of the watch into its table, from glibc's
 * headers. It calls no malloc. For the monitor alone. */
#pragma once

#include <stdbool.h>

/* Call it once the watch is on again. It goes on while `go_on` does, for two seconds at most, and
 * returns whether it has found all. */
bool heap_adopt_all(bool (*go_on)(void));
