/* Programs whose first callback comes so late that the heap watch has paused.
 * With a second argument, that happens before they first use CUDA. */
#include "context_rig.h"
#include "leaks/pause_rig.h"
#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>

#define EACH 20
#define LARGE (200 << 10) /* glibc gives it a mapping of its own */
#define THREADS 4

static void *allocate_several(void *blocks) {
    TIMES(EACH)((void **)blocks)[turn] = malloc(100);
    return NULL;
}

/* Every other block is lost. */
#define TWINS(blocks)                                                                              \
    TIMES(EACH) {                                                                                  \
        SUBMIT(turn % 2 ? on_free : on_ignore, (blocks)[turn]);                                    \
        (blocks)[turn] = NULL;                                                                     \
    }

static void leaks(void) {
    static void *before[EACH], *during[EACH], *elsewhere[EACH], *mapped[EACH], *aligned[EACH];
    allocate_several(before);
    let_heap_watch_pause();
    allocate_several(during);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, allocate_several, elsewhere) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    TIMES(EACH) {
        mapped[turn] = malloc(LARGE);
        aligned[turn] = aligned_alloc((size_t)32 << turn % 17, LARGE);
    }
    TWINS(before);                                                /* @before */
    TWINS(during);                                                /* @during */
    TWINS(elsewhere);                                             /* @elsewhere */
    TWINS(mapped);                                                /* @mapped */
    TWINS(aligned);                                               /* @aligned */
    TIMES(EACH) SUBMIT(turn % 2 ? free : on_ignore, malloc(300)); /* @after */
    rig_drain();
}

/* Contexts in the middle of arrays that go too soon. */
static void early(void) {
    static int open;
    let_heap_watch_pause();
    char *array = malloc(LARGE), *small = malloc(2000);
    close_gate(STREAM, &open);
    SUBMIT(on_ignore, array + LARGE / 2); /* @in-mapped */
    SUBMIT(on_ignore, small + 1000);      /* @in-small */
    free(array);
    free(small);
    open_gate(STREAM, &open);
    rig_drain();
}

/* A thread's first registration allocates enough to make glibc empty its fast bins. */
static void warm_up(void) {
    SUBMIT(on_ignore, NULL);
    rig_drain();
}

/* Chunks in a fast bin look as if in use. These are then merged, and handed out as large blocks. */
static void merged(void) {
    static void *small[4000];
    warm_up();
    let_heap_watch_pause();
    TIMES(4000) small[turn] = malloc(100);
    void *first = malloc(100);
    TIMES(4000) free(small[turn]);
    SUBMIT(on_free, first);
    TIMES(100) {
        char *block = small[turn] = malloc(3000);
        SUBMIT(on_ignore, block + 16 * turn);
    }
    rig_drain();
    TIMES(100) free(small[turn]);
    memset(small, 0, sizeof small);
}

static atomic_bool may_submit;

static void *work(void *context) {
    CUDA_OK(cuCtxSetCurrent(context));
    void *blocks[500] = {0};
    for (unsigned random = (unsigned)gettid(), left = 500; left;) {
        void **block = &blocks[rand_r(&random) % 500];
        if (*block && may_submit) {
            SUBMIT(on_free, *block);
            left--;
        } else {
            free(*block);
        }
        *block = malloc(1 + rand_r(&random) % (rand_r(&random) % 50 ? 2000 : 2 * LARGE));
    }
    TIMES(500) free(blocks[turn]);
    return NULL;
}

static void *churn(void *unused) {
    void *blocks[64] = {0};
    for (unsigned random = 1, left = 200000; left; left -= may_submit) {
        void **block = &blocks[rand_r(&random) % 64];
        free(*block);
        *block = malloc(1 + rand_r(&random) % 5000);
    }
    TIMES(64) free(blocks[turn]);
    return unused;
}

/* Threads register at the same moment, while others change their heaps. Nothing is lost. */
static void crowd(void) {
    CUcontext context;
    CUDA_OK(cuCtxGetCurrent(&context));
    let_heap_watch_pause();
    pthread_t threads[THREADS];
    TIMES(THREADS) CHECK(pthread_create(&threads[turn], NULL, turn ? work : churn, context) == 0);
    usleep(50000);
    may_submit = true;
    TIMES(THREADS) CHECK(pthread_join(threads[turn], NULL) == 0);
    rig_drain();
}

/* One context for all callbacks, of which sampling leaves out the first. */
static void reused(void) {
    let_heap_watch_pause();
    void *context = malloc(100);
    TIMES(150) SUBMIT(on_ignore, context);
    rig_drain();
}

/* The last context is a bug, but one that the program survives: its memory has left the process. */
static void trimmed(void) {
    static void *small[20000];
    void *context = NULL;
    /* One site for all, or what the tracer allocates for a new one would keep the heap's top. */
    for (volatile int round = 0; round < 3; round++) {
        if (round == 1) {
            let_heap_watch_pause();
            TIMES(20000) small[turn] = malloc(100);
            TIMES(20000) free(small[turn]);
            context = small;
        } else if (round == 2) {
            malloc_trim(0);
            context = small[19000];
        }
        SUBMIT(on_ignore, context);
        rig_drain();
    }
}

