#include "graph.h"

#include <stdlib.h>

static bool contains(const struct node_set *set, CUgraphNode node) {
    for (size_t i = set->count; i-- > 0;)
        if (set->nodes[i] == node)
            return true;
    return false;
}

static void append(struct node_set *set, CUgraphNode node) {
    set->nodes = driver_resize(set->nodes, (set->count + 1) * sizeof *set->nodes);
    set->nodes[set->count++] = node;
}

void node_set_add(struct node_set *set, const CUgraphNode *nodes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!contains(set, nodes[i]))
            append(set, nodes[i]);
}

void node_set_clear(struct node_set *set) {
    free(set->nodes);
    *set = (struct node_set){0};
}

CUgraph graph_new(void) {
    return driver_new(sizeof(struct CUgraph_st));
}

void graph_free(CUgraph graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        node_set_clear(&graph->nodes.nodes[i]->dependencies);
        free(graph->nodes.nodes[i]);
    }
    node_set_clear(&graph->nodes);
    object_set_clear(&graph->objects);
    free(graph);
}

CUgraphNode graph_add(CUgraph graph, struct work work, const CUgraphNode *dependencies,
                      size_t count) {
    static uint64_t last_id;
    CUgraphNode node = driver_new(sizeof *node);
    node->id = ++last_id;
    node->work = work;
    node_set_add(&node->dependencies, dependencies, count);
    for (size_t i = 0; i < count; i++)
        dependencies[i]->has_dependents = true;
    append(&graph->nodes, node);
    return node;
}

bool graph_leads_to(CUgraph graph, const struct node_set *ends) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (!graph->nodes.nodes[i]->has_dependents && !contains(ends, graph->nodes.nodes[i]))
            return false;
    return true;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER();
    REQUIRE(graph && flags == 0);
    *graph = graph_new();
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER();
    REQUIRE(graph);
    graph_free(graph);
    return CUDA_SUCCESS;
}

static CUresult add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                         size_t count, struct work work) {
    REQUIRE(node && graph && (dependencies || count == 0));
    for (size_t i = 0; i < count; i++)
        REQUIRE(contains(&graph->nodes, dependencies[i]));
    *node = graph_add(graph, work, dependencies, count);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddEmptyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                             size_t count) {
    ENTER();
    return add_node(node, graph, dependencies, count, (struct work){.kind = WORK_NOTHING});
}

CUresult cuGraphAddHostNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                            size_t count, const CUDA_HOST_NODE_PARAMS *params) {
    ENTER();
    REQUIRE(params && params->fn);
    return add_node(node, graph, dependencies, count,
                    (struct work){WORK_HOST_FUNCTION, .host = *params});
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS *params) {
    ENTER();
    REQUIRE(node && params && node->work.kind == WORK_HOST_FUNCTION);
    *params = node->work.host;
    return CUDA_SUCCESS;
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS *params) {
    ENTER();
    REQUIRE(node && params && params->fn && node->work.kind == WORK_HOST_FUNCTION);
    node->work.host = *params;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
    ENTER();
    REQUIRE(graph && count);
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes.count ? graph->nodes.nodes[i] : NULL;
    if (!nodes || *count > graph->nodes.count)
        *count = graph->nodes.count;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
    static const CUgraphNodeType types[] = {
        [WORK_NOTHING] = CU_GRAPH_NODE_TYPE_EMPTY, [WORK_SPIN] = CU_GRAPH_NODE_TYPE_KERNEL,
        [WORK_FAULT] = CU_GRAPH_NODE_TYPE_KERNEL,  [WORK_COPY] = CU_GRAPH_NODE_TYPE_MEMCPY,
        [WORK_FILL] = CU_GRAPH_NODE_TYPE_MEMSET,   [WORK_HOST_FUNCTION] = CU_GRAPH_NODE_TYPE_HOST,
    };
    ENTER();
    REQUIRE(node && type);
    *type = types[node->work.kind];
    return CUDA_SUCCESS;
}
