/* Devices and contexts. */
#include "conformance.h"

static atomic_int runs;

void contexts_stack(void) {
    CUcontext primary, created, seen;
    unsigned long long primary_id, created_id;
    CUdevice device = -1;
    CUDA_OK(cuCtxGetCurrent(&primary));
    CUDA_OK(cuCtxCreate(&created, NULL, 0, 0));
    CUDA_OK(cuCtxGetId(primary, &primary_id));
    CUDA_OK(cuCtxGetId(NULL, &created_id));
    CUDA_OK(cuCtxGetDevice(&device));
    CHECK(created != primary && created_id != primary_id && device == 0);
    CUDA_OK(cuCtxPopCurrent(&seen));
    CHECK(seen == created);
    CUDA_OK(cuCtxPushCurrent(created));
    CUDA_OK(cuCtxDestroy(created));
    CUDA_OK(cuCtxPopCurrent(&seen));
    CHECK(seen == primary);
    FAILS_WITH(CUDA_ERROR_INVALID_CONTEXT, cuCtxPopCurrent(&seen));
    FAILS_WITH(CUDA_ERROR_INVALID_CONTEXT, cuLaunchHostFunc(NULL, count, &runs));
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], count, &runs));
    rig_drain();
    CHECK_EQUAL(1, runs);
}

void runtime_attaches_primary_context(void) {
    CUcontext primary, seen;
    int devices, device;
    CUDA_OK(cuCtxPopCurrent(&primary));
    CUDA_OK(cudaFree(NULL));
    CUDA_OK(cuCtxGetCurrent(&seen));
    CHECK(seen == primary);
    CUDA_OK(cudaGetDeviceCount(&devices));
    FAILS_WITH(cudaErrorInvalidDevice, cudaSetDevice(devices));
    CUDA_OK(cudaSetDevice(devices - 1));
    CUDA_OK(cudaGetDevice(&device));
    CUDA_OK(cuCtxGetCurrent(&seen));
    CHECK(device == devices - 1 && (seen == primary) == (devices == 1));
}

void reset_runs_pending_callbacks(void) {
    unsigned long long before, after;
    CUDA_OK(cuCtxGetId(NULL, &before));
    rig_spin_us(rig_streams[0], 20000);
    CUDA_OK(cudaLaunchHostFunc(rig_streams[0], count, &runs));
    CUDA_OK(cudaDeviceReset());
    CHECK_EQUAL(1, runs);
    CUDA_OK(cudaLaunchHostFunc(NULL, count, &runs));
    CUDA_OK(cudaDeviceSynchronize());
    CUDA_OK(cuCtxGetId(NULL, &after));
    CHECK(runs == 2 && after != before);
}

void last_release_ends_primary_context(void) {
    unsigned flags;
    int active;
    CUstream stream;
    CUDA_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    CHECK(active);
    CUDA_OK(cuDevicePrimaryCtxRelease(0));
    CUDA_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    CHECK(!active);
    FAILS_WITH(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuStreamCreate(&stream, 0));
}
