#include "preload/lttng/imports.h"

#include "inproc/got_patch.h"
#include "inproc/safe_read_probe.h"
#include "inproc/wait.h"
#include "preload/lttng/fds.h"
#include "preload/lttng/limits.h"
#include "preload/lttng/lost_channel.h"
#include "preload/state.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define BARRIER_WAIT_NS 1000000

/* Whether a daemon has spoken to this thread of LTTng's since its last pause. */
static _Thread_local bool heard_daemon;

static _Atomic bool has_limits;

static int refuse(void) {
    errno = EBADF;
    return -1;
}

/* LTTng calls this only to wake the consumer. A lost write does no harm: a timer wakes that too. */
static ssize_t patched_write(int descriptor, const void *bytes, size_t size) {
    if (fds_is_lost(descriptor))
        return (ssize_t)size;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    ssize_t written = write(descriptor, bytes, size);
    pthread_setcancelstate(cancel_state, NULL);
    return written;
}

/* LTTng calls this to tell the daemon of a trigger. It does not hold back SIGPIPE here, and aborts
 * on any error but a full pipe, so the daemon's death would kill the program. */
static ssize_t patched_writev(int descriptor, const struct iovec *parts, int count) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigset_t sigpipe, mask, pending;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &mask);
    sigpending(&pending);
    ssize_t written = fds_is_lost(descriptor) ? refuse() : writev(descriptor, parts, count);
    if (written < 0 && errno == EPIPE && !sigismember(&pending, SIGPIPE))
        sigtimedwait(&sigpipe, NULL, &(struct timespec){0});
    if (written < 0)
        errno = EAGAIN;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    return written;
}

/* LTTng calls this to discard the SIGPIPE of a write to a consumer that has died. */
static int patched_sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *time) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int result = sigtimedwait(set, info, time);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

/* Replaces a membarrier that fails with a sleep: other CPUs' stores become visible by themselves
 * long before a millisecond is over. The first argument is 0 when LTTng only asks for support. */
static long patched_syscall(long number, long a0, long a1, long a2, long a3, long a4, long a5) {
    long result = syscall(number, a0, a1, a2, a3, a4, a5);
    if (result == 0 || number != SYS_membarrier || (int)a0 == 0)
        return result;
    wait_sleep(BARRIER_WAIT_NS);
    return 0;
}

/* LTTng calls this for the time of an event. */
static int patched_clock_gettime(clockid_t clock, struct timespec *time) {
    int result = clock_gettime(clock, time);
    if (result == 0 && clock == CLOCK_MONOTONIC)
        thread_slot.event_time = (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec;
    return result;
}

static ssize_t patched_sendmsg(int descriptor, const struct msghdr *message, int flags) {
    if (lost_channel_withholds(descriptor, message)) {
        errno = EAGAIN; /* as after the timeout */
        return -1;
    }
    return fds_is_lost(descriptor) ? refuse() : sendmsg(descriptor, message, flags);
}

static ssize_t patched_recvmsg(int descriptor, struct msghdr *message, int flags) {
    ssize_t size = fds_is_lost(descriptor) ? refuse() : recvmsg(descriptor, message, flags);
    heard_daemon |= size > 0;
    lost_channel_note_received(descriptor);
    return size;
}

/* LTTng pauses for 5 s after every second wait for a daemon, so as not to spin on a broken one. It
 * does so even if the wait before had found a sound one. */
static unsigned patched_sleep(unsigned seconds) {
    bool needless = heard_daemon;
    heard_daemon = false;
    return needless ? 0 : sleep(seconds);
}

/* LTTng maps its wait page for reading alone. If /dev/shm is too full to supply that page, its
 * first read would kill the program with SIGBUS. It then gets a page of its own, which says that a
 * daemon runs, so that it tries to connect every 5 s. */
static void *patched_mmap(void *address, size_t size, int protection, int flags, int file,
                          off_t offset) {
    int32_t *mapped =
        (has_limits ? limited_mmap : mmap)(address, size, protection, flags, file, offset);
    if (mapped == MAP_FAILED || !(flags & MAP_SHARED) || protection != PROT_READ ||
        !safe_read_is_refused((uintptr_t)mapped))
        return mapped;
    munmap(mapped, size);
    mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != MAP_FAILED)
        *mapped = 1;
    return mapped;
}

static int patched_shutdown(int descriptor, int how) {
    bool spared = fds_is_lost(descriptor) || lost_channel_has_withheld();
    return spared ? 0 : shutdown(descriptor, how);
}

static int patched_close(int descriptor) {
    bool lost = fds_is_lost(descriptor);
    fds_note_closing(descriptor);
    lost_channel_note_closing(descriptor);
    return lost ? 0 : close(descriptor);
}

static const struct {
    const char *name;
    void (*function)(void);
    bool is_limit;
} patches[] = {
/* clang-format off */
#define PATCH(name) {#name, (void (*)(void))patched_##name, false}
#define LIMIT(name) {#name, (void (*)(void))limited_##name, true}
    PATCH(write), PATCH(sendmsg), PATCH(recvmsg), PATCH(shutdown), PATCH(close), PATCH(sleep),
    PATCH(sigtimedwait), PATCH(writev), PATCH(syscall), PATCH(clock_gettime), PATCH(mmap),
    LIMIT(pthread_create), LIMIT(sem_wait), LIMIT(sem_timedwait),
    /* clang-format on */
};

static void patch_slot(const struct elf_module *module, const struct import_slot *slot,
                       void *unused) {
    (void)unused;
    for (size_t i = 0; i < sizeof patches / sizeof *patches; i++)
        if (strcmp(slot->name, patches[i].name) == 0 && (!patches[i].is_limit || has_limits))
            got_patch_word(module, slot->word, (uintptr_t)patches[i].function);
}

static bool patch_module(const struct elf_module *module, void *unused) {
    (void)unused;
    if (strstr(module->name, "/liblttng-ust.so") || strstr(module->name, "/liblttng-ust-common.so"))
        got_each_import(module, patch_slot, NULL);
    return false;
}

void lttng_imports_patch(void) {
    static _Atomic unsigned long long patched;
    unsigned long long additions = elf_module_changes().additions;
    if (patched != additions) {
        has_limits = has_limits || lttng_limits_apply();
        elf_module_each(patch_module, NULL);
    }
    patched = additions;
}
