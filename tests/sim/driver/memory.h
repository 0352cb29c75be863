/* Device and pinned memory. Both are mapped pages, as with the real driver: never blocks of the
 * program's heap. The program owns them until it frees them. Needs the driver lock. */
#pragma once
#include "call.h"

enum memory_kind {
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE
};

/* Pageable, unless the whole range lies within one of the driver's allocations. */
enum memory_kind memory_kind_of(const void *address, size_t size);
