/* The one lock over graphs, executables, host nodes and user objects. It is never held across a
 * driver call or a callback. Unless its header says otherwise, a function of this folder needs it.
 */
#pragma once

#include <pthread.h>

extern pthread_mutex_t graphs_mutex;

static inline void graphs_lock(void) {
    pthread_mutex_lock(&graphs_mutex);
}

static inline void graphs_unlock(void) {
    pthread_mutex_unlock(&graphs_mutex);
}
