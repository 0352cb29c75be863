/* Prints "cost REGISTERING FIRING": the nanoseconds that an empty host function takes, as the
 * median of many rounds.
 *
 * usage: callback-cost held|free [THREADS]
 *        callback-cost paced PER_SECOND COUNT     (with heap contexts; prints the rate reached)
 *
 * Held, a round queues its callbacks behind one that waits, so that registering and firing are
 * timed apart. Free, they fire as they come, and the second figure is the whole round's. */
#include "tests/apps/rig.h"
#include <pthread.h>
#include <time.h>

#define ROUNDS 201
#define BATCH 200
#define MOST_THREADS 64

static int held, thread_count;
static _Atomic int gate_open;
static _Atomic long opened_ns, ended_ns;
static pthread_barrier_t together;
static double registering[ROUNDS * MOST_THREADS], firing[ROUNDS];

static long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void nothing(void *unused) {
    (void)unused;
}

static void gate(void *unused) {
    (void)unused;
    while (!gate_open)
        usleep(20);
    opened_ns = now_ns();
}

static void finish_line(void *unused) {
    (void)unused;
    ended_ns = now_ns();
}

static void *run_rounds(void *number) {
    long index = (long)number;
    cudaStream_t stream;
    CUDA_OK(cudaSetDevice(0));
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int round = 0; round < ROUNDS; round++) {
        if (index == 0 && held) {
            gate_open = 0;
            CUDA_OK(cudaLaunchHostFunc(stream, gate, NULL));
            usleep(200);
        }
        pthread_barrier_wait(&together);
        long start = now_ns();
        for (int i = 0; i < BATCH; i++)
            CUDA_OK(cudaLaunchHostFunc(stream, nothing, NULL));
        registering[round * thread_count + index] = (double)(now_ns() - start) / BATCH;
        CUDA_OK(cudaLaunchHostFunc(stream, finish_line, NULL));
        pthread_barrier_wait(&together);
        gate_open = 1;
        CUDA_OK(cudaStreamSynchronize(stream));
        pthread_barrier_wait(&together);
        if (index == 0)
            firing[round] = (double)(ended_ns - (held ? opened_ns : start)) / BATCH / thread_count;
    }
    return NULL;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static void paced(long per_second, long count) {
    long start = now_ns();
    for (long i = 0; i < count; i++) {
        while (i % 100 == 0 && now_ns() - start < i * 1000000000 / per_second)
            continue;
        CUDA_OK(cudaLaunchHostFunc(rig_streams[0], free, malloc(64)));
        if (i % 5000 == 4999)
            rig_drain();
    }
    rig_drain();
    printf("%f\n", (double)count * 1e9 / (double)(now_ns() - start));
}

int main(int argc, char **argv) {
    CHECK(argc > 1);
    rig_start();
    if (strcmp(argv[1], "paced") == 0) {
        CHECK(argc == 4);
        paced(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
        return 0;
    }
    held = strcmp(argv[1], "held") == 0;
    thread_count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
    CHECK(thread_count >= 1 && thread_count <= MOST_THREADS);
    pthread_t threads[MOST_THREADS];
    pthread_barrier_init(&together, NULL, thread_count);
    for (long i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], NULL, run_rounds, (void *)i) == 0);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    printf("cost %f %f\n", median(registering, ROUNDS * thread_count), median(firing, ROUNDS));
    return 0;
}
