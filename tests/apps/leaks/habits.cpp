/* Threads that each manage their user_data in one of the ways that real programs do.
 * usage: habits ENDING STEPS PAUSE_US [HABIT SIZE LEAK_ONE_IN]...
 * SIZE is that of the pool, cache or batch. LEAK_ONE_IN is 0 for a healthy thread. */
#include "context_rig.h"
#include <atomic>
#include <csignal>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Job {
    char payload[72];
};

struct Counted {
    std::atomic<int> references{2};
    char payload[40];
};

struct Worker {
    std::string habit;
    size_t size, leak_one_in;
    CUstream stream;
    bool leaking;
    std::vector<Job *> spare;
    std::map<size_t, std::unique_ptr<Job>> cache;
    std::list<std::unique_ptr<Job>> finished;
    std::vector<void *> ballast;

    /* A leak is a fresh block that takes the place of the proper one, at the same line. */
    void *or_leak(void *proper) const {
        return leaking ? new Job : proper;
    }
    void wait() const {
        CUDA_OK(cuStreamSynchronize(stream));
    }
};

void prompt(Worker &self, size_t) {
    auto *job = new Job;
    CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, job)); /* @prompt */
    self.wait();
    if (!self.leaking)
        delete job;
}

void pool(Worker &self, size_t step) {
    while (self.spare.size() < self.size)
        self.spare.push_back(new Job);
    void *job = self.or_leak(self.spare[step % self.size]);
    CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, job)); /* @pool */
}

/* One burst makes the list grow, and those blocks are not needed again. */
void free_list(Worker &self, size_t step) {
    std::vector<Job *> taken;
    for (size_t i = 0; i < (step == 20 ? self.size : 1); i++) {
        if (self.spare.empty())
            self.spare.push_back(new Job);
        taken.push_back(self.spare.back());
        self.spare.pop_back();
        void *job = i ? taken.back() : self.or_leak(taken.back());
        CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, job)); /* @free_list */
    }
    self.wait();
    self.spare.insert(self.spare.end(), taken.begin(), taken.end());
}

void cache(Worker &self, size_t step) {
    Job *job = (self.cache[step] = std::make_unique<Job>()).get();
    CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, self.or_leak(job))); /* @cache */
    self.wait();
    if (self.cache.size() > self.size)
        self.cache.erase(self.cache.begin());
}

void batch(Worker &self, size_t) {
    self.finished.push_back(std::make_unique<Job>());
    void *job = self.or_leak(self.finished.back().get());
    CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, job)); /* @batch */
    self.wait();
    if (self.finished.size() == self.size)
        self.finished.clear();
}

void release(void *data) {
    if (--static_cast<Counted *>(data)->references == 0)
        delete static_cast<Counted *>(data);
}

void counted(Worker &self, size_t) {
    auto *object = new Counted;
    object->references += self.leaking;
    CUDA_OK(cuLaunchHostFunc(self.stream, release, object)); /* @counted */
    release(object);
}

/* Byte offsets from around the heap, whose blocks come and go. Only the main thread's heap is low.
 */
void integers(Worker &self, size_t step) {
    static const uintptr_t heap = (uintptr_t)sbrk(0);
    uintptr_t offset = heap - (1 << 20) + step * 4099 * 16 % (8 << 20);
    self.ballast.push_back(malloc(2000 + self.size));
    CUDA_OK(cuLaunchHostFunc(self.stream, on_ignore, (void *)offset)); /* @integers */
}

void work(Worker &self, size_t steps, unsigned pause_us) {
    static const std::map<std::string, void (*)(Worker &, size_t)> habits = {
        {"prompt", prompt}, {"pool", pool},       {"free_list", free_list}, {"cache", cache},
        {"batch", batch},   {"counted", counted}, {"integers", integers}};
    CUcontext context;
    CUDA_OK(cuDevicePrimaryCtxRetain(&context, 0));
    CUDA_OK(cuCtxSetCurrent(context));
    CUDA_OK(cuStreamCreate(&self.stream, CU_STREAM_NON_BLOCKING));
    for (size_t step = 0; step < steps; step++) {
        self.leaking = self.leak_one_in && step % self.leak_one_in == 0;
        habits.at(self.habit)(self, step);
        usleep(pause_us);
    }
    self.wait();
}

} // namespace

int main(int argc, char **argv) {
    CHECK(argc >= 7 && argc % 3 == 1);
    std::string ending = argv[1];
    size_t steps = std::stoul(argv[2]);
    auto pause_us = (unsigned)std::stoul(argv[3]);
    rig_start();
    std::deque<Worker> workers;
    for (int i = 4; i < argc; i += 3) {
        workers.emplace_back();
        Worker &worker = workers.back();
        worker.habit = argv[i];
        worker.size = std::stoul(argv[i + 1]);
        worker.leak_one_in = std::stoul(argv[i + 2]);
    }
    if (ending == "snapshot")
        CHECK(puts("ready") >= 0 && fflush(stdout) == 0 && getchar() != EOF);

    std::vector<std::thread> threads;
    for (size_t i = 1; i < workers.size(); i++)
        threads.emplace_back(work, std::ref(workers[i]), steps, pause_us);
    std::thread([&] {
        /* While the load lasts, as a service is stopped or looked at. */
        if (ending != "signal" && ending != "snapshot")
            return;
        sleep(4);
        CHECK(ending == "signal" ? kill(getpid(), SIGTERM) == 0 : puts("loaded") >= 0);
        fflush(stdout);
    }).detach();
    work(workers[0], steps, pause_us);
    for (std::thread &thread : threads)
        thread.join();
    if (ending == "exit")
        exit(0); /* the workers still own what they kept */
    for (Worker &worker : workers) {
        for (Job *job : worker.spare)
            delete job;
        for (void *block : worker.ballast)
            free(block);
    }
    return 0;
}
