/* Follows the heap block that a registration's user_data points into, until it is freed.
 * Any thread may call it. */
#pragma once

#include "tracer/thread/callback_pool.h"
#include <stdbool.h>

/* Prefetches the entries of a block that starts there, before it is added or freed. Those two
 * happen on different CPUs, and each would wait for three cache lines that the other has. */
void heap_watch_prefetch(const void *user_data);

/* Watches the block, and fills in the registration's heap fields. `record` is the registration's if
 * that fires only once, else NULL. `frame` is on the calling thread's stack. */
void heap_watch_add(struct registration *registration, const struct callback_record *record,
                    const void *frame);

/* Notes that a registration which sampling leaves out has this block, so that the block does not
 * look used just once. */
void heap_mark_unsampled(const void *user_data);

/* Visits each watched block that has had one registration, which is not waiting to fire, until
 * `visit` returns false. Other threads may change them meanwhile. */
typedef bool heap_visitor(void *data, uintptr_t start, uint32_t size, uint32_t block);
void heap_watch_each_idle(heap_visitor *visit, void *data);

/* Whether the address lies in our table of watched blocks. */
bool heap_watch_owns(uintptr_t address);

/* Whether the table has every block of libc's malloc but the driver's and the linker's own. */
bool heap_watch_knows_all(void);

/* Turns the watch on while its events are recorded, and off otherwise. Returns whether it should be
 * on, which it should not in a pause. `go_on` is for heap_adopt_all. One thread at a time. */
bool heap_watch_update(bool (*go_on)(void));

void heap_watch_stop_in_child(void);
