/* A graph is a list of nodes, each after its dependencies. It owns them, and is owned by the
 * program or by a capture. Needs the driver lock. */
#pragma once
#include "user_object.h"
#include "work.h"

/* Owns its array, not the nodes. */
struct node_set {
    CUgraphNode *nodes;
    size_t count;
};

struct CUgraphNode_st {
    /* Unlike the address, never reused: executables outlive their graphs. */
    uint64_t id;
    struct work work;
    struct node_set dependencies;
    bool has_dependents;
};

struct CUgraph_st {
    struct node_set nodes;
    struct object_set objects;
};

/* Skips nodes that the set holds already. */
void node_set_add(struct node_set *set, const CUgraphNode *nodes, size_t count);
void node_set_clear(struct node_set *set);

CUgraph graph_new(void);
void graph_free(CUgraph graph);
CUgraphNode graph_add(CUgraph graph, struct work work, const CUgraphNode *dependencies,
                      size_t count);
/* Whether every path through the graph ends in one of these nodes. */
bool graph_leads_to(CUgraph graph, const struct node_set *ends);
