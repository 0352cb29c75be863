/* Plays a script from standard input, in which each line gives one context its fate:
 *
 *     THREAD STREAM SITE ROUTE FATE SIZE OFFSET RUNS
 *
 * The threads run side by side, each on two streams of its own. test_context_fates.py writes it. */
#include "context_rig.h"
#include <pthread.h>

enum {
    THREADS = 4,
    MOST_STEPS = 4096
};

struct step {
    int thread, stream, site, size, offset, runs;
    char route[16], fate[16];
    char *block;
};

static struct step steps[MOST_STEPS];
static int step_count;
static CUstream streams[THREADS][2];
static int gates[THREADS];

#define IS(word, text) (strcmp(word, text) == 0)

/* The context holds the start of its block, if the callback is to free that. */
static void on_obey(void *context) {
    free(*(void **)context);
}

static void on_obey_status(CUstream stream, cudaError_t status, void *context) {
    (void)stream, (void)status;
    on_obey(context);
}

#define SITE(number)                                                                               \
    static int site_##number(const char *route, CUstream stream, int obey, void *context) {        \
        CUhostFn host = obey ? on_obey : on_ignore;                                                \
        cudaStreamCallback_t status = obey ? on_obey_status : on_ignore_status;                    \
        if (IS(route, "driver"))                                                                   \
            return (int)cuLaunchHostFunc(stream, host, context);                                   \
        if (IS(route, "adapted"))                                                                  \
            return (int)cudaStreamAddCallback(stream, status, context, 0);                         \
        if (IS(route, "refused"))                                                                  \
            return (int)cuStreamAddCallback(stream, (CUstreamCallback)(void *)status, context, 1); \
        return (int)cudaLaunchHostFunc(stream, host, context);                                     \
    }
/* clang-format off */
#define SITES(EACH)                                                                                \
    EACH(0) EACH(1) EACH(2) EACH(3) EACH(4) EACH(5) EACH(6) EACH(7)                                \
    EACH(8) EACH(9) EACH(10) EACH(11) EACH(12) EACH(13) EACH(14) EACH(15)
/* clang-format on */
#define SITE_ENTRY(number) site_##number,
SITES(SITE)
static int (*const sites[])(const char *, CUstream, int, void *) = {SITES(SITE_ENTRY)};

static void submit(const struct step *step, CUstream stream) {
    int obey = IS(step->fate, "callback") || IS(step->fate, "forgotten");
    void *context = step->block + step->offset;
    if (obey)
        *(void **)context = IS(step->fate, "callback") ? step->block : NULL;
    int result = sites[step->site](step->route, stream, obey, context);
    CHECK(result == IS(step->route, "refused"));
}

static void play_in_graph(const struct step *step, CUstream stream) {
    begin_capture(stream);
    submit(step, stream);
    CUgraphExec executable = end_capture(stream);
    if (IS(step->fate, "replayed"))
        replay(executable, stream, 1);
    if (IS(step->fate, "replayed") || IS(step->fate, "early"))
        free(step->block);
    replay(executable, stream, step->runs);
    if (IS(step->fate, "alive"))
        listed(executable);
    else
        CUDA_OK(cudaGraphExecDestroy(executable));
}

static void play(struct step *step) {
    CUstream stream = streams[step->thread][step->stream];
    step->block = listed(malloc(step->size));
    int in_graph = IS(step->route, "graph");
    if (!in_graph && IS(step->fate, "early")) {
        close_gate(stream, &gates[step->thread]);
        submit(step, stream);
        free(step->block);
        open_gate(stream, &gates[step->thread]);
        return;
    }
    if (in_graph)
        play_in_graph(step, stream);
    else
        TIMES(step->runs) submit(step, stream);
    if (IS(step->fate, "soon")) {
        CUDA_OK(cudaStreamSynchronize(stream));
        free(step->block);
    }
}

static void *play_thread(void *own_streams) {
    CUDA_OK(cudaSetDevice(0));
    TIMES(2) CUDA_OK(cuStreamCreate((CUstream *)own_streams + turn, CU_STREAM_NON_BLOCKING));
    for (int i = 0; i < step_count; i++)
        if (streams[steps[i].thread] == own_streams)
            play(&steps[i]);
    return NULL;
}

static const char *word(char *line) {
    const char *next = strtok(line, " \n");
    CHECK(next && strlen(next) < sizeof steps->fate);
    return next;
}

static int number(char *line) {
    return (int)strtol(word(line), NULL, 10);
}

int main(void) {
    for (char line[128]; fgets(line, sizeof line, stdin); step_count++) {
        CHECK(step_count < MOST_STEPS);
        struct step *step = &steps[step_count];
        step->thread = number(line);
        step->stream = number(NULL);
        step->site = number(NULL);
        snprintf(step->route, sizeof step->route, "%s", word(NULL));
        snprintf(step->fate, sizeof step->fate, "%s", word(NULL));
        step->size = number(NULL);
        step->offset = number(NULL);
        step->runs = number(NULL);
    }
    rig_start();
    pthread_t threads[THREADS];
    TIMES(THREADS) CHECK(pthread_create(&threads[turn], NULL, play_thread, streams[turn]) == 0);
    TIMES(THREADS) CHECK(pthread_join(threads[turn], NULL) == 0);
    let_graphs_go();
    for (int i = 0; i < step_count; i++) {
        if (IS(steps[i].fate, "later"))
            free(steps[i].block);
        steps[i].block = NULL; /* or a lost block would still be reachable */
    }
    return 0;
}
