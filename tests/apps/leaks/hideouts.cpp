/* Blocks that are left at exit, with pointers to them in every kind of place: stale ones that must
 * not hide a leak, and live ones that must prevent an accusation. */
#include "context_rig.h"
#include <atomic>
#include <csignal>
#include <future>
#include <list>
#include <map>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <vector>

namespace {

const int COUNT = 20;

struct Node {
    Node *next;
    void *owner;
    char payload[24];
};

/* Registers new blocks, and gives each to `keep`. The line is that of the macro's use. */
#define MAKE(keep)                                                                                 \
    TIMES(COUNT) {                                                                                 \
        auto *node = new Node();                                                                   \
        CUDA_OK(cuLaunchHostFunc(STREAM, on_ignore, node));                                        \
        keep;                                                                                      \
    }                                                                                              \
    rig_drain()

template <class Work> std::thread with_cuda(Work work) {
    CUcontext context;
    CUDA_OK(cuCtxGetCurrent(&context));
    return std::thread([=] {
        CUDA_OK(cuCtxSetCurrent(context));
        work();
    });
}

void in_freed_vector() {
    std::vector<Node *> all;
    MAKE(all.push_back(node)); /* @freed-vector */
}

void in_freed_nodes() {
    std::list<Node *> all;
    MAKE(all.push_back(node)); /* @freed-list */
}

/* Far enough down that no later call writes over it. */
#define IN_DEAD_FRAME                                                                              \
    Node *volatile all[1000];                                                                      \
    MAKE(all[turn] = node);                                                                        \
    (void)all[0]

__attribute__((noinline)) void in_dead_frame() {
    IN_DEAD_FRAME; /* @dead-frame */
}

__attribute__((noinline)) void in_frame_of_ended_thread() {
    IN_DEAD_FRAME; /* @ended-thread */
}

__attribute__((noinline)) void in_dead_frame_of_idle_thread() {
    IN_DEAD_FRAME; /* @idle-thread */
    SUBMIT(on_ignore, nullptr);
}

void in_lost_blocks() {
    Node *head = nullptr;
    MAKE((node->next = head, head = node));            /* @lost-list */
    MAKE(node->owner = new Node({node, nullptr, {}})); /* @lost-cycle */
    auto *owner = new std::vector<Node *>;
    MAKE(owner->push_back(node)); /* @lost-owner */
}

void stale() {
    static std::promise<void> idle;
    in_lost_blocks();
    with_cuda([] {
        in_dead_frame_of_idle_thread();
        idle.set_value();
        pause();
    }).detach();
    idle.get_future().wait();
    with_cuda([] {
        in_frame_of_ended_thread();
        std::vector<Node *> all;
        MAKE(all.push_back(node)); /* @other-arena */
    }).join();
    in_freed_vector();
    in_freed_nodes();
    in_dead_frame();
    usleep(100000);
}

Node *volatile globals[COUNT], *volatile list_head;
std::map<int, std::vector<void *>> *nested;
volatile uintptr_t tagged[COUNT];
thread_local Node *volatile of_thread[COUNT];
ucontext_t fiber, outside;

void on_fiber() {
    Node *volatile all[COUNT];
    MAKE(all[turn] = node);
    swapcontext(&fiber, &outside);
    (void)all[0];
}

void *mapped(int flags) {
    void *memory = mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

void keep_in_threads() {
    static std::atomic<int> ready;
    with_cuda([] {
        Node *volatile all[COUNT];
        MAKE(all[turn] = node);
        MAKE(of_thread[turn] = node);
        for (ready++; all[0];)
            pause();
    }).detach();
    /* This one moves them about while the scan runs. */
    with_cuda([] {
        std::vector<Node *> all;
        MAKE(all.push_back(node));
        for (ready++;; usleep(300)) {
            all = std::vector<Node *>(all);
            __asm__ volatile("" : : "r"(&all) : "memory"); /* not in a register alone */
        }
    }).detach();
    while (ready < 2)
        usleep(1000);
}

void kept() {
    MAKE(globals[turn] = node);
    MAKE((node->next = list_head, list_head = node));
    nested = new std::map<int, std::vector<void *>>;
    MAKE((*nested)[turn % 5].push_back(&node->payload[16]));
    MAKE(tagged[turn] = (uintptr_t)node | 1 | (uintptr_t)(turn + 1) << 48);
    MAKE(of_thread[turn] = node);
    auto **shared = (Node **)mapped(MAP_SHARED), **sealed = (Node **)mapped(MAP_PRIVATE);
    MAKE(shared[turn] = node);
    MAKE(sealed[turn] = node);
    CHECK(mprotect(sealed, 1 << 20, PROT_READ) == 0);
    static auto *large = new Node *[1 << 20];
    MAKE(large[turn * 40000] = node);
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = {mapped(MAP_PRIVATE), 0, 1 << 20};
    makecontext(&fiber, on_fiber, 0);
    CHECK(swapcontext(&outside, &fiber) == 0);
    keep_in_threads();
    std::vector<Node *> local;
    MAKE(local.push_back(node));
    with_cuda([] { exit(0); }).join();
}

void pool_and_leak() {
    static auto *pool = new std::vector<Node *>;
    for (bool leaks : {false, true, false}) {
        MAKE(leaks ? (void)0 : pool->push_back(node)); /* @beside-pool */
    }
}

void table_that_grows() {
    static auto *table = new std::vector<Node *>;
    for (int round = 0; round < 20; round++) {
        MAKE(table->push_back(node)); /* @table */
    }
}

void burst() {
    static auto *spare = new std::vector<Node *>;
    static int gate;
    close_gate(STREAM, &gate);
    TIMES(1000) {
        spare->push_back(new Node());
        SUBMIT(on_ignore, spare->back());
    }
    open_gate(STREAM, &gate);
}

/* The head of the queue is in a register of a thread that is blocked. */
void in_register() {
    static std::atomic<bool> ready;
    with_cuda([] {
        Node *head = nullptr, *tail = nullptr;
        MAKE(tail = *(tail ? &tail->next : &head) = node);
        for (ready = true; head; head = head->next)
            pause();
    }).detach();
    while (!ready)
        usleep(1000);
    usleep(10000);
}

/* A shutdown that takes too long is ended by another thread. */
void with_exit_timer() {
    static auto *heavy = new std::vector<uintptr_t>(64 << 20, 1);
    MAKE(heavy->at(turn) = (uintptr_t)node);
    std::thread([] {
        usleep(50000);
        exit(3);
    }).detach();
}

void queue_and_leave(void (*leave)(void)) {
    rig_spin_us(STREAM, 2000000);
    TIMES(3) SUBMIT(on_ignore, nullptr); /* @left-behind */
    leave();
}

} // namespace

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"stale", stale},
        {"kept", kept},
        {"pool-and-leak", pool_and_leak},
        {"burst", burst},
        {"register", in_register},
        {"exit-timer", with_exit_timer},
        {"table", table_that_grows},
        {"quick-exit", [] { queue_and_leave([] { quick_exit(0); }); }},
        {"daemon", [] { queue_and_leave([] { _exit(daemon(1, 1)); }); }},
        {nullptr, nullptr}};
    return rig_main(argc, argv, scenarios);
}
