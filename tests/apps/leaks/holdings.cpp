/* Leaked contexts that own memory, share it, or only point to it. Hardly anything is freed, so that
 * no stale pointer makes a figure vary. */
#include "context_rig.h"
#include <list>
#include <map>
#include <pthread.h>
#include <string>
#include <vector>

namespace {

const int COUNT = 10;
const size_t KIB = 1024;

struct Context {
    void *first, *second;
    CUstream stream = STREAM; /* leads into the driver's own records */
};

void *heap(size_t size) {
    return calloc(1, size);
}

void *pinned(size_t size) {
    void *memory;
    CUDA_OK(cudaMallocHost(&memory, size));
    return memory;
}

char *device(size_t size) {
    void *memory;
    CUDA_OK(cudaMalloc(&memory, size));
    return static_cast<char *>(memory);
}

struct Link {
    Link *next;
    char payload[56];
};

Link *chain(int length) {
    Link *head = nullptr;
    while (length--)
        head = new Link{head, {}};
    return head;
}

struct Containers {
    std::vector<std::string> strings = std::vector<std::string>(4);
    std::map<int, std::string> map;
    std::list<std::string> list = std::list<std::string>(4);
    std::list<int> long_list; /* its nodes point back, and must not hide the leak */
};

Containers *containers() {
    auto *all = new Containers();
    auto listed = all->list.begin();
    for (int i = 0; i < 4; i++)
        for (std::string *each : {&all->strings[i], &all->map[i], &*listed++})
            each->assign(10 * KIB, 'x');
    all->long_list.resize(100);
    return all;
}

/* The line is that of the macro's use. */
#define LEAK(count, first, second)                                                                 \
    TIMES(count) CUDA_OK(cuLaunchHostFunc(STREAM, on_ignore, new Context{first, second}))

void *volatile kept[COUNT], *volatile kept_on_device[COUNT], *volatile views[COUNT];

/* A leftover in the program points into its middle. */
void *viewed(int turn) {
    char *block = static_cast<char *>(heap(2000));
    views[turn] = block + 1000;
    return block;
}

void at_exit() {
    LEAK(COUNT, heap(1000), heap(200 * KIB));          /* @buffers */
    LEAK(COUNT, chain(100), nullptr);                  /* @chain */
    LEAK(COUNT, containers(), nullptr);                /* @containers */
    LEAK(COUNT, pinned(64 * KIB), device(1024 * KIB)); /* @cuda */
    void *model = new Context{heap(1024 * KIB), device(1024 * KIB)};
    char *weights = device(1024 * KIB), *segment = device(1024 * KIB);
    LEAK(COUNT, heap(1000), model);                                         /* @model */
    LEAK(COUNT, weights, segment + KIB * turn);                             /* @slices */
    LEAK(COUNT, kept[turn] = chain(3), kept_on_device[turn] = device(KIB)); /* @kept */
    LEAK(COUNT, viewed(turn), nullptr);                                     /* @viewed */
    CUuserObject object;
    const unsigned flags = CU_USER_OBJECT_NO_DESTRUCTOR_SYNC;
    TIMES(COUNT) {
        auto *context = new Context{heap(300), nullptr};
        CUDA_OK(cuUserObjectCreate(&object, context, on_ignore, 1, flags)); /* @objects */
    }
    rig_drain();
}

void many() {
    LEAK(5000, heap(100), nullptr);
    rig_drain();
}

void unfired() {
    rig_spin_us(STREAM, 100000000);
    LEAK(COUNT, heap(1000), nullptr);
    usleep(1200000);
}

/* Each line of input is a number of requests, of which every other stays in a table. What they own
 * was allocated before any recording began. "look" makes it seem that the monitor is blocked in a
 * look. */
void service() {
    static std::vector<Context> spare(2000);
    static std::map<int, Context *> table;
    for (Context &each : spare)
        each = {new Context{heap(1000), heap(140 * KIB)}, pinned(4 * KIB)};
    int served = 0;
    for (char line[16]; fgets(line, sizeof line, stdin); puts("done"), fflush(stdout)) {
        if (!strcmp(line, "look\n"))
            pthread_setname_np(pthread_self(), "cbtrace-look");
        for (long left = strtol(line, nullptr, 10); left--; served++, usleep(10000)) {
            bool leaks = served % 2;
            auto *context = leaks ? new Context(spare.at(served / 2)) : new Context();
            if (leaks)
                table[served] = context, spare[served / 2] = {};
            CUDA_OK(cuLaunchHostFunc(STREAM, on_ignore, context));
            rig_drain();
            if (!leaks)
                delete context;
        }
    }
}

} // namespace

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"exit", at_exit}, {"many", many}, {"unfired", unfired}, {"service", service}, {}};
    return rig_main(argc, argv, scenarios);
}
