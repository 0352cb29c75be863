// Built as nvcc builds by default: with the static runtime.
#include <cstdio>

static float *result, total;
static int rounds;

__global__ void saxpy(float a, float *y) {
    y[threadIdx.x] = a * threadIdx.x + 1;
}

static void greet(void *) {
    std::puts("the first CUDA call was a registration");
}

static void add_up(void *index) {
    total += result[*static_cast<int *>(index)];
}

static void count_round(cudaStream_t, cudaError_t status, void *counter) {
    *static_cast<int *>(counter) += status == cudaSuccess;
}

int main() {
    static int index = 3;
    float *y;
    cudaLaunchHostFunc(0, greet, nullptr);
    cudaMalloc(&y, 32 * sizeof *y);
    cudaMallocHost(&result, 32 * sizeof *y);
    for (int i = 0; i < 50; i++) {
        saxpy<<<1, 32>>>(i, y);
        cudaMemcpyAsync(result, y, 32 * sizeof *y, cudaMemcpyDeviceToHost);
        cudaLaunchHostFunc(0, add_up, &index);
        cudaStreamAddCallback(0, count_round, &rounds, 0);
    }
    cudaError_t status = cudaDeviceSynchronize();
    std::printf("%d rounds, total %g\n", rounds, total);
    return status;
}
