#include "analysis/reader/first_packet.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#define CTF_MAGIC 0xc1fc1fc1

/* As 64-bit LTTng begins each packet. */
struct packet_start {
    uint32_t magic;
    uint8_t uuid[16];
    uint32_t stream_class;
    uint64_t stream, begin, end, content_bits, packet_bits, sequence_number;
};

bool first_packet_has_forerunners(const bt_stream *stream, const bt_clock_snapshot *beginning) {
    const char *path = bt_stream_get_name(stream); /* of its earliest file */
    int file = path && g_path_is_absolute(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    struct packet_start start;
    bool whole = read(file, &start, sizeof start) == sizeof start;
    close(file);
    /* The time shows that the layout is the one expected. */
    return whole && start.magic == CTF_MAGIC &&
           start.begin == bt_clock_snapshot_get_value(beginning) && start.sequence_number;
}
