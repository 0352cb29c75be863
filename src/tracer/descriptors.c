/* LTTng-UST tells its own tracker of each descriptor, under a lock, through functions of its common
 * library. The tracer comes before that library in LTTng's scope, so these definitions are called
 * instead, and pass the calls on. */
#include "tracer/descriptors.h"

#include "process/loaded.h"
#include "process/notice.h"
#include "tracer/lttng_io.h"
#include "tracer/thread.h"
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define HIGH_ENOUGH 768

void lttng_ust_lock_fd_tracker(void);
void lttng_ust_unlock_fd_tracker(void);
int lttng_ust_add_fd_to_tracker(int descriptor);
void lttng_ust_delete_fd_from_tracker(int descriptor);

static struct descriptors early, *_Atomic known = &early;
static _Atomic unsigned count;
static _Thread_local int depth;
static _Atomic uint32_t identities[MOST_DESCRIPTORS]; /* of the files behind those held */
static _Atomic int found_lost;

static void *common_function(void *_Atomic *cache, const char *name) {
    struct loaded common;
    if (!*cache && loaded_named("liblttng-ust-common.so", &common))
        *cache = loaded_symbol(&common, name);
    return *cache;
}

#define CALL_COMMON(name, ...)                                                                     \
    __extension__({                                                                                \
        static void *_Atomic cache;                                                                \
        ((__typeof__(name) *)common_function(&cache, #name))(__VA_ARGS__);                         \
    })

static void set(_Atomic uint64_t *bits, int descriptor, bool member) {
    uint64_t bit = UINT64_C(1) << descriptor % 64;
    if (member)
        bits[descriptor / 64] |= bit;
    else
        bits[descriptor / 64] &= ~bit;
}

static uint32_t identity_of(int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return 0;
    return (uint32_t)(status.st_ino + status.st_dev * UINT64_C(2654435761));
}

EXPORTED void lttng_ust_lock_fd_tracker(void) {
    CALL_COMMON(lttng_ust_lock_fd_tracker);
    depth++;
    if (known != &early)
        thread_slot()->in_lttng = true;
}

EXPORTED void lttng_ust_unlock_fd_tracker(void) {
    if (--depth == 0 && known != &early)
        thread_slot()->in_lttng = false;
    CALL_COMMON(lttng_ust_unlock_fd_tracker);
}

/* Gives the number to use from now on. On failure LTTng closes the descriptor and does without. */
EXPORTED int lttng_ust_add_fd_to_tracker(int descriptor) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    int lowest = limit.rlim_cur / 4 < HIGH_ENOUGH ? (int)limit.rlim_cur / 4 : HIGH_ENOUGH;
    int moved = count < limit.rlim_cur / 2 ? fcntl(descriptor, F_DUPFD_CLOEXEC, lowest + 3) : -1;
    if (moved < 0 || moved >= MOST_DESCRIPTORS) {
        static atomic_flag told = ATOMIC_FLAG_INIT;
        if (moved >= 0)
            close(moved);
        if (!atomic_flag_test_and_set(&told))
            notice(NOTICE_FEW_DESCRIPTORS, "%llu", (unsigned long long)limit.rlim_cur);
        return -EMFILE;
    }
    close(descriptor);
    count++;
    identities[moved] = identity_of(moved);
    set(known->taken, moved, false);
    set(known->held, moved, true);
    if ((unsigned)moved > known->highest)
        known->highest = moved;
    return CALL_COMMON(lttng_ust_add_fd_to_tracker, moved);
}

EXPORTED void lttng_ust_delete_fd_from_tracker(int descriptor) {
    if (descriptor_is_in(known->held, descriptor) || descriptor_is_in(known->taken, descriptor)) {
        count--;
        set(known->held, descriptor, false);
        set(known->taken, descriptor, false);
    }
    CALL_COMMON(lttng_ust_delete_fd_from_tracker, descriptor);
}

void descriptors_start(struct preload *preload) {
    CALL_COMMON(lttng_ust_lock_fd_tracker);
    for (unsigned i = 0; i <= early.highest / 64; i++)
        preload->descriptors.held[i] = early.held[i];
    preload->descriptors.highest = early.highest;
    preload->descriptors.owner = getpid();
    known = &preload->descriptors;
    CALL_COMMON(lttng_ust_unlock_fd_tracker);
    lttng_io_guard();
}

static void cut_off(int descriptor) {
    static atomic_flag ended = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&ended)) {
        process_cut_off();
        notice(NOTICE_DESCRIPTORS_TAKEN, "%d", descriptor);
    }
}

void descriptor_taken(int descriptor) {
    int saved_errno = errno;
    cut_off(descriptor);
    set(known->taken, descriptor, true);
    set(known->held, descriptor, false);
    errno = saved_errno;
}

bool descriptor_is_lost(int descriptor) {
    int saved_errno = errno;
    if (descriptor_is_in(known->held, descriptor) &&
        identity_of(descriptor) != identities[descriptor]) {
        set(known->taken, descriptor, true);
        set(known->held, descriptor, false);
        found_lost = descriptor;
    }
    errno = saved_errno;
    return descriptor_is_in(known->taken, descriptor);
}

void descriptors_check(void) {
    /* The highest only: a program that closes descriptors wholesale does not spare it. */
    CALL_COMMON(lttng_ust_lock_fd_tracker);
    int descriptor = (int)known->highest;
    while (descriptor > 0 && !descriptor_is_in(known->held, descriptor))
        descriptor--;
    descriptor_is_lost(descriptor);
    for (; found_lost && descriptor > 0; descriptor--)
        descriptor_is_lost(descriptor);
    CALL_COMMON(lttng_ust_unlock_fd_tracker);
    /* Not where it was found, which may be in the middle of an event. */
    int lost = atomic_exchange(&found_lost, 0);
    if (lost)
        cut_off(lost);
}
