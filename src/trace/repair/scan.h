/* Checks a trace's files without decoding an event, to find which parts are readable and what is
 * missing. The caller owns the array of chunks, which owns all it points to. Any thread. */
#pragma once

#include "trace/repair/packets.h"

/* One folder of a trace. */
struct surveyed_chunk {
    char *folder;
    struct metadata metadata;
    GPtrArray *streams;     /* struct stream */
    GPtrArray *other_files; /* char *: the names of files that are no part of a trace */
    bool unreadable;        /* Babeltrace2 refuses its metadata */
};

/* Events between these times may be missing. */
struct gap {
    int64_t from_ns, until_ns;
};

#define NO_GAP ((struct gap){INT64_MAX, INT64_MIN})

/* Returns a struct surveyed_chunk for each folder. */
GPtrArray *scan_trace(const GPtrArray *folders);

/* Whether Babeltrace2 may be given the folder as it is. */
bool scan_is_intact(const struct surveyed_chunk *chunk);

/* Returns a span that covers what is missing at the start or end of any stream. Babeltrace2 itself
 * reports packets that are missing in the middle, from their numbers. */
struct gap scan_gap(const GPtrArray *chunks);

/* Whether the last folder has a stream without a packet. */
bool scan_has_empty_stream(const GPtrArray *chunks);

/* Adds a sentence (char *, for g_free()) on each thing that was left out, or on many alike. */
void scan_explain(const GPtrArray *chunks, GPtrArray *notes);
