/* Copying, nesting and changing graphs and executables. Generic parameters pass unconverted, so
 * they serve for host, child and empty nodes only. */
#include "entry.h"

STREAM_ENTRY(cudaStreamBeginCaptureToGraph, _ptsz,
             (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
              const cudaGraphEdgeData *edges, size_t count, enum cudaStreamCaptureMode mode),
             (stream, graph, dependencies, edges, count, mode),
             cu->cuStreamBeginCaptureToGraph(stream, graph, dependencies,
                                             (const CUgraphEdgeData *)edges, count,
                                             (CUstreamCaptureMode)mode))

CONTEXT_ENTRY(cudaGraphClone, (cudaGraph_t * clone, cudaGraph_t graph), (clone, graph),
              cu->cuGraphClone(clone, graph))

CONTEXT_ENTRY(cudaGraphNodeFindInClone,
              (cudaGraphNode_t * node, cudaGraphNode_t original, cudaGraph_t clone),
              (node, original, clone), cu->cuGraphNodeFindInClone(node, original, clone))

CONTEXT_ENTRY(cudaGraphDestroyNode, (cudaGraphNode_t node), (node), cu->cuGraphDestroyNode(node))

CONTEXT_ENTRY(cudaGraphAddChildGraphNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count, cudaGraph_t child),
              (node, graph, dependencies, count, child),
              cu->cuGraphAddChildGraphNode(node, graph, dependencies, count, child))

CONTEXT_ENTRY(cudaGraphChildGraphNodeGetGraph, (cudaGraphNode_t node, cudaGraph_t *child),
              (node, child), cu->cuGraphChildGraphNodeGetGraph(node, child))

CONTEXT_ENTRY(cudaGraphAddMemsetNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count, const struct cudaMemsetParams *params),
              (node, graph, dependencies, count, params),
              cu->cuGraphAddMemsetNode(node, graph, dependencies, count,
                                       (const CUDA_MEMSET_NODE_PARAMS *)params, NULL))

CONTEXT_ENTRY(cudaGraphAddMemcpyNode1D,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count, void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
              (node, graph, dependencies, count, to, from, size, kind),
              kind > cudaMemcpyDefault
                  ? (CUresult)cudaErrorInvalidMemcpyDirection
                  : cu->cuGraphAddMemcpyNode(node, graph, dependencies, count,
                                             &(CUDA_MEMCPY3D){
                                                 .srcDevice = (CUdeviceptr)from,
                                                 .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                                 .dstDevice = (CUdeviceptr)to,
                                                 .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                                 .WidthInBytes = size,
                                                 .Height = 1,
                                                 .Depth = 1},
                                             NULL))

CONTEXT_ENTRY(cudaGraphNodeSetParams, (cudaGraphNode_t node, struct cudaGraphNodeParams *params),
              (node, params), cu->cuGraphNodeSetParams(node, (CUgraphNodeParams *)params))

STREAM_ENTRY(cudaGraphInstantiateWithParams, _ptsz,
             (cudaGraphExec_t * executable, cudaGraph_t graph, cudaGraphInstantiateParams *params),
             (executable, graph, params),
             cu->cuGraphInstantiateWithParams(executable, graph,
                                              (CUDA_GRAPH_INSTANTIATE_PARAMS *)params))

STREAM_ENTRY(cudaGraphUpload, _ptsz, (cudaGraphExec_t executable, cudaStream_t stream),
             (executable, stream), cu->cuGraphUpload(executable, stream))

CONTEXT_ENTRY(cudaGraphExecNodeSetParams,
              (cudaGraphExec_t executable, cudaGraphNode_t node,
               struct cudaGraphNodeParams *params),
              (executable, node, params),
              cu->cuGraphExecNodeSetParams(executable, node, (CUgraphNodeParams *)params))

CONTEXT_ENTRY(cudaGraphExecChildGraphNodeSetParams,
              (cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraph_t child),
              (executable, node, child),
              cu->cuGraphExecChildGraphNodeSetParams(executable, node, child))

CONTEXT_ENTRY(cudaGraphExecUpdate,
              (cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *info),
              (executable, graph, info),
              cu->cuGraphExecUpdate_v2(executable, graph, (CUgraphExecUpdateResultInfo *)info))

#if CUDART_VERSION >= 13000
CONTEXT_ENTRY(cudaGraphAddNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               const cudaGraphEdgeData *edges, size_t count, struct cudaGraphNodeParams *params),
              (node, graph, dependencies, edges, count, params),
              cu->cuGraphAddNode_v2(node, graph, dependencies, (const CUgraphEdgeData *)edges,
                                    count, (CUgraphNodeParams *)params))

CONTEXT_ENTRY(cudaGraphNodeGetParams, (cudaGraphNode_t node, struct cudaGraphNodeParams *params),
              (node, params),
              cu->cuGraphNodeGetParams ? cu->cuGraphNodeGetParams(node, (CUgraphNodeParams *)params)
                                       : (CUresult)cudaErrorCallRequiresNewerDriver)
#else
CONTEXT_ENTRY(cudaGraphAddNode,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               size_t count, struct cudaGraphNodeParams *params),
              (node, graph, dependencies, count, params),
              cu->cuGraphAddNode(node, graph, dependencies, count, (CUgraphNodeParams *)params))

CONTEXT_ENTRY(cudaGraphAddNode_v2,
              (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
               const cudaGraphEdgeData *edges, size_t count, struct cudaGraphNodeParams *params),
              (node, graph, dependencies, edges, count, params),
              cu->cuGraphAddNode_v2(node, graph, dependencies, (const CUgraphEdgeData *)edges,
                                    count, (CUgraphNodeParams *)params))
#endif
