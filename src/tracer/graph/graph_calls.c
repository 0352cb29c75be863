/* The calls that make, copy and destroy whole graphs. */
#include "tracer/graph/graph.h"
#include "tracer/registrant.h"

/* (graph out, flags) */
int on_graph_create(struct thread *thread, struct call *call) {
    int result = call_forward(call);
    if (result == 0) {
        uint32_t site = registrant_site(thread, call);
        graphs_lock();
        graph_new(*(void **)call->arg[0], site);
        graphs_unlock();
    }
    return result;
}

/* (clone out, graph) */
int on_graph_clone(struct thread *thread, struct call *call) {
    int result = call_forward(call);
    if (result == 0)
        graph_note_copy(*(void **)call->arg[0], (void *)call->arg[1],
                        registrant_site(thread, call));
    return result;
}

/* (graph) */
int on_graph_destroy(struct thread *thread, struct call *call) {
    (void)thread;
    graphs_lock();
    struct graph *graph = graph_find((void *)call->arg[0]);
    if (graph && graph->owner)
        graph = NULL; /* the driver will refuse */
    graph_set_present(graph, false);
    graphs_unlock();

    int result = call_forward(call);
    graphs_lock();
    if (result == 0)
        graph_free(graph);
    else
        graph_set_present(graph, true);
    graphs_unlock();
    return result;
}
