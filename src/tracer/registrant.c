#include "tracer/registrant.h"

#include "tracepoints/events.h"
#include "tracer/heap/watch.h"

struct registration_facts registrant_describe(struct thread *thread, const struct call *call,
                                              enum callback_kind kind,
                                              struct host_parameters callback) {
    const struct stack *stack = stack_of(&thread->stacks, call);
    struct registration_facts facts = {.id = thread_new_id(thread),
                                       .kind = kind,
                                       .site = site_id(&thread->sites, stack, callback.function),
                                       .user_data = callback.user_data,
                                       .thread = thread->tid};
    heap_follow(&facts, NULL, call->frame);
    return facts;
}

int registrant_forward(struct call *call, const struct registration_facts *facts) {
    /* Once the driver has them, another thread may run the callback and reuse the facts. */
    uint64_t id = facts->id;
    lttng_ust_tracepoint(cbtrace, register, facts);
    int result = call_forward(call);
    if (result != 0)
        lttng_ust_tracepoint(cbtrace, reject, id, result);
    return result;
}

uint32_t registrant_site(struct thread *thread, const struct call *call) {
    return site_id(&thread->sites, stack_of(&thread->stacks, call), NULL);
}
