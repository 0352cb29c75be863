/* What the graph programs share. One source serves both APIs: BY_DRIVER chooses. The caller owns
 * the counters and what is returned; any thread may call. */
#pragma once
#include "rig.h"

#include <stdatomic.h>
#include <time.h>

#ifdef BY_DRIVER
#define TRY(name, ...) (int)cu##name(__VA_ARGS__)
typedef CUDA_HOST_NODE_PARAMS host_params;
typedef CUgraphNodeParams node_params;
typedef CUgraphExecUpdateResultInfo update_info;
typedef CUDA_GRAPH_INSTANTIATE_PARAMS instantiate_params;
#else
#define TRY(name, ...) (int)cuda##name(__VA_ARGS__)
typedef struct cudaHostNodeParams host_params;
typedef struct cudaGraphNodeParams node_params;
typedef cudaGraphExecUpdateResultInfo update_info;
typedef cudaGraphInstantiateParams instantiate_params;
#endif
#define DO(...) CUDA_OK(TRY(__VA_ARGS__))

#define STREAM rig_streams[0]
#define HOST(counter) (&(host_params){on_node, counter})
#define NODE(counter)                                                                              \
    (&(node_params){.type = (int)CU_GRAPH_NODE_TYPE_HOST,                                          \
                    .host = {.fn = on_node, .userData = (counter)}})

static inline void on_node(void *counter) {
    atomic_fetch_add((atomic_int *)counter, 1);
}

static inline void await_count(const atomic_int *counter, int wanted) {
    for (int waited = 0; *counter < wanted; waited++) {
        CHECK(waited < 30000);
        usleep(1000);
    }
}

/* A host function that holds its stream until the counter is raised. */
static inline void on_gate(void *counter) {
    await_count(counter, 1);
}

static inline long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline CUgraph new_graph(void) {
    CUgraph graph;
    DO(GraphCreate, &graph, 0);
    return graph;
}

/* Host nodes one after another, each with its own counter. */
static inline CUgraph chain(CUgraphNode *nodes, atomic_int *counters, int length) {
    CUgraph graph = new_graph();
    for (int i = 0; i < length; i++) {
        const CUgraphNode *last = i ? &nodes[i - 1] : NULL;
        DO(GraphAddHostNode, &nodes[i], graph, last, i > 0, HOST(&counters[i])); /* @chain */
    }
    return graph;
}

static inline CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec executable;
    DO(GraphInstantiate, &executable, graph, 0); /* @instantiate */
    return executable;
}

static inline void update(CUgraphExec executable, CUgraph graph) {
    update_info info;
    DO(GraphExecUpdate, executable, graph, &info);
}

static inline void launch(CUgraphExec executable, int times) {
    for (int i = 0; i < times; i++)
        DO(GraphLaunch, executable, rig_streams[i % 2]);
}

/* Destroys the executable without waiting for it. */
static inline void launch_last(CUgraphExec executable, int times) {
    launch(executable, times);
    DO(GraphExecDestroy, executable);
    rig_drain();
}

static inline void run_and_destroy(CUgraph graph, int times) {
    CUgraphExec executable = instantiate(graph);
    DO(GraphDestroy, graph);
    launch_last(executable, times);
}
