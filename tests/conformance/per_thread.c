/* The _ptsz forms, in which a null stream is the thread's own. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include "conformance.h"

static unsigned long long main_id;
static atomic_int runs;

static void use_own_stream(void) {
    unsigned long long id;
    CUDA_OK(cuStreamGetId(NULL, &id));
    CHECK(id != main_id);
    CUDA_OK(cudaStreamQuery(NULL));
}

void null_stream_is_per_thread(void) {
    unsigned long long id;
    CUDA_OK(cuStreamGetId(CU_STREAM_PER_THREAD, &main_id));
    CUDA_OK(cudaStreamGetId(NULL, &id));
    CHECK(id == main_id);
    gate_close(CU_STREAM_PER_THREAD);
    CUDA_OK(cudaLaunchHostFunc(NULL, count, &runs));
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuStreamQuery(NULL));
    on_other_thread(use_own_stream);
    gate_open();
    CUDA_OK(cuStreamSynchronize(NULL));
    CHECK_EQUAL(1, runs);
}

void lookup_follows_per_thread_build(void) {
    void *function;
    CUDA_OK(
        cuGetProcAddress("cuLaunchHostFunc", &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, NULL));
    CHECK(function == cuLaunchHostFunc);
    CUDA_OK(cudaGetDriverEntryPointByVersion("cuLaunchHostFunc", &function, 12000,
                                             cudaEnableDefault, NULL));
    CHECK(function == cuLaunchHostFunc);
}
