/* A preload whose clock allocates and cannot be entered twice, as libfaketime's. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time) {
    static _Thread_local volatile int depth;
    if (depth++)
        abort();
    void *volatile block = malloc(8);
    free(block);
    depth--;
    return (int)syscall(SYS_clock_gettime, clock, time);
}
