/* Exit and fork. */
#include "conformance.h"

#include <sys/wait.h>

static void must_not_run(void *unused) {
    CHECK(unused && "pending work ran at exit");
}

/* An exit that waited for the kernel would let the host function run. */
void exit_drops_pending_work(void) {
    rig_spin_us(rig_streams[0], 30ULL * 1000 * 1000);
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], must_not_run, NULL));
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuStreamQuery(rig_streams[0]));
}

static void use_driver(void) {
    static atomic_int runs;
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], count, &runs));
    rig_drain();
    CHECK_EQUAL(1, runs);
}

void exit_handlers_may_use_the_driver(void) {
    CHECK(atexit(use_driver) == 0);
}

static bool expects_no_driver;

static void find_no_driver(void) {
    CUcontext context;
    if (expects_no_driver)
        FAILS_WITH(CUDA_ERROR_DEINITIALIZED, cuCtxGetCurrent(&context));
}

__attribute__((constructor)) static void before_init(void) {
    CHECK(atexit(find_no_driver) == 0);
}

__attribute__((destructor)) static void after_exit_handlers(void) {
    find_no_driver();
}

void early_exit_handlers_and_destructors_find_no_driver(void) {
    expects_no_driver = true;
}

void forked_child_has_no_driver(void) {
    int status;
    CUDA_OK(cudaFree(NULL));
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        FAILS_WITH(CUDA_ERROR_NOT_INITIALIZED, cuInit(0));
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    use_driver();
}
