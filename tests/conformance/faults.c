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
    CHECK(runs == 0);
}

void fault_is_sticky(void) {
    rig_fault(rig_streams[0]);
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuCtxSynchronize());
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuStreamQuery(rig_streams[1]));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED, cuLaunchHostFunc(rig_streams[1], count, &runs));
    FAILS_WITH(CUDA_ERROR_LAUNCH_FAILED,
               cuStreamAddCallback(rig_streams[0], expect_fault, &told, 0));
    FAILS_WITH(cudaErrorLaunchFailure, cudaLaunchHostFunc(rig_streams[1], count, &runs));
    CHECK(runs == 0 && told == 0);
}
