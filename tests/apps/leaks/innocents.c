/* Contexts that are never freed, or late, and are no leaks. The site @control does leak, to show
 * that the watch was on. */
#include "context_rig.h"
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

static void *late[3][10], *queued[10];

static void control(void) {
    SUBMIT(on_ignore, malloc(8)); /* @control */
    rig_drain();
}

static void not_heap(void) {
    static char data[10][64];
    char stack[10][64];
    char *mapped = mmap(NULL, 640, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapped != MAP_FAILED);
    TIMES(10) {
        SUBMIT(on_ignore, NULL);
        SUBMIT(on_ignore, (void *)(intptr_t)(turn + 1));
        SUBMIT(on_ignore, (void *)(intptr_t)(-turn - 1));
        SUBMIT(on_ignore, (void *)((intptr_t)(turn + 1) << 56));
        SUBMIT(on_ignore, stack[turn]);
        SUBMIT(on_ignore, data[turn]);
        SUBMIT(on_ignore, mapped + 64 * turn);
    }
    control();
}

static void shared(void) {
    char *engine = malloc(256), *slab = malloc(20 * 64);
    void *pool[10];
    TIMES(20) SUBMIT(on_ignore, engine);
    TIMES(20) SUBMIT(on_ignore, slab + 64 * turn);
    TIMES(10) pool[turn] = malloc(64);
    TIMES(30) {
        SUBMIT(on_ignore, pool[turn % 10]);
        rig_drain();
    }
    TIMES(10) {
        void *both = listed(malloc(64));
        SUBMIT(on_ignore, both);
        CUDA_OK(cudaStreamAddCallback(rig_streams[1], on_ignore_status, both, 0));
    }
    TIMES(10) {
        void *last_frees = malloc(64);
        SUBMIT(on_ignore, last_frees);
        SUBMIT(on_free, last_frees);
    }
    control();
}

static void before_cuda_handler(void) {
    TIMES(10) free(late[0][turn]);
}

static void after_cuda_handler(void) {
    TIMES(10) free(late[1][turn]);
}

__attribute__((destructor)) static void destructor(void) {
    TIMES(10) free(late[2][turn]);
}

static void at_exit(void) {
    CHECK(atexit(after_cuda_handler) == 0);
    TIMES(30) SUBMIT(on_ignore, late[turn / 10][turn % 10] = malloc(64));
    control();
}

/* Enough small blocks to take every place in the table of live ones. */
static void crowd_out(void) {
    void **newest = NULL;
    for (long bytes = 0; bytes < 130L << 20; bytes += 32) {
        void **block = malloc(24);
        CHECK(block);
        *block = newest;
        newest = block;
    }
}

static void resized_and_freed(void *blocks[3][10]) {
    static volatile size_t too_much = PTRDIFF_MAX;
    TIMES(10) {
        uintptr_t address = (uintptr_t)blocks[1][turn];
        blocks[1][turn] = realloc(blocks[1][turn], 190);
        CHECK((uintptr_t)blocks[1][turn] == address);
        CHECK(!realloc(listed(blocks[2][turn]), too_much));
    }
    TIMES(30) free(blocks[turn / 10][turn % 10]);
}

static void crowded(void) {
    void *blocks[2][3][10];
    TIMES(60) SUBMIT(on_ignore, blocks[turn / 30][turn / 10 % 3][turn % 10] = malloc(200));
    control();
    resized_and_freed(blocks[0]);
    crowd_out();
    resized_and_freed(blocks[1]);
}

static void drop_queued(void) {
    TIMES(10) free(queued[turn]);
}

/* The child's handler, which is older than CUDA's start, frees its copies of pending contexts. */
static void forks(void) {
    int gate, status;
    close_gate(STREAM, &gate);
    TIMES(10) SUBMIT(on_free, queued[turn] = malloc(64));
    if (fork() == 0)
        _exit(0);
    CHECK(wait(&status) > 0 && status == 0);
    open_gate(STREAM, &gate);
    control();
}

static void killed(void) {
    at_exit();
    raise(SIGKILL);
}

static void without_handlers(void) {
    at_exit();
    _exit(0);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"not-heap", not_heap},      {"shared", shared},   {"at-exit", at_exit}, {"killed", killed},
        {"_exit", without_handlers}, {"crowded", crowded}, {"forks", forks},     {NULL, NULL}};
    CHECK(atexit(before_cuda_handler) == 0);
    CHECK(pthread_atfork(NULL, NULL, drop_queued) == 0);
    return rig_main(argc, argv, scenarios);
}
