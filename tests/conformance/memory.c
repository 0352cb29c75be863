/* Allocation, copies and fills. */
#include "conformance.h"

void transfers_follow_their_stream(void) {
    unsigned char *pinned, pageable[4] = {1, 2, 3, 4};
    void *device;
    CUDA_OK(cudaMalloc(&device, 4));
    CUDA_OK(cudaMallocHost((void **)&pinned, 4));
    memset(pinned, 0, 4);
    CUDA_OK(cudaMemcpy(device, pageable, 4, cudaMemcpyHostToDevice));
    CUDA_OK(cudaDeviceSynchronize());
    gate_close(rig_streams[0]);
    CUDA_OK(cudaMemsetAsync(device, 9, 2, rig_streams[0]));
    CUDA_OK(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDeviceToHost, rig_streams[0]));
    CHECK_EQUAL(0, pinned[0]);
    gate_open();
    rig_drain();
    CHECK(memcmp(pinned, "\x09\x09\x03\x04", 4) == 0);
    CUDA_OK(cudaFreeHost(pinned));
    CUDA_OK(cudaFree(device));
    FAILS_WITH(cudaErrorInvalidValue, cudaFree(device));
}

void pageable_memory_is_done_with_on_return(void) {
    unsigned value = 7;
    CUdeviceptr device;
    CUDA_OK(cuMemAllocAsync(&device, sizeof value, rig_streams[0]));
    rig_spin_us(rig_streams[0], 10000);
    CUDA_OK(cuMemcpyHtoDAsync(device, &value, sizeof value, rig_streams[0]));
    value = 0;
    CUDA_OK(cuMemcpyDtoHAsync(&value, device, sizeof value, rig_streams[0]));
    CHECK_EQUAL(7, value);
    CUDA_OK(cuMemsetD32(device, 0x01020304, 1));
    CUDA_OK(cuMemcpyDtoH(&value, device, sizeof value));
    CHECK(value == 0x01020304);
    CUDA_OK(cuMemFreeAsync(device, rig_streams[0]));
    rig_drain();
}

void freeing_waits_for_the_context(void) {
    static atomic_int runs;
    CUdeviceptr device;
    CUDA_OK(cuMemAlloc(&device, 64));
    rig_spin_us(rig_streams[0], 10000);
    CUDA_OK(cuLaunchHostFunc(rig_streams[0], count, &runs));
    CUDA_OK(cuMemFree(device));
    CHECK_EQUAL(1, runs);
}
