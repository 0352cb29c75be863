/* Every CUDA entry point that is wrapped. The exports, dlsym, cuGetProcAddress, the tracer's
 * dispatch and the export test all derive from this list.
 *
 *     ROW(library, symbol, name, since, per_thread, handler)
 *
 * `name` and `since` are what cuGetProcAddress takes to give `symbol`. `handler` is the tracer's
 * function for that shape of call. All arguments must be integers or pointers, six at most. */
#pragma once

/* The newest CUDA release whose headers this list was checked against. */
#define NEWEST_KNOWN_CUDA 13050

#define PLAIN(ROW, library, symbol, name, since, handler)                                          \
    ROW(library, symbol, name, since, false, handler)
#define WITH_PTSZ(ROW, library, symbol, name, since, handler)                                      \
    ROW(library, symbol, name, since, false, handler)                                              \
    ROW(library, symbol##_ptsz, name, since, true, handler)

/* clang-format off */
#define HOOKS(ROW) \
    PLAIN(ROW, DRIVER, cuGetProcAddress, cuGetProcAddress, 11030, NULL) \
    PLAIN(ROW, DRIVER, cuGetProcAddress_v2, cuGetProcAddress, 12000, NULL) \
    PLAIN(ROW, DRIVER, cuInit, cuInit, 0, on_init) \
    \
    WITH_PTSZ(ROW, DRIVER, cuLaunchHostFunc, cuLaunchHostFunc, 0, on_host_function) \
    WITH_PTSZ(ROW, DRIVER, cuLaunchHostFunc_v2, cuLaunchHostFunc, 13010, on_host_function) \
    WITH_PTSZ(ROW, DRIVER, cuStreamAddCallback, cuStreamAddCallback, 0, on_stream_callback) \
    WITH_PTSZ(ROW, RUNTIME, cudaLaunchHostFunc, , 0, on_runtime_host_function) \
    WITH_PTSZ(ROW, RUNTIME, cudaLaunchHostFunc_v2, , 0, on_runtime_host_function) \
    WITH_PTSZ(ROW, RUNTIME, cudaStreamAddCallback, , 0, on_runtime_stream_callback) \
    \
    WITH_PTSZ(ROW, DRIVER, cuStreamSynchronize, cuStreamSynchronize, 0, on_synchronize) \
    PLAIN(ROW, DRIVER, cuEventSynchronize, cuEventSynchronize, 0, on_synchronize) \
    PLAIN(ROW, DRIVER, cuCtxSynchronize, cuCtxSynchronize, 0, on_synchronize) \
    PLAIN(ROW, DRIVER, cuCtxSynchronize_v2, cuCtxSynchronize, 13000, on_synchronize) \
    \
    PLAIN(ROW, DRIVER, cuCtxDestroy, cuCtxDestroy, 0, on_context_destroy) \
    PLAIN(ROW, DRIVER, cuCtxDestroy_v2, cuCtxDestroy, 4000, on_context_destroy) \
    PLAIN(ROW, DRIVER, cuCtxDetach, cuCtxDetach, 0, on_context_destroy) \
    PLAIN(ROW, DRIVER, cuGreenCtxDestroy, cuGreenCtxDestroy, 0, on_green_context_destroy) \
    PLAIN(ROW, DRIVER, cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset, 0, on_primary_reset) \
    PLAIN(ROW, DRIVER, cuDevicePrimaryCtxReset_v2, cuDevicePrimaryCtxReset, 11000, on_primary_reset) \
    PLAIN(ROW, DRIVER, cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease, 0, on_primary_release) \
    PLAIN(ROW, DRIVER, cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease, 11000, on_primary_release)
/* clang-format on */

#define HOOK_ENUM(library, symbol, ...) HOOK_##symbol,
enum hook_index {
    HOOKS(HOOK_ENUM) HOOK_COUNT
};
