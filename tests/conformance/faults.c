/* What a kernel fault does to its context. */
#include "conformance.h"

static atomic_int runs, told;

static void expect_fault(CUstream stream, CUresult status, void *counter) {
    CHECK(stream == rig_streams[0] && status == CUDA_ERROR_LAUNCH_FAILED);
    count(counter);
}

void fault_drops_host_functions_and_tells_callbacks(void) {
    gate_close(rig_streams[0]);
    rig_fault(rig_streams[0]);
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], count, &runs));
    CUDA_OK(cuStreamAddCallback(rig_streams[0], expect_fault, &told, 0));
    gate_open();
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuStreamSynchronize(rig_streams[0]));
    await_count(&told, 1);
    CHECK_EQUAL(0, runs);
}

void fault_is_sticky(void) {
    rig_fault(rig_streams[0]);
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuCtxSynchronize());
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuStreamQuery(rig_streams[1]));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuLaunchHostFunc(rig_streams[1], count, &runs));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED,
               cuStreamAddCallback(rig_streams[0], expect_fault, &told, 0));
    FAILS_WITH(cudaErrorLaunchFailure, cudaLaunchHostFunc(rig_streams[1], count, &runs));
    CHECK_EQUAL(0, runs);
    CHECK_EQUAL(0, told);
}

void some_calls_see_a_fault_without_synchronizing(void) {
    CUevent event;
    CUdevice device;
    CUresult seen;
    unsigned number;
    size_t size, total;
    rig_fault(rig_streams[0]);
    CUDA_OK(cuEventCreate(&event, 0));
    while (!(seen = cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE)))
        usleep(1000);
    CHECK_EQUAL(CUDA_ERROR_LAUNCH_FAILED, seen);
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuMemGetInfo(&size, &total));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuStreamQuery(CU_STREAM_PER_THREAD));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuEventQuery(event));
    CUcontext context;
    CUDA_OK(cuCtxGetCurrent(&context));
    CUDA_OK(cuCtxGetApiVersion(context, &number));
    CUDA_OK(cuCtxGetFlags(&number));
    CUDA_OK(cuCtxGetDevice(&device));
}
