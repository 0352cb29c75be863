#include "session/buffers.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define KIB ((uint64_t)1024)
#define MIB (1024 * KIB)

/* A busy CPU writes some 40 MB a second, and its buffer has to cover the consumer's pauses. But a
 * process waits at its first CUDA call while the buffers of all CPUs are zeroed. */
#define WANTED_IN_ALL (128 * MIB)
#define MOST_PER_CPU (16 * MIB)
#define ENOUGH_PER_CPU (2 * MIB)
#define SCANT_PER_CPU (128 * KIB)
#define PARTS 16
#define FEWEST_PARTS 2

/* One for each GPU of a large host, and half the room left to the program. */
#define ROOM_SHARES 16
#define SCANT_ROOM_SHARES 4

/* LTTng takes two for each CPU and a few more, and is given at most half of the limit. */
#define PROGRAM_DESCRIPTORS(cpus) (4 * (rlim_t)(cpus) + 16)
#define CONSUMER_DESCRIPTORS(cpus) (5 * (rlim_t)(cpus) + 64)

/* The number after `label` in a file, or UINT64_MAX. */
static uint64_t number_in(const char *path, const char *label) {
    g_autofree char *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    if (!at)
        return UINT64_MAX;
    char *end;
    at += strlen(label);
    uint64_t number = g_ascii_strtoull(at, &end, 10);
    return end == at ? UINT64_MAX : number;
}

static uint64_t free_room(void) {
    struct statvfs shm;
    if (access("/dev/shm", W_OK) != 0 || statvfs("/dev/shm", &shm) != 0)
        return 0;
    uint64_t limits[] = {
        shm.f_blocks ? (uint64_t)shm.f_bavail * shm.f_frsize : UINT64_MAX, /* 0: no limit */
        number_in("/sys/fs/cgroup/memory.max", ""),
        number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""),
    };
    uint64_t room = number_in("/proc/meminfo", "MemAvailable:");
    room = room == UINT64_MAX ? room : room * KIB;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        room = MIN(room, limits[i]);
    return room;
}

/* LTTng makes a buffer for every CPU that could ever be online, usable here or not. */
static unsigned possible_cpus(void) {
    g_autofree char *ranges = NULL;
    if (!g_file_get_contents("/sys/devices/system/cpu/possible", &ranges, NULL, NULL))
        return (unsigned)MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
    const char *last = strrchr(g_strdelimit(ranges, ",", '-'), '-');
    return (unsigned)g_ascii_strtoull(last ? last + 1 : ranges, NULL, 10) + 1;
}

static uint64_t per_cpu(const struct buffers *buffers) {
    return buffers->parts * buffers->part_size;
}

static bool is_too_large(const struct buffers *buffers) {
    uint64_t size = per_cpu(buffers);
    if (size > ENOUGH_PER_CPU && size * buffers->cpus > WANTED_IN_ALL)
        return true;
    return buffers_total(buffers) >
           buffers->room / (size > SCANT_PER_CPU ? ROOM_SHARES : SCANT_ROOM_SHARES);
}

struct buffers buffers_for_this_machine(void) {
    struct buffers buffers = {possible_cpus(), PARTS, MOST_PER_CPU / PARTS, free_room()};
    while (is_too_large(&buffers) && buffers.part_size > (uint64_t)getpagesize())
        buffers.part_size /= 2;
    while (is_too_large(&buffers) && buffers.parts > FEWEST_PARTS)
        buffers.parts /= 2;
    return buffers;
}

uint64_t buffers_total(const struct buffers *buffers) {
    /* The reader has a part of its own, and each buffer a page of bookkeeping. */
    return buffers->cpus * (per_cpu(buffers) + buffers->part_size + (uint64_t)getpagesize());
}

unsigned buffers_ample_descriptors(const struct buffers *buffers) {
    return (unsigned)(ROOM_SHARES * CONSUMER_DESCRIPTORS(buffers->cpus));
}

char *buffers_problem(const struct buffers *buffers) {
    /* The trace's description has one small buffer more. */
    uint64_t needed = buffers_total(buffers) + 8 * (uint64_t)getpagesize();
    if (needed > buffers->room) {
        g_autofree char *size = g_format_size_full(needed, G_FORMAT_SIZE_IEC_UNITS);
        g_autofree char *room = g_format_size_full(buffers->room, G_FORMAT_SIZE_IEC_UNITS);
        return g_strdup_printf("The buffers do not fit: a process needs %s of /dev/shm, and %s is "
                               "free to write. Free some, or enlarge it (docker run --shm-size).",
                               size, room);
    }
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < PROGRAM_DESCRIPTORS(buffers->cpus) ||
        files.rlim_max < CONSUMER_DESCRIPTORS(buffers->cpus))
        return g_strdup_printf("The buffers of %u CPUs need more open files than the limit of %ju "
                               "allows. Raise it with `ulimit -n %u`.",
                               buffers->cpus, (uintmax_t)files.rlim_cur,
                               buffers_ample_descriptors(buffers));
    return NULL;
}
