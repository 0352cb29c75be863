#include "conformance.h"

#include <pthread.h>

static atomic_int entered, opened;

void count(void *counter) {
    atomic_fetch_add((atomic_int *)counter, 1);
}

void await_count(const atomic_int *counter, int wanted) {
    while (*counter < wanted)
        usleep(100);
}

static void hold(void *unused) {
    (void)unused;
    await_count(&opened, ++entered);
}

void gate_close(CUstream stream) {
    CUDA_OK(cuLaunchHostFunc(stream, hold, NULL));
    await_count(&entered, opened + 1);
}

void gate_open(void) {
    opened++;
}

struct errand {
    CUcontext context;
    void (*function)(void);
};

static void *run_errand(void *argument) {
    const struct errand *errand = argument;
    CUDA_OK(cuCtxSetCurrent(errand->context));
    errand->function();
    return NULL;
}

void on_other_thread(void (*function)(void)) {
    struct errand errand = {NULL, function};
    pthread_t thread;
    CUDA_OK(cuCtxGetCurrent(&errand.context));
    CHECK(pthread_create(&thread, NULL, run_errand, &errand) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}
