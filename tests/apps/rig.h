/* What the test programs share, in C and C++, on the simulated and the real driver alike: checks,
 * a context with two streams, and two kernels. One thread calls rig_start; any may call the rest.
 * The rig owns its streams and kernels until the process ends. */
#pragma once
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : rig_fail(__FILE__, __LINE__, #condition, 0))
/* Takes a call of either API. */
#define CUDA_OK(call) rig_check_result(__FILE__, __LINE__, #call, (int)(call))

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Weak, so that all files of a program share them. */
// NOLINTBEGIN(misc-definitions-in-headers)
__attribute__((weak)) CUstream rig_streams[2];
__attribute__((weak)) CUfunction rig_spin_kernel;
__attribute__((weak)) CUfunction rig_fault_kernel;
// NOLINTEND(misc-definitions-in-headers)

/* _exit, because a check may fail in a callback or an exit handler. */
__attribute__((noreturn)) static inline void rig_fail(const char *file, int line, const char *what,
                                                      int error) {
    if (error)
        fprintf(stderr, "%s:%d: error %d from %s\n", file, line, error, what);
    else
        fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, what);
    _exit(70);
}

static inline void rig_check_result(const char *file, int line, const char *call, int result) {
    if (result != 0)
        rig_fail(file, line, call, result);
}

static inline void rig_start(void) {
    static const char ptx[] = ".version 7.0\n"
                              ".target sm_75\n"
                              ".address_size 64\n"
                              ".visible .entry spin(.param .u64 duration_ns) {\n"
                              "    .reg .u64 duration, began, elapsed;\n"
                              "    .reg .pred over;\n"
                              "    ld.param.u64 duration, [duration_ns];\n"
                              "    mov.u64 began, %globaltimer;\n"
                              "poll:\n"
                              "    mov.u64 elapsed, %globaltimer;\n"
                              "    sub.u64 elapsed, elapsed, began;\n"
                              "    setp.ge.u64 over, elapsed, duration;\n"
                              "    @!over bra poll;\n"
                              "    ret;\n"
                              "}\n"
                              ".visible .entry fault() {\n"
                              "    trap;\n"
                              "}\n";
    CUdevice device;
    CUcontext context;
    CUmodule kernels;
    CUDA_OK(cuInit(0));
    CUDA_OK(cuDeviceGet(&device, 0));
    CUDA_OK(cuDevicePrimaryCtxRetain(&context, device));
    CUDA_OK(cuCtxSetCurrent(context));
    CUDA_OK(cuModuleLoadData(&kernels, ptx));
    CUDA_OK(cuModuleGetFunction(&rig_spin_kernel, kernels, "spin"));
    CUDA_OK(cuModuleGetFunction(&rig_fault_kernel, kernels, "fault"));
    for (int i = 0; i < 2; i++)
        CUDA_OK(cuStreamCreate(&rig_streams[i], CU_STREAM_NON_BLOCKING));
}

/* Queues a kernel that keeps the stream busy. */
static inline void rig_spin_us(CUstream stream, unsigned long long us) {
    unsigned long long ns = us * 1000;
    void *params[] = {&ns};
    CUDA_OK(cuLaunchKernel(rig_spin_kernel, 1, 1, 1, 1, 1, 1, 0, stream, params, NULL));
}

/* Queues a kernel that leaves the context with the sticky error 719. */
static inline void rig_fault(CUstream stream) {
    CUDA_OK(cuLaunchKernel(rig_fault_kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
}

static inline void rig_drain(void) {
    for (int i = 0; i < 2; i++)
        CUDA_OK(cuStreamSynchronize(rig_streams[i]));
}

/* Runs the scenario that argv[1] names. The table ends with a null name. */
static inline int rig_main(int argc, char **argv, const struct scenario *scenarios) {
    const char *wanted = argc > 1 ? argv[1] : "";
    int listing = strcmp(wanted, "--list") == 0;
    for (; scenarios->name; scenarios++) {
        if (listing) {
            puts(scenarios->name);
        } else if (strcmp(scenarios->name, wanted) == 0) {
            rig_start();
            scenarios->run();
            return 0;
        }
    }
    if (listing)
        return 0;
    fprintf(stderr, "usage: %s SCENARIO | --list\n", argv[0]);
    return 2;
}