static void submit_from(void *(*allocate)(size_t), void (*release)(void *)) {
    static void *contexts[EACH];
    let_heap_watch_pause();
    TIMES(EACH) contexts[turn] = allocate(100);
    TIMES(EACH) SUBMIT(on_ignore, contexts[turn]);
    rig_drain();
    TIMES(EACH) release(contexts[turn]);
    memset(contexts, 0, sizeof contexts);
}

static void free_by_lookup(void *block) {
    ((void (*)(void *))dlsym(dlopen("libc.so.6", RTLD_NOW), "free"))(block);
}

/* As a Python program does with ctypes. */
static void looked_up(void) {
    submit_from(dlsym(dlopen("libc.so.6", RTLD_NOW), "valloc"), free_by_lookup);
}

/* The doubt that a lookup raises comes between two uses of a pool. */
static void looked_up_later(void) {
    static void *pool[EACH];
    let_heap_watch_pause();
    allocate_several(pool);
    for (int use = 0; use < 2; use++) {
        TIMES(EACH) SUBMIT(on_ignore, pool[turn]);
        rig_drain();
        CHECK(dlsym(RTLD_NEXT, "malloc"));
    }
    memset(pool, 0, sizeof pool);
}

static void deeply_bound(void) {
    void *library = dlopen(getenv("LIBRARY"), RTLD_LAZY | RTLD_DEEPBIND);
    CHECK(library);
    submit_from(dlsym(library, "allocate"), dlsym(library, "release"));
}

static int hold_the_loader(struct dl_phdr_info *module, size_t size, void *pool) {
    (void)module, (void)size;
    TIMES(EACH) SUBMIT(on_ignore, ((void **)pool)[turn]);
    return 1;
}

/* The monitor needs the loader's lock, so the first use of the pool gives up waiting for it. */
static void overdue(void) {
    static void *pool[EACH];
    let_heap_watch_pause();
    allocate_several(pool);
    dl_iterate_phdr(hold_the_loader, pool);
    rig_drain();
    usleep(500000);
    TIMES(EACH) SUBMIT(on_ignore, pool[turn]);
    rig_drain();
    memset(pool, 0, sizeof pool);
}

/* Those with static data need no check, and must not make up for the blocks that got none. */
static void submit_static_data(void) {
    static char data;
    TIMES(3 * EACH) SUBMIT(on_ignore, &data);
    rig_drain();
}

static void looked_up_then_static(void) {
    looked_up();
    submit_static_data();
}

static void overdue_then_static(void) {
    overdue();
    submit_static_data();
}

static int submit_under_lock(struct dl_phdr_info *module, size_t size, void *context) {
    (void)module, (void)size;
    SUBMIT(on_ignore, context);
    return 1;
}

/* Healthy, though the wait runs out: neither static data nor one long-lived object can pile up. */
static void overdue_without_contexts(void) {
    static char data;
    let_heap_watch_pause();
    void *object = malloc(100);
    dl_iterate_phdr(submit_under_lock, &data);
    TIMES(EACH) SUBMIT(on_ignore, object);
    rig_drain();
    free(object);
}

/* Under any filter the tracer opens no file, and so cannot list the heap. */
static void add_filter(void) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}));
}

/* Each is registered twice, as by a retry. */
static void filtered(void) {
    static void *contexts[EACH];
    let_heap_watch_pause();
    allocate_several(contexts);
    add_filter();
    TIMES(2 * EACH) SUBMIT(on_ignore, contexts[turn / 2]);
    rig_drain();
    memset(contexts, 0, sizeof contexts);
}

static void filtered_integers(void) {
    let_heap_watch_pause();
    add_filter();
    TIMES(EACH) SUBMIT(on_ignore, (void *)(uintptr_t)(100000 + turn));
    rig_drain();
}

/* One line leaks blocks that are in doubt, and then fewer that are not. */
static void doubted_then_new(void) {
    static void *old[EACH];
    let_heap_watch_pause();
    allocate_several(old);
    CHECK(dlsym(RTLD_NEXT, "malloc"));
    TIMES(EACH + 10) SUBMIT(on_ignore, turn < EACH ? old[turn] : malloc(5000)); /* @mixed */
    rig_drain();
    memset(old, 0, sizeof old);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"leaks", leaks},
        {"early", early},
        {"merged", merged},
        {"crowd", crowd},
        {"reused", reused},
        {"trimmed", trimmed},
        {"looked-up", looked_up},
        {"deeply-bound", deeply_bound},
        {"overdue", overdue},
        {"looked-up-later", looked_up_later},
        {"looked-up-then-static", looked_up_then_static},
        {"overdue-then-static", overdue_then_static},
        {"overdue-without-contexts", overdue_without_contexts},
        {"filtered", filtered},
        {"filtered-integers", filtered_integers},
        {"doubted-then-new", doubted_then_new},
        {NULL, NULL}};
    if (argc > 2)
        let_heap_watch_pause();
    return rig_main(argc, argv, scenarios);
}
