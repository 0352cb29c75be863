/* Stream capture, graphs and user objects. */
#include "entry.h"

STREAM_ENTRY(cudaStreamBeginCapture, _ptsz, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
             (stream, mode), cu->cuStreamBeginCapture_v2(stream, (CUstreamCaptureMode)mode))

STREAM_ENTRY(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t *graph),
             (stream, graph), cu->cuStreamEndCapture(stream, graph))

STREAM_ENTRY(cudaStreamIsCapturing, _ptsz,
             (cudaStream_t stream, enum cudaStreamCaptureStatus *status), (stream, status),
             cu->cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status))

#if CUDART_VERSION >= 13000
STREAM_ENTRY(cudaStreamGetCaptureInfo, _ptsz,
             (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id,
              cudaGraph_t *graph, const cudaGraphNode_t **dependencies,
              const cudaGraphEdgeData **edges, size_t *count),
             (stream, status, id, graph, dependencies, edges, count),
             cu->cuStreamGetCaptureInfo_v3(stream, (CUstreamCaptureStatus *)status,
                                           (cuuint64_t *)id, graph, dependencies,
                                           (const CUgraphEdgeData **)edges, count))
#endif

#if CUDART_VERSION < 13000
STREAM_ENTRY(cudaStreamGetCaptureInfo_v2, _ptsz,
             (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id,
              cudaGraph_t *graph, const cudaGraphNode_t **dependencies, size_t *count),
             (stream, status, id, graph, dependencies, count),
             cu->cuStreamGetCaptureInfo_v2(stream, (CUstreamCaptureStatus *)status,
                                           (cuuint64_t *)id, graph, dependencies, count))
#endif

CONTEXT_ENTRY(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode * mode), (mode),
              cu->cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode))

CONTEXT_ENTRY(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags), (graph, flags),
              cu->cuGraphCreate(graph, flags))

CONTEXT_ENTRY(cudaGraphDestroy, (cudaGraph_t graph), (graph), cu->cuGraphDestroy(graph))

CONTEXT_ENTRY(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
              (graph, nodes, count), cu->cuGraphGetNodes(graph, nodes, count))

CONTEXT_ENTRY(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type),
              (node, type), cu->cuGraphNodeGetType(node, (CUgraphNodeType *)type))

CONTEXT_ENTRY(cudaGraphAddEmptyNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count),
              (node, graph, dependencies, count),
              cu->cuGraphAddEmptyNode(node, graph, dependencies, count))

CONTEXT_ENTRY(cudaGraphAddHostNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count, const struct cudaHostNodeParams *params),
              (node, graph, dependencies, count, params),
              cu->cuGraphAddHostNode(node, graph, dependencies, count,
                                     (const CUDA_HOST_NODE_PARAMS *)params))

CONTEXT_ENTRY(cudaGraphHostNodeGetParams, (cudaGraphNode_t node, struct cudaHostNodeParams *params),
              (node, params), cu->cuGraphHostNodeGetParams(node, (CUDA_HOST_NODE_PARAMS *)params))

CONTEXT_ENTRY(cudaGraphHostNodeSetParams,
              (cudaGraphNode_t node, const struct cudaHostNodeParams *params), (node, params),
              cu->cuGraphHostNodeSetParams(node, (const CUDA_HOST_NODE_PARAMS *)params))

CONTEXT_ENTRY(cudaGraphInstantiate,
              (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags),
              (executable, graph, flags), cu->cuGraphInstantiateWithFlags(executable, graph, flags))

CONTEXT_ENTRY(cudaGraphInstantiateWithFlags,
              (cudaGraphExec_t * executable, cudaGraph_t graph, unsigned long long flags),
              (executable, graph, flags), cu->cuGraphInstantiateWithFlags(executable, graph, flags))

CONTEXT_ENTRY(cudaGraphExecHostNodeSetParams,
              (cudaGraphExec_t executable, cudaGraphNode_t node,
               const struct cudaHostNodeParams *params),
              (executable, node, params),
              cu->cuGraphExecHostNodeSetParams(executable, node,
                                               (const CUDA_HOST_NODE_PARAMS *)params))

STREAM_ENTRY(cudaGraphLaunch, _ptsz, (cudaGraphExec_t executable, cudaStream_t stream),
             (executable, stream), cu->cuGraphLaunch(executable, stream))

CONTEXT_ENTRY(cudaGraphExecDestroy, (cudaGraphExec_t executable), (executable),
              cu->cuGraphExecDestroy(executable))

CONTEXT_ENTRY(cudaUserObjectCreate,
              (cudaUserObject_t * object, void *user_data, cudaHostFn_t destroy, unsigned count,
               unsigned flags),
              (object, user_data, destroy, count, flags),
              cu->cuUserObjectCreate(object, user_data, destroy, count, flags))

CONTEXT_ENTRY(cudaUserObjectRetain, (cudaUserObject_t object, unsigned count), (object, count),
              cu->cuUserObjectRetain(object, count))

CONTEXT_ENTRY(cudaUserObjectRelease, (cudaUserObject_t object, unsigned count), (object, count),
              cu->cuUserObjectRelease(object, count))

CONTEXT_ENTRY(cudaGraphRetainUserObject,
              (cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags),
              (graph, object, count, flags),
              cu->cuGraphRetainUserObject(graph, object, count, flags))

CONTEXT_ENTRY(cudaGraphReleaseUserObject,
              (cudaGraph_t graph, cudaUserObject_t object, unsigned count), (graph, object, count),
              cu->cuGraphReleaseUserObject(graph, object, count))
