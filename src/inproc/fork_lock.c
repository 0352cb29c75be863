#include "inproc/fork_lock.h"

#include "inproc/wait.h"
#include <pthread.h>
#include <stdatomic.h>

#define POLL_NS 100000
#define MAX_POLLS 5000

static _Atomic int walkers, forkers;
/* This is all of the tracer's thread-local block. GCC 12's sanitizers misread such a block if it
 * lies 16 bytes into a page, and kill the program. With this alignment it never does. */
static _Thread_local _Alignas(32) int depth;

static void wait_for_none(const _Atomic int *count) {
    for (int polls = 0; *count && polls < MAX_POLLS; polls++)
        wait_sleep(POLL_NS);
}

void fork_lock_enter(void) {
    if (depth++)
        return;
    walkers++;
    if (forkers) {
        walkers--;
        wait_for_none(&forkers);
        walkers++;
    }
}

void fork_lock_leave(void) {
    if (--depth == 0)
        walkers--;
}

/* The forking thread itself may take the lock, from another library's fork handler. */
static void before_fork(void) {
    forkers++;
    if (depth++ == 0)
        wait_for_none(&walkers);
}

static void in_parent(void) {
    depth--;
    forkers--;
}

static void in_child(void) {
    forkers = 0;
    walkers = --depth > 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}
