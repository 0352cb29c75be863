/* Contexts that are lost, each beside a twin that is not. */
#include "context_rig.h"
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define TWINS(allocation) TIMES(20) SUBMIT(turn % 2 ? on_free : on_ignore, allocation)
#define REFUSE(context) CHECK(cuStreamAddCallback(STREAM, on_refused, listed(context), 1) == 1)

static void *before_cuda;

static void *by_posix_memalign(size_t size) {
    void *block;
    CHECK(posix_memalign(&block, 128, size) == 0);
    return block;
}

static void *grown(size_t size) {
    void *block = realloc(listed(malloc(8)), size);
    CHECK(block);
    return block;
}

static void functions(void) {
    TWINS(malloc(24));                 /* @malloc */
    TWINS(calloc(5, 8));               /* @calloc */
    TWINS(realloc(NULL, 56));          /* @realloc-null */
    TWINS(grown(3000));                /* @realloc */
    TWINS(aligned_alloc(64, 192));     /* @aligned_alloc */
    TWINS(memalign(256, 88));          /* @memalign */
    TWINS(by_posix_memalign(104));     /* @posix_memalign */
    TWINS(valloc(120));                /* @valloc */
    TWINS(pvalloc(4096));              /* @pvalloc */
    TIMES(10) SUBMIT(free, malloc(8)); /* @free-itself */
    rig_drain();
}

static void array(void) {
    TWINS(reallocarray(NULL, 9, 8)); /* @reallocarray */
    rig_drain();
}

static char *inside(size_t size, size_t offset) {
    return (char *)listed(malloc(size)) + offset;
}

static void *allocate(void *unused) {
    (void)unused;
    return malloc(72);
}

static void *release(void *block) {
    free(block);
    return NULL;
}

static void *on_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    void *result;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void *buried(size_t size) {
    void *block = malloc(size);
    TIMES(900) {
        void *other = listed(malloc(16 + turn));
        if (turn % 2)
            free(other);
    }
    return block;
}

static void on_tenth(void *context) {
    if (*(int *)context % 10)
        free(context);
}

static void *numbered(int number) {
    int *context = malloc(48);
    CHECK(context);
    *context = number;
    return context;
}

/* Prints the addresses that the site @seven loses. */
static void routes(void) {
    SUBMIT(on_ignore, before_cuda); /* @first */
    before_cuda = NULL;
    SUBMIT(on_ignore, inside(400, 399));          /* @inside-small */
    SUBMIT(on_ignore, inside(10000, 9000));       /* @inside-medium */
    SUBMIT(on_ignore, inside(300000, 250001));    /* @inside-large */
    SUBMIT(on_ignore, inside(8 << 20, 7 << 20));  /* @inside-huge */
    SUBMIT(on_ignore, on_thread(allocate, NULL)); /* @other-thread */
    TIMES(3) SUBMIT(on_ignore, buried(64));       /* @buried */
    TIMES(300) SUBMIT(on_tenth, numbered(turn));  /* @one-in-ten */
    TIMES(8) SUBMIT(on_ignore, malloc(32));       /* @eight */
    TIMES(7) {
        void *block = malloc(32);
        printf("%p\n", block);
        SUBMIT(on_ignore, block); /* @seven */
    }
    TIMES(9) {
        void *block = listed(malloc(80));
        CUDA_OK(cudaStreamAddCallback(STREAM, on_ignore_status, block, 0)); /* @adapted */
    }
    TIMES(10) {
        char *block = malloc(100000);
        SUBMIT(on_ignore, block + 90000); /* @freed-elsewhere */
        rig_drain();
        on_thread(release, block);
    }
    void *sealed = valloc(4096);
    CHECK(mprotect(sealed, 4096, PROT_NONE) == 0);
    SUBMIT(on_ignore, sealed); /* @unreadable */
    rig_drain();
    CHECK(mprotect(sealed, 4096, PROT_READ | PROT_WRITE) == 0);
}

static void on_refused(CUstream stream, CUresult status, void *context) {
    CHECK(!stream && !status && !context);
}

static void rejected(void) {
    TIMES(12) REFUSE(malloc(40)); /* @refused */
    TIMES(12) {
        void *block = malloc(40);
        REFUSE(block); /* @taken-back */
        free(block);
    }
    void *retried = malloc(40);
    REFUSE(retried);
    SUBMIT(on_free, retried);
    rig_drain();
}

static void fault(void) {
    rig_spin_us(STREAM, 300000);
    rig_fault(STREAM);
    TIMES(5) SUBMIT(on_free, malloc(96)); /* @behind-fault */
    CHECK(cudaStreamSynchronize(STREAM) == cudaErrorLaunchFailure);
}

/* Leans on glibc, which hands out the latest freed block first, and shrinks a block in place. */
static void same_address(void) {
    static int gate;
    void *last = NULL;
    int reused = 0;
    TIMES(100) {
        void *block = malloc(424);
        reused += block == last;
        last = block;
        SUBMIT(on_ignore, block); /* @reused */
        rig_drain();
        if (turn % 10)
            free(block);
    }
    CHECK(reused >= 50);

    close_gate(STREAM, &gate);
    TIMES(4) {
        void *block = malloc(200);
        SUBMIT(turn ? on_free : on_ignore, block); /* @shrunk */
        uintptr_t address = (uintptr_t)block;
        CHECK((uintptr_t)listed(realloc(block, 190)) == address);
    }
    open_gate(STREAM, &gate);
}

/* What a child frees or keeps is its own copy. */
static void forks(void) {
    void *lost = malloc(56), *kept = malloc(56);
    SUBMIT(on_ignore, lost); /* @freed-by-child */
    SUBMIT(on_ignore, kept); /* @freed-by-parent */
    rig_drain();
    TIMES(4) {
        pid_t child = fork();
        if (child == 0) {
            free(lost);
            free(grown(5000));
            (turn % 2 ? _exit : exit)(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    free(kept);
    SUBMIT(on_ignore, malloc(16)); /* @after-fork */
    rig_drain();
}

static void on_nap(void *unused) {
    (void)unused;
    usleep(50000);
}

/* The callback thread ends a synchronization, and then runs one more callback and nothing else. So
 * what the driver had in hand for the synchronization stays on that thread's stack. */
static void after_wait(void) {
    SUBMIT(on_nap, NULL);
    CUDA_OK(cuStreamSynchronize(STREAM));
    SUBMIT(on_ignore, malloc(16)); /* @after-wait */
    for (int waited = 0; cuStreamQuery(STREAM) != CUDA_SUCCESS; waited++) {
        CHECK(waited < 30000);
        usleep(1000);
    }
}

static void service(void) {
    static void *recent[40];
    TIMES(50) SUBMIT(on_ignore, malloc(64)); /* @at-start */
    TIMES(800) {
        SUBMIT(on_ignore, malloc(100));   /* @leaking */
        SUBMIT(on_tenth, numbered(turn)); /* @dripping */
        SUBMIT(on_free, malloc(100));     /* @prompt */
        free(recent[turn % 40]);
        SUBMIT(on_ignore, recent[turn % 40] = malloc(100)); /* @slow */
        rig_drain();
        usleep(5000);
    }
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"functions", functions},   {"array", array},
        {"routes", routes},         {"rejected", rejected},
        {"fault", fault},           {"same-address", same_address},
        {"forks", forks},           {"service", service},
        {"after-wait", after_wait}, {NULL, NULL}};
    before_cuda = listed(malloc(136));
    return rig_main(argc, argv, scenarios);
}
