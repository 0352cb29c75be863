#include "tracer/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define IDS_AT_A_TIME 1024

static pthread_key_t ending;
static bool have_key;

/* A later destructor of the same thread that calls CUDA gets a new state, and this runs again. */
static void release(void *data) {
    struct thread *thread = data;
    thread_slot()->thread = NULL;
    if (process_forked)
        return;
    pending_cache_release(&thread->spare);
    stack_cache_clear(&thread->stacks);
    free(thread);
}

static void create_key(void) {
    have_key = pthread_key_create(&ending, release) == 0;
}

struct thread *thread_create(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic unsigned created;
    pthread_once(&once, create_key);
    struct thread *thread = have_key ? calloc(1, sizeof *thread) : NULL;
    if (!thread || pthread_setspecific(ending, thread) != 0) {
        free(thread);
        return NULL;
    }
    thread->tid = gettid();
    thread->shard = created++;
    return thread_slot()->thread = thread;
}

uint64_t thread_new_id(struct thread *thread) {
    static _Atomic uint64_t unclaimed;
    if (thread->next_id % IDS_AT_A_TIME == 0)
        thread->next_id = atomic_fetch_add(&unclaimed, IDS_AT_A_TIME);
    return ++thread->next_id;
}
