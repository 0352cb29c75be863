#include "tracer/graph/exec/swap.h"

#include "tracer/callback/register.h"
#include "tracer/core/untraced.h"
#include "tracer/graph/list_nodes.h"
#include "tracer/summary/counters.h"
#include <stdlib.h>

/* Since CUDA 13.2 a host node has more parameters than the two, and only the general calls keep
 * them. */
static bool set_node(void *node, struct host_parameters host) {
    if (!driver.cuGraphNodeGetParams)
        return driver.cuGraphHostNodeSetParams(node, &host) == 0;
    struct node_parameters parameters = {0};
    if (driver.cuGraphNodeGetParams(node, &parameters) != 0)
        return false;
    parameters.host = host;
    if (driver.cuGraphNodeSetParams_v2)
        return driver.cuGraphNodeSetParams_v2(node, &parameters) == 0;
    return driver.cuGraphNodeSetParams(node, &parameters) == 0;
}

static struct host_node *known_registration(const struct listed_node *found) {
    struct host_node *shared = NULL;
    WITH_GRAPHS_LOCKED() {
        const struct node *node = node_find(found->node);
        struct host_node *host = node ? node->host : NULL;
        bool same = host && host->function == found->host.function &&
                    host->registration.user_data == found->host.user_data;
        shared = host_node_share(same ? host : NULL);
    }
    return shared;
}

/* Registers a node that was made or changed without our seeing it, with this call as its site. */
static struct host_node *late_registration(struct thread *thread, const struct call *call,
                                           const struct listed_node *found) {
    struct registration registration =
        register_from_call(thread, call, KIND_HOST_NODE, found->host);
    register_write(&registration);
    counters_add_registration(register_counters(&registration), NULL);
    struct host_node *host = host_node_new(&registration, found->host.function);
    WITH_GRAPHS_LOCKED()
        node_set_host(node_new(graph_get(found->graph), found->node), host_node_share(host));
    return host;
}

static bool swap_in(struct thread *thread, const struct call *call, const struct listed_node *found,
                    struct exec *exec, struct node_trampoline **trampolines) {
    if (!found->host.function)
        return false;
    struct host_node *host = known_registration(found);
    if (!host)
        host = late_registration(thread, call, found);
    struct node_trampoline *trampoline = NULL;
    WITH_GRAPHS_LOCKED()
        trampoline = node_trampoline_new(exec, host);
    if (!trampoline)
        return false;
    trampoline->node = found->node;
    trampoline->outermost = found->outermost;
    if (set_node(found->node, (struct host_parameters){(void *)node_trampoline_fire, trampoline})) {
        trampoline->next = *trampolines;
        *trampolines = trampoline;
        return true;
    }
    WITH_GRAPHS_LOCKED()
        node_trampolines_free(trampoline);
    return false;
}

static void swap_out(struct exec *exec, struct node_trampoline **trampolines, bool keep) {
    bool restored = true;
    for (const struct node_trampoline *trampoline = *trampolines; trampoline;
         trampoline = trampoline->next)
        restored &= set_node(trampoline->node,
                             (struct host_parameters){trampoline->host->function,
                                                      trampoline->host->registration.user_data});
    if (!restored)
        exec->untracked = true;
    if (keep)
        return;
    WITH_GRAPHS_LOCKED()
        WITH_EXEC_LOCKED(exec)
            exec_retire(exec, *trampolines);
    *trampolines = NULL;
}

int swap_forward(struct thread *thread, struct call *call, void *graph, struct exec *exec,
                 struct node_trampoline **trampolines) {
    *trampolines = NULL;
    bool wanted = false;
    WITH_GRAPHS_LOCKED()
        wanted = graph_has_host_nodes(graph_find(graph));
    if (!wanted)
        return call_forward(call);

    struct node_list list;
    bool whole = list_nodes(&list, graph);
    for (size_t i = 0; whole && i < list.count; i++)
        whole = list.nodes[i].child || swap_in(thread, call, &list.nodes[i], exec, trampolines);
    free(list.nodes);
    if (!whole)
        swap_out(exec, trampolines, false);

    int result = call_forward(call);
    swap_out(exec, trampolines, result == 0);
    if (!whole && result == 0)
        untraced_count(UNTRACED_GRAPH);
    return result;
}
