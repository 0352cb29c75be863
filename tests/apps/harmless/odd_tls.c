/* Older sanitizers take a late library's thread-local block that lies 16 bytes into a page for one
 * of glibc 2.19, and read its bounds from the 16 bytes before it. The tracer has a small block,
 * which a fork needs. Here the next small blocks all lie so, behind the program's data. */
#include "context_rig.h"
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>

#define SMALL 16
#define PAGE 4096
#define BLOCKS 8192

static void *fork_among_small_blocks(void *unused) {
    static uintptr_t *blocks[BLOCKS];
    TIMES(BLOCKS) {
        CHECK(blocks[turn] = malloc(SMALL));
        blocks[turn][0] = (uintptr_t)blocks;
        blocks[turn][1] = 2 * PAGE;
    }
    TIMES(BLOCKS) {
        if ((uintptr_t)blocks[turn] % PAGE == SMALL)
            free(blocks[turn]);
    }
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    CHECK(waitpid(child, NULL, 0) == child);
    return unused;
}

static void on_a_new_thread(void) {
    SUBMIT(on_ignore, NULL);
    rig_drain();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fork_among_small_blocks, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"fork", on_a_new_thread}, {NULL, NULL}};
    return rig_main(argc, argv, scenarios);
}
