/* A service that leaks nothing but at @control, and does its freeing while nothing records. It
 * takes orders on its input, one a line, and answers each with "done". */
#include "context_rig.h"
#include <dlfcn.h>
#include <sys/mman.h>

static void *kept[10], *contexts[10];

/* As mlockall would, but within the usual limit: the small anonymous mappings, which hold the
 * preload's tables. */
static void lock_tables(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    CHECK(maps);
    int locked = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        char *rest;
        size_t start = strtoul(line, &rest, 16), size = strtoul(rest + 1, &rest, 16) - start;
        if (!strncmp(rest, " rw-p", 5) && !strpbrk(rest, "/[") && size <= 1 << 20)
            locked += mlock((void *)start, size) == 0;
    }
    fclose(maps);
    CHECK(locked > 0);
}

/* Each context comes to lie where a kept block used to reach. */
static void reuse(void) {
    TIMES(10) {
        CHECK((kept[turn] = realloc(kept[turn], 100)));
        contexts[turn] = malloc(3896);
    }
}

/* For a test to put in this program's slot for free, as a memory profiler would. */
static void (*free_of_a_tool)(void *);
__attribute__((used)) static void free_by_a_tool(void *block) {
    free_of_a_tool(block);
}

static void on_query(void *unused) {
    (void)unused;
    CUcontext context;
    cuCtxGetCurrent(&context);
}

static void obey(const char *order) {
    if (!strcmp(order, "reuse\n")) {
        reuse();
    } else if (!strcmp(order, "tool\n")) {
        free_of_a_tool = (void (*)(void *))dlsym(dlopen("libc.so.6", RTLD_NOW), "free");
    } else if (!strcmp(order, "allocate\n")) {
        TIMES(10) contexts[turn] = malloc(64);
    } else if (!strcmp(order, "submit\n")) {
        TIMES(10) SUBMIT(on_ignore, contexts[turn]);
    } else if (!strcmp(order, "query\n")) {
        SUBMIT(on_query, NULL);
    } else if (!strcmp(order, "free\n")) {
        TIMES(10) free(contexts[turn]);
    } else {
        CHECK(!strcmp(order, "control\n"));
        /* Too large for any freed block, to which a pointer may be left somewhere. Several, as a
         * real driver leaves such pointers all over the heap, and one would hide a lone block. */
        TIMES(10) SUBMIT(on_ignore, malloc(6000)); /* @control */
    }
    rig_drain();
}

int main(int argc, char **argv) {
    TIMES(10) kept[turn] = malloc(4000);
    if (argc > 1 && !strcmp(argv[1], "locked"))
        lock_tables();
    rig_start();
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        obey(line);
        puts("done");
        fflush(stdout);
    }
    return 0;
}
