/* Streams and events. */
#include "entry.h"

CONTEXT_ENTRY(cudaStreamCreate, (cudaStream_t * stream), (stream),
              cu->cuStreamCreate(stream, CU_STREAM_DEFAULT))

CONTEXT_ENTRY(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags), (stream, flags),
              cu->cuStreamCreate(stream, flags))

CONTEXT_ENTRY(cudaStreamCreateWithPriority, (cudaStream_t * stream, unsigned flags, int priority),
              (stream, flags, priority), cu->cuStreamCreateWithPriority(stream, flags, priority))

CONTEXT_ENTRY(cudaStreamDestroy, (cudaStream_t stream), (stream), cu->cuStreamDestroy_v2(stream))

STREAM_ENTRY(cudaStreamQuery, _ptsz, (cudaStream_t stream), (stream), cu->cuStreamQuery(stream))

STREAM_ENTRY(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream),
             cu->cuStreamSynchronize(stream))

STREAM_ENTRY(cudaStreamWaitEvent, _ptsz, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
             (stream, event, flags), cu->cuStreamWaitEvent(stream, event, flags))

STREAM_ENTRY(cudaStreamGetDevice, _ptsz, (cudaStream_t stream, int *device), (stream, device),
             cu->cuStreamGetDevice(stream, device))

STREAM_ENTRY(cudaStreamGetId, _ptsz, (cudaStream_t stream, unsigned long long *id), (stream, id),
             cu->cuStreamGetId(stream, id))

STREAM_ENTRY(cudaStreamGetFlags, _ptsz, (cudaStream_t stream, unsigned *flags), (stream, flags),
             cu->cuStreamGetFlags(stream, flags))

STREAM_ENTRY(cudaStreamGetPriority, _ptsz, (cudaStream_t stream, int *priority), (stream, priority),
             cu->cuStreamGetPriority(stream, priority))

CONTEXT_ENTRY(cudaEventCreate, (cudaEvent_t * event), (event),
              cu->cuEventCreate(event, CU_EVENT_DEFAULT))

CONTEXT_ENTRY(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags), (event, flags),
              cu->cuEventCreate(event, flags))

CONTEXT_ENTRY(cudaEventDestroy, (cudaEvent_t event), (event), cu->cuEventDestroy_v2(event))

STREAM_ENTRY(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream), (event, stream),
             cu->cuEventRecord(event, stream))

CONTEXT_ENTRY(cudaEventQuery, (cudaEvent_t event), (event), cu->cuEventQuery(event))

CONTEXT_ENTRY(cudaEventSynchronize, (cudaEvent_t event), (event), cu->cuEventSynchronize(event))

CONTEXT_ENTRY(cudaEventElapsedTime, (float *ms, cudaEvent_t start, cudaEvent_t end),
              (ms, start, end), cu->cuEventElapsedTime_v2(ms, start, end))
