/* Local variables as user_data: in frames that have returned, and in frames that live. The
 * callbacks never touch them. */
#include "context_rig.h"
#include "fiber_rig.h"
#include <pthread.h>

#define GIVE(local) CUDA_OK(cudaLaunchHostFunc(STREAM, on_ignore, (void *)(local)))

static int gate;

OWN_FRAME static void returns(void) {
    long job = 0;
    GIVE(&job); /* @returns */
}

OWN_FRAME static void has_a_large_frame(void) {
    volatile size_t size = 100 * KIB;
    char *results = __builtin_alloca(size);
    CUDA_OK(cudaStreamAddCallback(STREAM, on_ignore_status, results, 0)); /* @large */
}

OWN_FRAME static void passes_on(long *job) {
    GIVE(job); /* @passed-on */
}

OWN_FRAME static void owns_the_job(void) {
    long job = 0;
    passes_on(&job); /* @owner */
    KEEP_FRAME();
}

OWN_FRAME static void far_down(void) {
    long job = 0;
    GIVE(&job); /* @far-down */
}

/* No later call comes near the frame of far_down. */
OWN_FRAME static void goes_far_down(void) {
    volatile char room[256 * KIB];
    room[0] = 0;
    far_down();
    (void)room[0];
}

static void *thread_ends(void *unused) {
    long job = 0;
    GIVE(&job); /* @thread-ends */
    pthread_exit(unused);
}

static void *stack_is_gone(void *unused) {
    long job = 0;
    GIVE(&job); /* @stack-is-gone */
    return unused;
}

static void on_thread(void *(*run)(void *), struct stack stack, void *argument) {
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(!stack.size || pthread_attr_setstack(&attributes, stack.bottom, stack.size) == 0);
    CHECK(pthread_create(&thread, &attributes, run, argument) == 0 &&
          pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

OWN_FRAME static CUgraphExec builds_a_graph(void) {
    long job = 0;
    begin_capture(STREAM);
    GIVE(&job); /* @captured */
    CUgraphExec executable = end_capture(STREAM);
    replay(executable, STREAM, 1);
    return executable;
}

static void dead(void) {
    struct stack stack = map_stack(4 * ROOMY);
    close_gate(STREAM, &gate);
    TIMES(3) {
        returns();
    }
    has_a_large_frame();
    owns_the_job();
    goes_far_down();
    on_thread(thread_ends, (struct stack){0}, NULL);
    on_thread(stack_is_gone, stack, NULL);
    retire_stack(stack);
    open_gate(STREAM, &gate);
    CUgraphExec executable = builds_a_graph();
    replay(executable, STREAM, 2);
    CUDA_OK(cudaGraphExecDestroy(executable));
}

/* The helper that registers has returned, and the frame goes on to other calls. */
OWN_FRAME static void waits(void) {
    long jobs[8];
    close_gate(STREAM, &gate);
    TIMES(8) {
        passes_on(&jobs[turn]);
        usleep(1);
    }
    open_gate(STREAM, &gate);
}

static void *waits_on_a_thread(void *unused) {
    waits();
    return unused;
}

static ucontext_t resumer, coroutine;

static void sleeps_in_a_coroutine(void) {
    long job = 0;
    GIVE(&job);
    CHECK(swapcontext(&coroutine, &resumer) == 0);
}

/* The coroutine's unwind information leads to this frame, which returns while the other lives. */
OWN_FRAME static void resumes(struct stack stack) {
    volatile bool resumed = false;
    CHECK(getcontext(&resumer) == 0);
    if (!resumed) {
        resumed = true;
        fiber_hop(top_of(stack), sleeps_in_a_coroutine);
    }
    KEEP_FRAME();
}

static void *leaves_a_coroutine(void *stack) {
    close_gate(STREAM, &gate);
    resumes(*(struct stack *)stack);
    open_gate(STREAM, &gate);
    return NULL;
}

static void alive(void) {
    long for_the_whole_run = 0;
    passes_on(&for_the_whole_run);
    TIMES(20) {
        waits();
    }
    on_thread(waits_on_a_thread, (struct stack){0}, NULL);
    rig_drain();
}

/* The coroutine's stack lies just below that of its thread, with a guard page between them. */
static void fibers(void) {
    struct stack both = map_stack(4 * ROOMY);
    struct stack lower = {both.bottom, 2 * ROOMY - 64 * KIB},
                 upper = {both.bottom + 2 * ROOMY, 2 * ROOMY};
    set_access((struct stack){top_of(lower), 64 * KIB}, PROT_NONE);
    on_ucontext(lower, waits);
    in_handler(lower, waits);
    on_thread(leaves_a_coroutine, upper, &lower);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"dead", dead}, {"alive", alive}, {"fibers", fibers}, {NULL, NULL}};
    return rig_main(argc, argv, scenarios);
}
