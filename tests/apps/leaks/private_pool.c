/* Two callers share a wrapper. The busy one frees what it allocates, and the other takes its
 * contexts from a mapping of its own, which the heap watch cannot follow. */
#include "context_rig.h"
#include <sys/mman.h>

#define REQUESTS 100
#define SLOT 64

__attribute__((noinline)) static void on_host(CUhostFn function, void *context) {
    SUBMIT(function, context);
    rig_drain();
}

static void serve(int slots) {
    char *pool =
        mmap(NULL, REQUESTS * SLOT, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pool != MAP_FAILED);
    TIMES(3 * REQUESTS) on_host(on_free, malloc(SLOT));
    TIMES(REQUESTS) on_host(on_ignore, pool + SLOT * (turn % slots));
}

/* No slot ever goes back. */
static void drained(void) {
    serve(REQUESTS);
}

static void reused(void) {
    serve(8);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"drained", drained}, {"reused", reused}, {NULL, NULL}};
    return rig_main(argc, argv, scenarios);
}
