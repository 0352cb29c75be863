/* Streams, events, and the order between them. */
#include "conformance.h"

static atomic_int runs;

void streams_describe_themselves(void) {
    CUcontext current, owner;
    unsigned long long ids[2];
    unsigned flags;
    CUDA_OK(cuCtxGetCurrent(&current));
    CUDA_OK(cuStreamGetCtx(rig_streams[0], &owner));
    CUDA_OK(cuStreamGetFlags(rig_streams[0], &flags));
    CUDA_OK(cuStreamGetId(rig_streams[0], &ids[0]));
    CUDA_OK(cudaStreamGetId(rig_streams[1], &ids[1]));
    CHECK(owner == current && flags == CU_STREAM_NON_BLOCKING && ids[0] != ids[1]);
}

void destroyed_stream_finishes_its_work(void) {
    gate_close(rig_streams[0]);
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], count, &runs));
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuStreamQuery(rig_streams[0]));
    CUDA_OK(cuStreamDestroy(rig_streams[0]));
    gate_open();
    CUDA_OK(cuCtxSynchronize());
    CHECK_EQUAL(1, runs);
}

static void expect_held(CUstream held, CUstream follower) {
    gate_close(held);
    rig_spin_us(follower, 1);
    rig_spin_us(rig_streams[0], 2000);
    rig_drain();
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuStreamQuery(follower));
    gate_open();
    CUDA_OK(cuStreamSynchronize(follower));
    CUDA_OK(cuStreamQuery(held));
}

void legacy_stream_orders_blocking_streams(void) {
    CUstream blocking;
    CUDA_OK(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    expect_held(blocking, NULL);
    expect_held(CU_STREAM_LEGACY, blocking);
    expect_held(NULL, CU_STREAM_PER_THREAD);
}

void events_order_streams(void) {
    CUevent event;
    CUDA_OK(cudaEventCreate(&event));
    CUDA_OK(cuEventQuery(event));
    gate_close(rig_streams[0]);
    CUDA_OK(cudaEventRecord(event, rig_streams[0]));
    CUDA_OK(cudaStreamWaitEvent(rig_streams[1], event, 0));
    rig_spin_us(rig_streams[1], 1);
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuEventQuery(event));
    FAILS_WITH(cudaErrorNotReady, cudaStreamQuery(rig_streams[1]));
    gate_open();
    CUDA_OK(cudaStreamSynchronize(rig_streams[1]));
    CUDA_OK(cudaEventQuery(event));
    CUDA_OK(cudaEventDestroy(event));
}

void events_measure_kernels(void) {
    CUevent start, end, untimed;
    float ms;
    CUDA_OK(cuEventCreate(&start, 0));
    CUDA_OK(cuEventCreate(&end, 0));
    CUDA_OK(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    FAILS_WITH(CUDA_ERROR_INVALID_HANDLE, cuEventElapsedTime(&ms, start, end));
    gate_close(rig_streams[0]);
    CUDA_OK(cuEventRecord(start, rig_streams[0]));
    rig_spin_us(rig_streams[0], 5000);
    CUDA_OK(cuEventRecord(end, rig_streams[0]));
    CUDA_OK(cuEventRecord(untimed, rig_streams[0]));
    FAILS_WITH(CUDA_ERROR_NOT_READY, cuEventElapsedTime(&ms, start, end));
    gate_open();
    rig_drain();
    FAILS_WITH(CUDA_ERROR_INVALID_HANDLE, cuEventElapsedTime(&ms, start, untimed));
    CUDA_OK(cuEventElapsedTime(&ms, start, end));
    /* Only a lower bound, which no load on the machine can break. */
    CHECK(ms > 4.9);
}
