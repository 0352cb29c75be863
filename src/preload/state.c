#include "preload/state.h"

struct preload preload = {.version = INTERFACE_VERSION,
                          .heap = {.mode = HEAP_STARTUP, .parts_left = HEAP_STARTUP_PARTS}};
_Thread_local struct thread_slot thread_slot;
