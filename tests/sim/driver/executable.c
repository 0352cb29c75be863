/* Executable graphs. One holds a copy of its graph's work, and a launch queues a copy of that, node
 * after node: so later changes, and destruction, spare the launches in flight. */
#include "capture.h"
#include "context.h"

#include <stdlib.h>

struct CUgraphExec_st {
    struct object_set objects;
    /* Launches of one executable never overlap, even on different streams. */
    struct marker *last_launch;
    size_t count;
    struct step {
        uint64_t node_id;
        struct work work;
    } steps[];
};

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
    ENTER();
    CUcontext context;
    (void)flags;
    TRY(context_usable(&context));
    REQUIRE(executable && graph);
    CUgraphExec made = driver_new(sizeof *made + graph->nodes.count * sizeof *made->steps);
    made->count = graph->nodes.count;
    for (size_t i = 0; i < made->count; i++)
        made->steps[i] = (struct step){graph->nodes.nodes[i]->id, graph->nodes.nodes[i]->work};
    object_set_add_all(&made->objects, &graph->objects);
    *executable = made;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS *params) {
    ENTER();
    REQUIRE(executable && node && params && params->fn && node->work.kind == WORK_HOST_FUNCTION);
    for (size_t i = 0; i < executable->count; i++)
        if (executable->steps[i].node_id == node->id) {
            executable->steps[i].work.host = *params;
            return CUDA_SUCCESS;
        }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    ENTER();
    REQUIRE(executable);
    TRY(stream_prepare(&stream));
    TRY(capture_forbid(stream));
    if (executable->last_launch)
        engine_hold(stream, executable->last_launch);
    for (size_t i = 0; i < executable->count; i++)
        engine_append(stream, executable->steps[i].work);
    for (size_t i = 0; i < executable->objects.count; i++) {
        CUuserObject object = executable->objects.objects[i];
        user_object_retain(object);
        engine_append(stream, (struct work){WORK_RELEASE, .object = object});
    }
    marker_release(executable->last_launch);
    executable->last_launch = engine_mark(stream);
    return CUDA_SUCCESS;
}
PER_THREAD_FORM(cuGraphLaunch, (CUgraphExec executable, CUstream stream), (executable, stream))

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    ENTER();
    REQUIRE(executable);
    object_set_clear(&executable->objects);
    marker_release(executable->last_launch);
    free(executable);
    return CUDA_SUCCESS;
}
