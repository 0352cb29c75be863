/* Host functions go straight to the driver; stream callbacks go through an adapter. */
#include "entry.h"

#include <stdlib.h>

/* The layout is that of the real runtime, and the tracer reads it. */
struct record {
    cudaStreamCallback_t callback;
    void *user_data;
};

static void adapter(CUstream stream, CUresult status, void *data) {
    struct record *record = data;
    record->callback(stream, (cudaError_t)status, record->user_data);
    free(record);
}

PART_OF_INNER CUresult add_callback(const struct driver *cu, cudaStream_t stream,
                                    cudaStreamCallback_t callback, void *user_data,
                                    unsigned flags) {
    if (!callback)
        return CUDA_ERROR_INVALID_VALUE;
    struct record *record = malloc(sizeof *record);
    if (!record)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *record = (struct record){callback, user_data};
    CUresult error = cu->cuStreamAddCallback(stream, adapter, record, flags);
    if (error)
        free(record);
    return error;
}

STREAM_ENTRY(cudaStreamAddCallback, _ptsz,
             (cudaStream_t stream, cudaStreamCallback_t callback, void *user_data, unsigned flags),
             (stream, callback, user_data, flags),
             add_callback(cu, stream, callback, user_data, flags))

STREAM_ENTRY(cudaLaunchHostFunc, _ptsz,
             (cudaStream_t stream, cudaHostFn_t function, void *user_data),
             (stream, function, user_data), cu->cuLaunchHostFunc(stream, function, user_data))

#if CUDART_VERSION >= 13000
STREAM_ENTRY(cudaLaunchHostFunc_v2, _ptsz,
             (cudaStream_t stream, cudaHostFn_t function, void *user_data, unsigned sync_mode),
             (stream, function, user_data, sync_mode),
             cu->cuLaunchHostFunc_v2
                 ? cu->cuLaunchHostFunc_v2(stream, function, user_data, sync_mode)
                 : (CUresult)cudaErrorCallRequiresNewerDriver)
#endif
